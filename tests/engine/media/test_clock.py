"""Picture, sound, playback copies and reels share one clock, however the recording was stored."""

import av
import numpy as np
import pytest

from sadc_platform.engine.arrays import true_runs
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.features.extract import ends_early
from sadc_platform.engine.features.frames import FRAME_RATE, to_db
from sadc_platform.engine.media.decode import SAMPLE_RATE, _Stretch, decode_sound
from sadc_platform.engine.media.keyframes import keyframe_times
from sadc_platform.engine.media.plan import Piece, PlannedClip, Style
from sadc_platform.engine.media.playback import make_playback_copy, playable_type
from sadc_platform.engine.media.probe import probe
from sadc_platform.engine.media.reel import make_reel
from sadc_platform.engine.media.render import render_reel
from sadc_platform.engine.progress import ignore_progress
from sadc_platform.engine.timeline import Timeline
from tests.support.recordings import AWKWARD, H264, beep_times, features_in, ffmpeg, flash_and_beep, flash_times

BEEPS = [2, 6, 10, 14, 18]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return flash_and_beep(tmp_path_factory.mktemp("clock") / "source.mp4", 20)


@pytest.fixture(scope="module", params=AWKWARD)
def awkward(request, source):
    return ffmpeg(source.with_name(request.param), "-i", source, AWKWARD[request.param])


def heard(path):
    return [first / FRAME_RATE for first, _ in true_runs(to_db(features_in(path).frames["peak"]) > -20)]


def test_analysis_hears_the_beeps_on_time(awkward):
    assert heard(awkward) == pytest.approx(BEEPS, abs=0.051)
    assert features_in(awkward).duration == pytest.approx(20, abs=0.1)


def test_what_browsers_are_given_keeps_the_clock(awkward, tmp_path):
    played = awkward
    if not playable_type(probe(awkward)):
        played = tmp_path / "playback.mp4"
        make_playback_copy(probe(awkward), played, seconds=20, progress=ignore_progress)
    assert (probe(played).picture.codec, probe(played).sound.codec) == ("h264", "aac")
    assert flash_times(played) == pytest.approx(BEEPS, abs=0.05)
    assert beep_times(played) == pytest.approx(BEEPS, abs=0.05)


def test_a_reel_shows_what_was_chosen(awkward, tmp_path):
    moments = [Moment(2, 0, 3, 0.9), Moment(14, 11.3, 15.1, 0.8), Moment(18, 17, 19.5, 0.7)]
    out = tmp_path / "reel.mp4"
    clips = make_reel([probe(awkward)], Timeline((20,)), moments, out, length_seconds=60, scratch=tmp_path)
    expected, elapsed = [], 0
    for clip in clips:
        expected += [elapsed + beep - clip.start for beep in BEEPS if clip.start - 0.05 <= beep < clip.end]
        elapsed += clip.end - clip.start
    assert flash_times(out) == pytest.approx(expected, abs=0.05)
    assert beep_times(out) == pytest.approx(expected, abs=0.05)


def test_cuts_between_keyframes_start_where_the_editor_showed_them(awkward, tmp_path):
    clips = [PlannedClip((Piece(probe(awkward), start, start + 1.6),)) for start in (13.13, 1.5, 17.37)]
    render_reel(clips, Style(), out := tmp_path / "reel.mp4", scratch=tmp_path)
    assert flash_times(out) == pytest.approx([0.87, 2.1, 3.83], abs=0.05)
    assert beep_times(out) == pytest.approx([0.87, 2.1, 3.83], abs=0.05)


def test_an_edit_list_hides_what_it_cuts(source, tmp_path):
    trimmed = ffmpeg(tmp_path / "trimmed.mp4", "-ss 3 -i", source, "-c copy")
    assert heard(trimmed) == pytest.approx([3, 7, 11, 15], abs=0.051)
    assert playable_type(probe(trimmed))
    for start in (0, keyframe_times(probe(trimmed))[0]):
        clips = [PlannedClip((Piece(probe(trimmed), start, 8),))]
        assert render_reel(clips, Style(), out := tmp_path / "reel.mp4", scratch=tmp_path).is_lossless == bool(start)
        assert flash_times(out) == pytest.approx([3 - start, 7 - start], abs=0.05)
        assert beep_times(out) == pytest.approx([3 - start, 7 - start], abs=0.05)


