from datetime import UTC, datetime

import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.playback import make_playback_copy, playable_type
from sadc_platform.engine.media.probe import probe
from sadc_platform.engine.media.tracks import Track, list_tracks
from sadc_platform.engine.progress import ignore_progress
from tests.support.recordings import beep_times, ffmpeg, flash_and_beep, packets_in, with_a_later_track


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return flash_and_beep(tmp_path_factory.mktemp("playback") / "source.mp4", 8)


def copy_of(path, track=None):
    recording, out = probe(path, track=track), path.with_name("playback.mp4")
    assert playable_type(recording) is None
    original = path.read_bytes()
    make_playback_copy(recording, out, seconds=8, progress=ignore_progress)
    assert path.read_bytes() == original
    assert playable_type(probe(out))
    return out


@pytest.mark.parametrize(
    ("name", "encoding", "kept"),
    [
        ("hevc.mp4", "-c:v libx265 -x265-params log-level=none -c:a copy", {"audio"}),
        ("surround.mp4", "-c:v copy -c:a ac3 -ac 6", {"video"}),
        ("gap.mp4", "-c:v copy -af aselect='not(between(t,3,3.2))'", {"video"}),
        ("plain.mkv", "-c copy", {"video", "audio"}),
        ("variable-bitrate.mp3", "-q:a 5", {"audio"}),
    ],
)
def test_only_the_stream_that_needs_it_is_converted(source, tmp_path, name, encoding, kept):
    path = ffmpeg(tmp_path / name, "-i", source, encoding)
    out = copy_of(path)
    assert {kind for kind in ("video", "audio") if set() < packets_in(out, kind) <= packets_in(path, kind)} == kept
    assert beep_times(out) == pytest.approx([2, 6], abs=0.05)


@pytest.mark.parametrize("encoding", ["-c copy", "-c:v copy -ar 44100", "-c:v copy -c:a mp3", "-vn -ar 8000"])
def test_an_mp4_with_unbroken_sound_is_served_as_it_is(source, tmp_path, encoding):
    recording = probe(ffmpeg(tmp_path / "a.mp4", "-i", source, encoding))
    recording.path.rename(tmp_path / "stored.mp4")
    assert playable_type(recording) == "video/mp4"


def test_a_portrait_video_stays_upright_whether_or_not_its_picture_is_converted(source, tmp_path):
    portrait = ffmpeg(tmp_path / "portrait.mp4", "-display_rotation 90 -i", source, "-c:v copy -c:a ac3")
    old = ffmpeg(tmp_path / "old.mov", "-noautorotate -i", portrait, "-c:v mpeg4")
    for path in (portrait, old):
        picture = probe(copy_of(path)).picture
        assert (picture.width, picture.height) == (64, 96)


def test_a_chosen_track_is_the_only_one_in_the_copy(source, tmp_path):
    path = with_a_later_track(tmp_path / "a.mp4", source)
    assert playable_type(probe(path))
    out = copy_of(path, track=1)
    assert (len(list_tracks(out)), beep_times(out)) == (1, pytest.approx([3, 7], abs=0.05))


def test_the_first_track_needs_a_copy_too_if_players_would_prefer_another(source, tmp_path):
    path = with_a_later_track(tmp_path / "a.mp4", source, "-disposition:a:0 0 -disposition:a:1 default")
    assert probe(path).sound.track == 1
    assert beep_times(copy_of(path, track=0)) == pytest.approx([2, 6], abs=0.05)


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_tracks_are_listed_for_choosing(source, tmp_path, name):
    second = "-c:a:1 ac3 -ac:a:1 6 -metadata:s:a:1 language=deu -metadata:s:a:1 title=Stadion"
    path = with_a_later_track(tmp_path / name, source, second)
    assert list_tracks(path) == [Track(0, "aac", 1, "", "", True), Track(1, "ac3", 6, "deu", "Stadion", True)]
    with pytest.raises(BadInputError, match="no audio track 3"):
        probe(path, track=2)


def test_a_track_in_an_unknown_format_is_listed_and_cannot_be_chosen(source, tmp_path):
    path = with_a_later_track(tmp_path / "a.mkv", source, "-c:a:1 ac3")
    path.write_bytes(path.read_bytes().replace(b"A_AC3", b"A_XYZ"))
    assert [track.is_decodable for track in list_tracks(path)] == [True, False]
    with pytest.raises(BadInputError, match="cannot be decoded"):
        probe(path, track=1)


def test_the_time_of_filming_is_read_where_there_is_one(source, tmp_path):
    path = ffmpeg(tmp_path / "a.mp4", "-i", source, "-c copy -metadata creation_time=2026-05-02T14:00:00Z")
    assert (probe(source).created, probe(path).created) == (None, datetime(2026, 5, 2, 14, tzinfo=UTC))
