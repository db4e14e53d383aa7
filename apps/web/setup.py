"""The first run."""

from typing import Any

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from apps.accounts import services
from apps.accounts.models import Team
from apps.web.account_forms import SignUpForm
from sadc_platform.engine.errors import BadInputError


class SetupForm(SignUpForm):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["name"].required = False
        self.fields["team_name"].help_text = "You can add more teams later."
        # `sadc add` and `sadc demo` may have made a team already.
        self.fields["team_name"].required = not Team.objects.exists()


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not services.is_open_setup_token(token):
        return render(request, "setup/closed.html", {"needs_setup": services.needs_setup()}, status=404)
    form = SetupForm(request.POST or None)
    if form.is_valid():
        try:
            login(request, services.create_site_admin(**form.cleaned_data))
            return redirect("home")
        except BadInputError as error:
            form.add_error(None, str(error))
    return render(request, "setup/form.html", {"form": form})


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok", content_type="text/plain")