def played_and_cut(path, folder):
    """Return a playback copy, and a reel of the whole recording."""
    recording, seconds = probe(path), features_in(path).duration
    played, reel = folder / "playback.mp4", folder / "reel.mp4"
    make_playback_copy(recording, played, seconds=seconds, progress=ignore_progress)
    moments = [Moment(at, at, min(at + 5, seconds), 0.9) for at in range(0, int(seconds), 4)]
    make_reel([recording], Timeline((seconds,)), moments, reel, length_seconds=600, scratch=folder)
    return played, reel


def join(out, *paths):
    out.write_bytes(b"".join(path.read_bytes() for path in paths))
    return out


@pytest.mark.parametrize(
    ("codec", "change"),
    [
        *[("aac", "-ar 44100 -ac 2"), ("ac3", ""), ("ac3", "-ac 6"), ("mp2", "-ar 32000")],
        *[("aac", "-c:a ac3"), ("ac3", "-c:a aac -ar 44100"), ("mp2", "-streamid 1:300")],
    ],
)
def test_streams_joined_end_to_end_play_on_through_a_reset_and_a_new_format(source, tmp_path, codec, change):
    first = ffmpeg(tmp_path / "first.ts", "-i", source, f"-t 8 {H264} -c:a {codec}")
    second = ffmpeg(tmp_path / "second.ts", "-i", source, f"-t 8 {H264} -c:a {codec} {change}")
    joined = join(tmp_path / "joined.ts", first, second)
    assert heard(joined) == pytest.approx(BEEPS[:4], abs=0.11)
    for made in played_and_cut(joined, tmp_path):
        assert probe(made).duration == pytest.approx(16, abs=0.2)
        assert beep_times(made) == pytest.approx(BEEPS[:4], abs=0.11)
        assert flash_times(made) == pytest.approx(BEEPS[:4], abs=0.11)


def test_sound_that_changes_codec_and_changes_back_is_heard_from_anywhere(source, tmp_path):
    aac, mp2 = (ffmpeg(tmp_path / f"{name}.ts", "-i", source, f"-t 4 {H264} -c:a {name}") for name in ("aac", "mp2"))
    joined = join(tmp_path / "joined.ts", aac, mp2, aac)
    assert not probe(aac).splices
    assert heard(joined) == pytest.approx(BEEPS[:3], abs=0.11)
    assert next(decode_sound(probe(joined), start_seconds=10)).first_sample / SAMPLE_RATE == pytest.approx(9, abs=0.1)


@pytest.mark.parametrize("name", ["a.ogg", "a.opus"])
def test_every_link_of_a_chained_ogg_is_heard(source, tmp_path, name):
    link = ffmpeg(tmp_path / name, "-i", source, "-t 4 -vn")
    chained = join(tmp_path / "chained.ogg", link, link)
    assert probe(link).is_indexed
    assert heard(chained) == pytest.approx([2, 6], abs=0.051)
    for made in played_and_cut(chained, tmp_path):
        assert beep_times(made) == pytest.approx([2, 6], abs=0.05)


def with_a_new_stream(stream):
    """Give a late packet that opens a frame of sound an id that no table lists."""
    at = next(at for at in range(len(stream) // 376 * 188, len(stream), 188) if stream[at + 1 : at + 3] == b"\x41\x01")
    return stream[:at] + b"\x47\x41\x55" + stream[at + 3 : at + 188] + stream[at:]


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda stream: stream + bytes(200_000), id="zeros after"),
        pytest.param(lambda stream: stream[: 188 * 99] + bytes(200_000) + stream[188 * 99 :], id="zeros within"),
        # Past what is read on opening, where a new stream would simply be listed.
        pytest.param(with_a_new_stream, id="new stream"),
    ],
)
def test_a_damaged_transport_stream_keeps_its_clock(source, tmp_path, damage):
    path = ffmpeg(tmp_path / "a.ts", "-i", source, "-c copy")
    path.write_bytes(damage(path.read_bytes()))
    assert heard(path) == pytest.approx(BEEPS, abs=0.051)
    for made in played_and_cut(path, tmp_path):
        assert beep_times(made) == pytest.approx(BEEPS, abs=0.05)


