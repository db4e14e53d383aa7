import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.features.extract import extract_features, extract_spans, plan_spans
from sadc_platform.engine.features.frames import FRAME, Features, join_parts, to_db
from sadc_platform.engine.media.admission import TooLongError
from sadc_platform.engine.media.errors import MediaFailedError
from sadc_platform.engine.media.probe import probe
from tests.support.recordings import LIMIT_SECONDS, ffmpeg

WHOLE = [range(sys.maxsize)]
SPLIT = [range(333), range(333, 801), range(801, sys.maxsize)]


def extracted(path, spans, processes=1):
    return extract_spans(probe(path), spans, processes, max_seconds=LIMIT_SECONDS)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("a.wav", "-ar 44100"),
        ("a.flac", "-ar 22050"),
        ("a.mp3", "-q:a 5"),
        ("a.mp4", "-c:v copy -aac_pns 0 -aac_coder fast -ar 44100"),
        ("a.ts", "-c:v copy -c:a mp3 -output_ts_offset 90"),
        ("a.aac", "-aac_pns 0 -aac_coder fast"),
    ],
)
def test_split_decoding_gives_the_features_of_a_single_pass(match_video, tmp_path, name, encoding):
    path = ffmpeg(tmp_path / name, "-t 60 -i", match_video, encoding)
    whole, split = extracted(path, WHOLE), extracted(path, SPLIT, processes=2)
    assert split.duration == whole.duration
    np.testing.assert_allclose(split.frames["mel"].astype(int), whole.frames["mel"], atol=1)
    assert (split.frames == whole.frames).mean() > 0.99


@pytest.mark.parametrize(("name", "encoding"), [("a.m4a", "-vn -c copy"), ("a.mkv", "-c copy"), ("a.opus", "")])
def test_decoder_noise_and_rounded_timestamps_leave_each_second_the_same(match_video, tmp_path, name, encoding):
    path = ffmpeg(tmp_path / name, "-t 60 -i", match_video, encoding)
    whole, split = (to_db(extracted(path, spans).frames["mel"][:1200]).reshape(60, 20, -1) for spans in (WHOLE, SPLIT))
    np.testing.assert_allclose(split.mean(axis=(1, 2)), whole.mean(axis=(1, 2)), atol=0.15)


def test_a_stream_whose_clock_starts_again_splits_in_the_right_place(match_video, tmp_path):
    halves = [ffmpeg(tmp_path / f"{at}.ts", f"-ss {at} -t 30 -i", match_video, "-vn -c:a mp3") for at in (0, 30)]
    (joined := tmp_path / "joined.ts").write_bytes(b"".join(half.read_bytes() for half in halves))
    whole, split = extracted(joined, WHOLE), extracted(joined, SPLIT)
    assert split.duration == whole.duration == pytest.approx(60, abs=0.1)
    assert (split.frames == whole.frames).mean() > 0.99


def test_the_number_of_processes_changes_nothing(match_video):
    np.testing.assert_array_equal(extracted(match_video, SPLIT).frames, extracted(match_video, SPLIT, 3).frames)


def test_only_long_recordings_are_split(match_video, long_sound):
    assert [len(plan_spans(probe(path))) for path in (match_video, long_sound)] == [1, 4]


def test_spans_past_the_end_of_a_cut_off_file_add_nothing(match_video, tmp_path):
    cut = tmp_path / "cut.mp4"
    cut.write_bytes(match_video.read_bytes()[: match_video.stat().st_size // 6])
    assert 10 < extracted(cut, SPLIT).duration == extracted(cut, WHOLE).duration < 40


def test_decoding_stops_at_the_limit_whatever_the_header_says(match_video):
    with pytest.raises(TooLongError, match="limit of 1:00"):
        extract_features(probe(match_video), max_seconds=60)


def test_stopping_leaves_no_helper_running(long_sound):
    def stop(_):
        raise InterruptedError

    before, recording = psutil.Process().children(), probe(long_sound)
    with pytest.raises(InterruptedError):
        extract_spans(recording, plan_spans(recording), 2, max_seconds=LIMIT_SECONDS, progress=stop)
    assert psutil.Process().children() == before


def test_what_stops_a_helper_is_raised_in_its_parent(short_clip, tmp_path):
    recording = probe(short_clip)
    (tmp_path / "empty").touch()
    with pytest.raises(BadInputError, match="empty"):
        extract_spans(replace(recording, path=tmp_path / "empty"), SPLIT, 2, max_seconds=LIMIT_SECONDS)
    with pytest.raises(MediaFailedError, match="AttributeError"):
        extract_spans(replace(recording, path=None), SPLIT, 2, max_seconds=LIMIT_SECONDS)


def test_joining_many_parts_does_not_drift():
    frames = np.zeros(21, FRAME)
    frames["peak"][10] = 1
    joined = join_parts([Features(frames, 1.01)] * 100)
    assert np.flatnonzero(joined.frames["peak"])[-1] / 20 == pytest.approx(99 * 1.01 + 0.5, abs=0.05)
