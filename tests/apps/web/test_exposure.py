"""Proxies, TLS and the content security policy."""

import runpy
from importlib.util import find_spec

import pytest
from django.core.cache import cache
from django.core.management import call_command
from django.test import Client

from apps.accounts.models import User
from sadc_platform.engine.errors import BadInputError

PUBLIC = "https://sadc.example.org"
FOLLOWING = ("SECURE_", "PROXIES", "ALLAUTH_", "PUBLIC_URL", "ALLOWED_HOSTS", "CSRF_", "SESSION_")


@pytest.fixture
def configure(monkeypatch, settings):
    def from_environment(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        for name, value in runpy.run_path(find_spec("sadc_platform.settings").origin).items():
            if name.startswith(FOLLOWING):
                setattr(settings, name, value)
        settings.ALLOWED_HOSTS.append("testserver")

    cache.clear()
    return from_environment


def signs_in(password, email, forwarded_for):
    form = {"login": email, "password": password}
    return Client().post("/accounts/login/", form, headers={"X-Forwarded-For": forwarded_for}).status_code == 302


def guess_until_limited(forwarded_for):
    User.objects.create_user("ann@example.org", "correct horse")
    assert not any(signs_in("guess", f"{number}@example.org", forwarded_for(number)) for number in range(11))


@pytest.mark.parametrize("proxies", [1, 2])
def test_sign_in_limits_count_by_the_address_that_the_outermost_proxy_saw(configure, proxies):
    configure(SADC_PROXIES=str(proxies))
    inner = ", 10.0.0.2" * (proxies - 1)
    guess_until_limited(lambda number: f"192.0.2.{number}, 198.51.100.7{inner}")
    assert not signs_in("correct horse", "ann@example.org", f"192.0.2.99, 198.51.100.7{inner}")
    assert signs_in("correct horse", "ann@example.org", f"198.51.100.7, 198.51.100.8{inner}")


def test_a_request_that_has_passed_too_few_proxies_counts_by_its_own_address(configure):
    configure(SADC_PROXIES="2")
    guess_until_limited(lambda number: f"192.0.2.{number}")
    assert not signs_in("correct horse", "ann@example.org", "192.0.2.99")


def test_with_no_proxy_forwarding_headers_change_nothing(configure, client):
    guess_until_limited(lambda number: f"192.0.2.{number}")
    assert not signs_in("correct horse", "ann@example.org", "192.0.2.99")
    # `secure` is what gunicorn makes of the header when the client is on the same machine.
    assert not client.get("/", headers={"X-Forwarded-Proto": "https"}, secure=True).wsgi_request.is_secure()


def test_behind_a_tls_proxy_the_deployment_check_is_clean_and_plain_http_is_sent_on(configure, client):
    configure(SADC_PROXIES="1", SADC_PUBLIC_URL=PUBLIC)
    call_command("check", deploy=True, fail_level="WARNING", tags=["security"])
    assert client.get("/accounts/login/")["Location"] == f"{PUBLIC}/accounts/login/"
    assert [client.get(path).status_code for path in ("/healthz", "/metrics")] == [200, 404]
    reply = client.get("/accounts/login/", headers={"X-Forwarded-Proto": "https"})
    assert (reply.status_code, reply["Strict-Transport-Security"]) == (200, "max-age=31536000; includeSubDomains")


@pytest.mark.parametrize("host", ["sadc.example.org", "127.0.0.1:8000"])
def test_an_https_address_alone_works_behind_a_proxy_that_says_nothing(configure, host):
    configure(SADC_PUBLIC_URL=PUBLIC)
    User.objects.create_user("ann@example.org", "correct horse")
    client = Client(enforce_csrf_checks=True, headers={"Host": host, "Origin": PUBLIC})
    page = client.get("/accounts/login/")
    assert (page.status_code, page.wsgi_request.is_secure()) == (200, host in PUBLIC)
    form = {"login": "ann@example.org", "password": "correct horse"}
    assert client.post("/accounts/login/", form, headers={"X-CSRFToken": page.cookies["sadc_csrf"].value}).url == "/"


@pytest.mark.parametrize(("name", "value"), [("SADC_PROXIES", "-1"), ("SADC_PROXIES", "yes"), ("SADC_SIGN_UP", "1")])
def test_a_bad_setting_is_named(configure, name, value):
    with pytest.raises(BadInputError, match=name):
        configure(**{name: value})


@pytest.mark.parametrize("path", ["/", "/nothing", "/static/logo.svg", "/api/v1/me/", "/api/v1/docs/", "/admin/"])
def test_every_kind_of_reply_has_the_strict_policy(client, path):
    policy = dict(each.split(" ", 1) for each in client.get(path)["Content-Security-Policy"].split("; "))
    assert (policy["default-src"], policy["frame-ancestors"], policy.pop("img-src")) == (
        "'self'",
        "'none'",
        "'self' data:",
    )
    assert set(policy.values()) == {"'self'", "'none'"}