def test_channels_that_cannot_be_mixed_leave_a_gap():
    frame = av.AudioFrame("fltp", "26 channels", 1024)
    frame.sample_rate = 12_000
    assert not list(_Stretch(frame, 0, 16_000, follows_a_break=True).drain(final=True))


def test_damaged_raw_aac_can_be_cut(source, tmp_path):
    path = ffmpeg(tmp_path / "a.aac", "-i", source, "-t 8")
    sound = bytearray(path.read_bytes())
    sound[len(sound) // 2 : len(sound) // 2 + 40] = b"\x55" * 40
    path.write_bytes(sound)
    for made in played_and_cut(path, tmp_path):
        assert beep_times(made) == pytest.approx(heard(path), abs=0.06)


def test_a_stream_that_starts_long_before_a_keyframe_has_its_picture(source, tmp_path):
    gap = "-c:a aac -af aselect='not(between(t,15,16))'"
    path = ffmpeg(tmp_path / "a.ts", "-i", source, f"-c:v libx264 -g 300 -sc_threshold 0 {gap}")
    assert not probe(path).needs_long_probe
    path.write_bytes(path.read_bytes()[188 * 20 :])
    for made in played_and_cut(path, tmp_path):
        assert flash_times(made) == pytest.approx(heard(path)[-2:], abs=0.06)
        assert beep_times(made) == pytest.approx(heard(path), abs=0.06)
    out, moments = tmp_path / "early.mp4", [Moment(6, 5, 7, 0.9)]
    make_reel([probe(path)], Timeline((20,)), moments, out, length_seconds=60, scratch=tmp_path)
    assert beep_times(out) == pytest.approx([heard(path)[1] - 5], abs=0.06)


@pytest.mark.parametrize(
    ("shorten", "flashes", "beeps"),
    [
        ("-vf trim=end=8", [1], [1, 3]),
        ("-vf trim=end=8 -live 1", [1], [1, 3]),
        ("-af atrim=end=8", [1, 3], [1]),
    ],
)
def test_matroska_tracks_of_unequal_length(source, tmp_path, shorten, flashes, beeps):
    path, out = ffmpeg(tmp_path / "a.mkv", "-i", source, H264, shorten), tmp_path / "reel.mp4"
    seconds = features_in(path).duration
    assert seconds == pytest.approx(20, abs=0.1)
    assert not ends_early(probe(path), seconds)
    moments = [Moment(2, 1, 3, 0.9), Moment(18, 17, 19, 0.8)]
    make_reel([probe(path)], Timeline((20,)), moments, out, length_seconds=60, scratch=tmp_path)
    assert probe(out).picture.end == pytest.approx(4, abs=0.05)
    assert flash_times(out) == pytest.approx(flashes, abs=0.05)
    assert beep_times(out) == pytest.approx(beeps, abs=0.05)


def test_packets_that_do_not_decode_are_passed_over(match_video, tmp_path):
    sound = ffmpeg(tmp_path / "a.m4a", "-i", match_video, "-vn -c copy")
    damaged = bytearray(sound.read_bytes())
    damaged[200_000:230_000] = b"\xff" * 30_000
    (broken := tmp_path / "b.m4a").write_bytes(damaged)
    whole, mended = features_in(sound), features_in(broken)
    assert mended.duration == whole.duration
    assert (mended.frames["peak"] == 0).sum() > FRAME_RATE
    np.testing.assert_allclose(mended.frames["peak"][600:].astype(int), whole.frames["peak"][600:], atol=4)
