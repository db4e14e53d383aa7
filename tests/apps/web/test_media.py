import pytest

from apps.matches.streaming import LONGEST_REPLY_BYTES
from apps.matches.uploads import add_file


@pytest.fixture
def url(team, match_video):
    return f"/parts/{add_file(team, match_video)[0].parts.get().id}/playback"


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        ("0-1", slice(0, 2)),
        ("0-0", slice(0, 1)),
        ("1000-", slice(1000, 1000 + LONGEST_REPLY_BYTES)),
        ("0-999999999", slice(0, LONGEST_REPLY_BYTES)),
        ("-500", slice(-500, None)),
    ],
)
def test_ranges_get_206_and_are_capped(admin, url, match_video, wanted, given):
    reply, content = admin.get(url, headers={"Range": f"bytes={wanted}"}), match_video.read_bytes()
    start, stop, _ = given.indices(len(content))
    assert (reply.status_code, reply["Content-Range"]) == (206, f"bytes {start}-{stop - 1}/{len(content)}")
    assert reply.getvalue() == content[given]


def test_whole_files_conditional_requests_and_ranges_past_the_end(admin, url, match_video):
    whole = admin.get(url)
    assert whole.getvalue() == match_video.read_bytes()
    assert (whole["Content-Type"], whole["Cache-Control"]) == ("video/mp4", "private, no-cache")
    assert admin.get(url, headers={"If-None-Match": whole["ETag"]}).status_code == 304
    assert admin.get(url, headers={"Range": "bytes=999999999-"}).status_code == 416


def test_leaving_the_team_ends_access_at_once(admin, url):
    admin.user.memberships.all().delete()
    assert admin.get(url, headers={"Range": "bytes=0-1"}).status_code == 404
