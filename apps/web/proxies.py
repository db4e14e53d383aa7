from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse


def drop_untrusted_forwarding(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Leave only as much of a request's account of its origin as `SADC_PROXIES` vouches for."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # Gunicorn believes the scheme headers of any client on this machine. With no proxy to ask, a request for
        # the public address is taken to have come by that address's scheme.
        is_to_public_https = f"https://{request.META.get('HTTP_HOST')}" == settings.PUBLIC_URL
        request.META["wsgi.url_scheme"] = "https" if is_to_public_https and not settings.PROXIES else "http"
        # It has gone round a proxy, which allauth would answer with a server error.
        if request.META.get("HTTP_X_FORWARDED_FOR", "").count(",") + 1 < settings.PROXIES:
            request.META.pop("HTTP_X_FORWARDED_FOR", None)
        return get_response(request)

    return middleware
