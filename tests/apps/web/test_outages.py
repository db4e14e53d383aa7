import pytest
from django.db import OperationalError

from apps.accounts.tokens import issue_token
from apps.matches.models import Match, Upload
from sadc_platform.stores import store
from sadc_platform.stores.base import StoreError
from tests.support.server import tus_metadata


def failing(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize(
    ("error", "status", "cause"),
    [
        (OperationalError("the connection is lost"), 503, "database is busy or restarting"),
        (OperationalError("database or disk is full"), 507, "disk is full"),
        (RuntimeError("secret detail"), 500, "Something went wrong"),
    ],
)
def test_pages_and_the_api_each_name_an_outage_in_their_own_form(admin, monkeypatch, error, status, cause):
    admin.raise_request_exception, token = False, {"Authorization": f"Bearer {issue_token(admin.user, name='test')}"}
    monkeypatch.setattr(type(Match.objects.all()), "for_user", failing(error))
    page = admin.get("/matches/8d9b6c1e-52f4-4f0b-a3a7-6e1d2c9f7b40/")
    api = admin.get("/api/v1/matches/", headers=token)
    assert (page.status_code, api.status_code, "Retry-After" in api) == (status, status, status == 503)
    assert cause in page.text
    assert cause in api.json()["errors"][0]["message"]
    assert "secret" not in page.text + api.text


def test_an_upload_outlasts_the_store_failing_at_its_last_step(admin, short_clip, monkeypatch):
    admin.raise_request_exception, content, tus = False, short_clip.read_bytes(), {"Tus-Resumable": "1.0.0"}
    about = {"Upload-Length": str(len(content)), "Upload-Metadata": tus_metadata(filename="a.m4a")}
    url = admin.post("/teams/first-team/uploads/", headers=tus | about)["Location"]
    with monkeypatch.context() as patched:
        patched.setattr(type(store()), "source", failing(StoreError("Away.")))
        reply = admin.patch(url, content, "application/offset+octet-stream", headers=tus | {"Upload-Offset": "0"})
    assert (reply.status_code, Upload.objects.get().received) == (503, len(content))
    assert admin.head(url, headers=tus)["SADC-Match"] == Match.objects.get().get_absolute_url()
