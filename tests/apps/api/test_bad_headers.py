"""Whatever a client puts in tus's headers or in a cursor, it gets an answer and never a server error."""

import base64

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from apps.matches.models import DETAILS
from tests.fuzzing.targets import TOKENS

sharing_fixtures = settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
JUNK = st.lists(st.sampled_from([b"a.mp3", b"/", b"2026-02-30", *TOKENS]), max_size=2).map(b"".join)
HEADER_TEXT = JUNK.map(lambda junk: junk.decode("latin-1"))


@sharing_fixtures
@given(st.sampled_from(["filename", "fingerprint", "team", *DETAILS]), JUNK)
def test_metadata(api, name, value):
    pairs = {"filename": b"a.mp3", name: value}.items()
    metadata = ",".join(f"{key} {base64.b64encode(each).decode()}" for key, each in pairs)
    headers = {"Tus-Resumable": "1.0.0", "Upload-Length": "9", "Upload-Metadata": metadata}
    assert api.post("/api/v1/uploads/", headers=headers).status_code < 500


@sharing_fixtures
@given(st.sampled_from(["Upload-Length", "Upload-Metadata", "Idempotency-Key"]), HEADER_TEXT)
def test_headers(api, name, value):
    headers = {"Tus-Resumable": "1.0.0", "Upload-Length": "9", "Upload-Metadata": "filename YS5tcDM=", name: value}
    assert api.post("/api/v1/uploads/", headers=headers).status_code < 500


@sharing_fixtures
@given(JUNK, JUNK)
def test_cursors(api, value, signature):
    assert api.get("/api/v1/matches/", {"cursor": value + b":" + signature}).status_code == 400
