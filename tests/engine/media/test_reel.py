import pytest

from sadc_platform.engine.clips import total_seconds
from sadc_platform.engine.detectors.moment import Moment
from sadc_platform.engine.media.probe import probe
from sadc_platform.engine.media.reel import make_reel
from sadc_platform.engine.media.stills import still
from sadc_platform.engine.timeline import Timeline
from tests.support.recordings import beep_times, detect_in, ffmpeg, flash_and_beep, flash_times, packets_in


def cut(paths, moments, folder, **options):
    parts, out = [probe(path) for path in paths], folder / "reel.mp4"
    timeline = Timeline(tuple(part.duration for part in parts))
    return out, make_reel(parts, timeline, moments, out, scratch=folder, **{"length_seconds": 1800} | options)


def test_the_usual_reel_is_a_lossless_copy_that_fits_its_length(match_video, tmp_path):
    out, clips = cut([match_video], detect_in(match_video).moments, tmp_path, length_seconds=45)
    assert packets_in(out) <= packets_in(match_video)
    assert 38 < probe(out).duration <= 45
    assert probe(out).duration == pytest.approx(total_seconds(clips), abs=0.05)


def test_a_clip_runs_across_parts_of_different_shapes(tmp_path):
    first = flash_and_beep(tmp_path / "first.mp4", 8)
    second = flash_and_beep(tmp_path / "second.mp4", 8, "-s 64x128 -ar 22050", rate=50)
    sound_only = ffmpeg(tmp_path / "third.mp3", "-i", first)
    out, _ = cut([first, second, sound_only], [Moment(10, 5, 19, 0.9)], tmp_path)
    assert flash_times(out) == pytest.approx([1, 5, 9], abs=0.05)
    assert beep_times(out) == pytest.approx([1, 5, 9, 13], abs=0.05)


@pytest.mark.parametrize("sound", ["copy", "ac3"], ids=["copied", "encoded"])
def test_a_portrait_video_stays_upright(match_video, tmp_path, sound):
    portrait = ffmpeg(tmp_path / "a.mp4", "-display_rotation 90 -t 20 -i", match_video, f"-c:v copy -c:a {sound}")
    out, _ = cut([portrait], [Moment(10, 4, 14, 0.9)], tmp_path)
    for picture in (still(probe(path), 0, longest_side=999) for path in (portrait, out)):
        assert picture.size == (144, 256)
        assert sum(picture.getpixel((1, 60))) < 120, "the dark caption strip is on the left"


@pytest.mark.parametrize("name", ["a.mp4", "a.mp3", "a.flac"])
def test_a_sound_only_reel(tmp_path, name):
    source = ffmpeg(tmp_path / name, "-i", flash_and_beep(tmp_path / "source.mp4", 20))
    out, _ = cut([source], [Moment(6, 5, 7, 0.8), Moment(18, 17, 19, 0.9)], tmp_path, sound_only=True)
    assert (probe(out).picture, probe(out).sound.codec) == (None, "aac")
    assert beep_times(out) == pytest.approx([1, 3], abs=0.05)
