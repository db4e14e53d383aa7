"""Picture, sound, playback copies and reels share one clock, however the recording was stored."""

import numpy as np
import pytest

from sadc_platform.engine.arrays import true_runs
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.features.frames import FRAME_RATE, to_db
from sadc_platform.engine.media.playback import make_playback_copy, playable_type
from sadc_platform.engine.media.probe import probe
from sadc_platform.engine.media.reel import make_reel
from sadc_platform.engine.progress import ignore_progress
from sadc_platform.engine.timeline import Timeline
from tests.support.recordings import beep_times, features_in, ffmpeg, flash_and_beep, flash_times

BEEPS = [2, 6, 10, 14, 18]
H264 = "-c:v libx264 -g 50"
AWKWARD = {
    "plain.mp4": "-c copy",
    "sound-starts-late.mp4": "-c:v copy -af atrim=start=1",
    "sound-starts-late.mkv": "-c:v copy -af atrim=start=1 -c:a aac",
    "sound-stops-early.mp4": "-c:v copy -af atrim=end=18.5",
    "non-zero-start.mp4": "-c copy -output_ts_offset 30",
    "non-zero-start.ts": "-c copy -output_ts_offset 5000",
    "gap.ts": f"{H264} -c:a aac -vf select='not(between(t,3,5))' -af aselect='not(between(t,3,5))' -fps_mode vfr",
    "gap-in-sound.mkv": "-c:v copy -c:a aac -af aselect='not(between(t,3,5))'",
    "surround.mp4": "-c:v copy -c:a ac3 -ac 6",
    "hevc.mov": "-c:v libx265 -x265-params log-level=none -c:a copy",
    "open-gop.mp4": f"{H264} -x264-params open-gop=1:scenecut=0 -c:a copy",
    "variable-rate.mp4": f"{H264} -vf select='lt(mod(t+2,4),0.4)+not(mod(n,3))' -fps_mode vfr -c:a copy",
    "old.avi": "-c:v mpeg4 -c:a pcm_s16le",
    "browser.webm": "-c:v libvpx-vp9 -deadline realtime -c:a libopus",
}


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


def test_an_edit_list_hides_what_it_cuts(source, tmp_path):
    trimmed = ffmpeg(tmp_path / "trimmed.mp4", "-ss 3 -i", source, "-c copy")
    assert heard(trimmed) == pytest.approx([3, 7, 11, 15], abs=0.051)


def test_streams_joined_end_to_end_play_on_through_a_reset_and_a_new_format(source, tmp_path):
    first = ffmpeg(tmp_path / "first.ts", "-i", source, "-c copy")
    second = ffmpeg(tmp_path / "second.ts", "-i", source, "-c:v copy -c:a aac -ar 44100 -ac 2")
    (joined := tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert heard(joined) == pytest.approx([*BEEPS, *(20 + beep for beep in BEEPS)], abs=0.11)


def test_packets_that_do_not_decode_are_passed_over(match_video, tmp_path):
    sound = ffmpeg(tmp_path / "a.m4a", "-i", match_video, "-vn -c copy")
    damaged = bytearray(sound.read_bytes())
    damaged[200_000:230_000] = b"\xff" * 30_000
    (broken := tmp_path / "b.m4a").write_bytes(damaged)
    whole, mended = features_in(sound), features_in(broken)
    assert mended.duration == whole.duration
    assert (mended.frames["peak"] == 0).sum() > FRAME_RATE
    np.testing.assert_allclose(mended.frames["peak"][600:].astype(int), whole.frames["peak"][600:], atol=4)
