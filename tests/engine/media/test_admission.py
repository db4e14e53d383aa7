import socket

import numpy as np
import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.features.extract import ends_early
from sadc_platform.engine.media.admission import admit
from sadc_platform.engine.media.probe import probe
from tests.support.recordings import LIMIT_SECONDS, RATE, features_in, ffmpeg, write_wav


def refusal(path, max_seconds=LIMIT_SECONDS):
    with pytest.raises(BadInputError) as error:
        admit(path, max_seconds=max_seconds)
    return str(error.value)


@pytest.mark.parametrize("suffix", ["mp4", "mp3", "wav", "aac", "flac", "ts"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7\n" + b"1 0 obj << /Type /Page >> endobj\n" * 200, "PDF"),
        (b"kick-off at three\n" * 200, "not a video or sound recording"),
    ],
    ids=["empty", "pdf", "text"],
)
def test_other_files_are_refused_whatever_their_name(tmp_path, suffix, content, cause):
    (path := tmp_path / f"match.{suffix}").write_bytes(content)
    assert cause in refusal(path)


def test_a_video_with_no_sound_is_refused(match_video, tmp_path):
    assert "no audio track" in refusal(ffmpeg(tmp_path / "mute.mp4", "-t 2 -i", match_video, "-an -c copy"))


def test_a_quarter_of_a_second_is_the_least(tmp_path):
    assert "too short" in refusal(write_wav(tmp_path / "a.wav", np.ones(RATE // 100) / 9))
    assert features_in(write_wav(tmp_path / "b.wav", np.ones(RATE // 4) / 9)).duration == 0.25


@pytest.mark.parametrize("name", ["match.m3u8", "match.mp4"])
def test_a_playlist_opens_nothing_else(short_clip, tmp_path, name):
    (tmp_path / "other.m4a").write_bytes(short_clip.read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for target in ("other.m4a", f"http://127.0.0.1:{listener.getsockname()[1]}/a.ts"):
            hls = f"#EXTM3U\n#EXT-X-TARGETDURATION:20\n#EXTINF:20,\n{target}\n#EXT-X-ENDLIST\n"
            for playlist in (hls, f"ffconcat version 1.0\nfile {target}\n"):
                (tmp_path / name).write_text(playlist)
                assert "playlist" in refusal(tmp_path / name)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_long_match_is_refused_from_its_header(match_video):
    assert "limit of 2:00" in refusal(match_video, max_seconds=120)


def test_a_guessed_length_is_checked_before_refusing(tmp_path):
    quiet_then_loud = np.r_[np.zeros(20 * RATE), np.random.default_rng(0).normal(0, 0.2, 40 * RATE)]
    path = ffmpeg(tmp_path / "raw.aac", "-i", write_wav(tmp_path / "a.wav", quiet_then_loud))
    assert admit(path, max_seconds=70).duration > 70
    assert features_in(path).duration == pytest.approx(60, abs=0.2)
    assert "limit" in refusal(path, max_seconds=50)


@pytest.mark.parametrize(("name", "encoding"), [("a.mp4", "-c copy -movflags +faststart"), ("a.mkv", "-c copy")])
def test_a_cut_off_recording_is_kept_and_noted(match_video, tmp_path, name, encoding):
    path = ffmpeg(tmp_path / name, "-i", match_video, encoding)
    assert not ends_early(probe(path), features_in(path).duration)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    duration = features_in(path).duration
    assert 60 < duration < 120
    assert ends_early(probe(path), duration)


@pytest.mark.parametrize("name", ["a.wav", "a.avi"])
def test_a_riff_file_smaller_than_it_claims_ends_early(match_video, tmp_path, name):
    path = ffmpeg(tmp_path / name, "-t 6 -i", match_video)
    assert not ends_early(probe(path), features_in(path).duration)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert ends_early(probe(path), features_in(path).duration)


@pytest.mark.parametrize("size", [0, 0x7FFFF024, 0xFFFFFFFF])
def test_a_streamed_wav_does_not_end_early(tmp_path, size):
    path = write_wav(tmp_path / "a.wav", np.ones(RATE) / 9)
    path.write_bytes(b"RIFF" + size.to_bytes(4, "little") + path.read_bytes()[8:])
    assert not ends_early(probe(path), features_in(path).duration)


def test_an_mp4_cut_off_before_its_index_says_so(match_video, tmp_path):
    path = ffmpeg(tmp_path / "a.mp4", "-i", match_video, "-c copy")
    path.write_bytes(path.read_bytes()[:500_000])
    assert "no index" in refusal(path)


def test_every_real_container_is_read_or_refused_with_its_cause(samples):
    refused = {"3gp_640x360.3gp": "no audio track", "auth.mov": "too short"}
    for path in (samples / "containers").iterdir():
        if path.name in refused:
            assert refused[path.name] in refusal(path)
        else:
            assert features_in(path).duration == pytest.approx(probe(path).duration, abs=0.1)
    assert probe(samples / "containers/sample.flac").picture is None, "cover art is not video"
