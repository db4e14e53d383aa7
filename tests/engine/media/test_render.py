import re
import subprocess
from dataclasses import replace

import av
import imageio_ffmpeg
import numpy as np
import psutil
import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.keyframes import keyframe_times
from sadc_platform.engine.media.plan import Piece, PlannedClip, Style
from sadc_platform.engine.media.probe import probe
from sadc_platform.engine.media.render import render_reel, why_reencoded
from tests.support.recordings import (
    beep_times,
    ffmpeg,
    flash_and_beep,
    flash_times,
    packets_in,
    read_mono,
    with_a_later_track,
)

HLG = "setparams=color_trc=arib-std-b67:color_primaries=bt2020:colorspace=bt2020nc"
HOSTILE = 'Zoë\'s 100% "goal": a\\b; [x]=#,%{pts}\n-i \\'


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Keyframes every 2 s, and a flash and a beep at 2, 6 and 10 s."""
    return flash_and_beep(tmp_path_factory.mktemp("render") / "source.mp4", 12, "-sc_threshold 0")


@pytest.fixture
def render(tmp_path):
    def render(clips, progress=lambda _: None, **style):
        (scratch := tmp_path / "scratch").mkdir(exist_ok=True)
        rendered = render_reel(clips, Style(**style), tmp_path / "reel.mp4", scratch=scratch, progress=progress)
        assert rendered.why_reencoded == why_reencoded(clips, Style(**style))
        assert not any(scratch.iterdir())
        return tmp_path / "reel.mp4", rendered

    return render


def clip(path, start, end, track=None, **fields):
    return PlannedClip((Piece(probe(path, track=track), start, end),), **fields)


def assert_on_time(path, flashes, beeps=None):
    assert flash_times(path) == pytest.approx(flashes, abs=0.05)
    assert beep_times(path) == pytest.approx(beeps or flashes, abs=0.05)


def pictures(path):
    with av.open(str(path)) as container:
        return np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])


def chapters_in(path):
    with av.open(str(path)) as container:
        return [(float(each["start"] * each["time_base"]), each["metadata"]["title"]) for each in container.chapters()]


@pytest.mark.parametrize("fades", [False, True], ids=["copied", "encoded"])
def test_a_reel_is_ready_for_the_web_and_carries_its_chapters(source, render, fades):
    clips = [clip(source, 4, 7, chapter=HOSTILE), clip(source, 0, 3.4), clip(source, 8, 9, chapter="é" * 200)]
    out, rendered = render(clips, fades=fades)
    assert rendered.is_lossless != fades
    assert [(each.start, each.end) for each in rendered.clips] == [(0, 3), (3, 6.4), (6.4, 7.4)]
    assert chapters_in(out) == [(0, HOSTILE.replace("\n", " ")), (3, "Clip 2"), (6.4, "é" * 127)]
    made, content = probe(out), out.read_bytes()
    assert (made.picture.codec, made.picture.pixel_format, made.sound.codec) == ("h264", "yuv420p", "aac")
    assert made.duration == pytest.approx(7.4, abs=0.03)
    assert content.index(b"moov") < content.index(b"mdat")
    assert_on_time(out, [2, 5])


@pytest.mark.parametrize("is_copied", [True, False], ids=["copied", "encoded"])
def test_picture_sound_and_cuts_agree_at_the_end_of_120_clips(tmp_path, render, is_copied):
    recording = probe(flash_and_beep(tmp_path / "a.mp4", 20, "-g 15 -sc_threshold 0", rate="30000/1001"))
    keyframes, flashes, random = keyframe_times(recording), flash_times(recording.path), np.random.default_rng(0)
    clips, expected, elapsed, processes = [], [], 0, []
    for flash in random.choice(flashes, 120):
        start = max(time for time in keyframes if time < flash - 0.3) - (0 if is_copied else random.uniform(0.1, 0.2))
        end = flash + random.uniform(0.4, 0.6)
        clips.append(PlannedClip((Piece(recording, start, end),)))
        expected.append(elapsed + flash - start)
        elapsed += end - start
    others = len(psutil.Process().children())
    out, rendered = render(clips, lambda _: processes.append(len(psutil.Process().children()) - others))
    assert rendered.is_lossless == is_copied == (packets_in(out) <= packets_in(recording.path))
    assert max(processes) <= 1
    assert rendered.duration == pytest.approx(elapsed, abs=0.04)
    assert_on_time(out, expected)
    assert beep_times(out) == pytest.approx(flash_times(out), abs=0.05)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_parts_from_one_camera_are_copied_across_their_join(source, tmp_path, render, suffix):
    first = probe(ffmpeg(tmp_path / f"first.{suffix}", "-i", source, "-c:v copy -c:a aac -af atrim=end=11.8"))
    second = probe(ffmpeg(tmp_path / f"second.{suffix}", "-i", source, "-c copy"))
    start, late = keyframe_times(first)[4], second.picture.start
    across = PlannedClip((Piece(first, start, start + 4), Piece(second, late, late + 3)))
    out, rendered = render([across, PlannedClip((Piece(first, start, start + 3),))])
    assert rendered.is_lossless
    assert_on_time(out, [2, 6, 9])


def test_unlike_recordings_share_one_upright_picture(source, tmp_path, render):
    larger = flash_and_beep(
        tmp_path / "larger.mp4", 4, "-vf scale=192:108,setsar=1 -ar 22050 -pix_fmt yuvj420p", rate=50
    )
    portrait = ffmpeg(tmp_path / "portrait.mov", "-display_rotation 90 -i", source, "-c copy")
    hdr = ffmpeg(tmp_path / "hdr.mp4", "-t 4 -i", source, "-pix_fmt yuv420p10le -vf", HLG)
    radio = ffmpeg(tmp_path / "radio.mp3", "-i", source)
    out, _ = render([clip(path, 1, 3) for path in (source, larger, radio, portrait, hdr)])
    assert (probe(out).picture.width, probe(out).picture.height, probe(out).picture.frame_rate) == (192, 108, 25)
    assert_on_time(out, [1, 3, 7, 9], [1, 3, 5, 7, 9])
    assert (pictures(out)[7 * 25 + 2, 54, :, 0] > 128).sum() == pytest.approx(72, abs=2)


@pytest.mark.parametrize("start", [0, 0.5], ids=["copied", "encoded"])
def test_each_clip_takes_its_own_audio_track(source, tmp_path, render, start):
    path = with_a_later_track(tmp_path / "two.mp4", source)
    out, rendered = render([clip(path, start, start + 4, track) for track in (1, 0)])
    assert rendered.is_lossless == (not start)
    assert_on_time(out, [2 - start, 6 - start], [3 - start, 6 - start])


def test_why_a_reel_is_encoded_is_known_without_opening_a_file(source, tmp_path):
    def variant(name, before, after):
        return clip(ffmpeg(tmp_path / name, before, "-t 3 -i", source, after), 0, 2)

    plain = clip(source, 4.004, 7)
    cases = [
        ([plain], Style(), None),
        ([plain], Style(title_card=" \n"), None),
        ([replace(plain, caption="Goal")], Style(title_card="Rovers", vertical=True, sound_only=True), None),
        ([plain, clip(source, 4.04, 7)], Style(), "Clip 2 starts between keyframes"),
        ([clip(source, 10, 14)], Style(), "after its picture ends"),
        ([replace(plain, caption="Goal")], Style(), "Captions"),
        ([plain], Style(title_card="Rovers"), "title card"),
        ([plain], Style(even_loudness=True), "loudness"),
        ([plain, variant("turned.mp4", "-display_rotation 180", "-c copy")], Style(), "differ"),
        ([plain, variant("small.mp4", "", "-s 48x32")], Style(), "differ"),
        ([plain, variant("radio.m4a", "", "-vn -c copy")], Style(), "differ"),
        ([variant("old.mp4", "", "-c:v mpeg4")], Style(), "H.264"),
        ([variant("surround.mp4", "", "-c:v copy -ac 6")], Style(), "AAC"),
        ([variant("telephone.mp4", "", "-c:v copy -ar 8000")], Style(), "sample rate"),
    ]
    for path in tmp_path.iterdir():
        path.unlink()
    for clips, style, cause in cases:
        reason = why_reencoded(clips, style, {source: keyframe_times(probe(source))})
        assert cause in reason if cause else reason is None


@pytest.mark.parametrize(
    ("name", "encoding", "times"),
    [
        ("a.mp4", "-c copy", [0, 2, 4, 6, 8, 10]),
        ("fragmented.mp4", "-c copy -movflags frag_keyframe+delay_moov", [0, 2, 4, 6, 8, 10]),
        ("a.mkv", "-c copy", [0, 2, 4, 6, 8, 10]),
        ("no-index.mkv", "-c copy -live 1", [0, 2, 4, 6, 8, 10]),
        ("a.ts", "-c copy -output_ts_offset 5000", [0, 2, 4, 6, 8, 10]),
        ("open-gop.mp4", "-g 50 -x264-params open-gop=1:scenecut=0:b-adapt=0:bframes=3", [0]),
        ("old.avi", "-c:v mpeg4", []),
        ("radio.m4a", "-vn -c copy", []),
    ],
)
def test_keyframes_are_the_clean_starts(source, tmp_path, name, encoding, times):
    assert keyframe_times(probe(ffmpeg(tmp_path / name, "-i", source, encoding))) == pytest.approx(times, abs=0.03)


def test_keyframes_that_an_edit_list_hides_or_a_flat_battery_lost_are_left_out(source, tmp_path):
    path = ffmpeg(tmp_path / "a.mp4", "-ss 3 -display_rotation 90 -i", source, "-c copy -movflags +faststart")
    assert (keyframe_times(probe(path)), probe(path).picture.rotation) == ([1, 3, 5, 7], 90)
    path.write_bytes(path.read_bytes()[:-5000])
    assert keyframe_times(probe(path)) in ([1, 3], [1, 3, 5])


def test_a_title_card_comes_first_and_a_caption_stays_on_its_clip(source, tmp_path, render):
    large = ffmpeg(tmp_path / "large.mp4", "-t 4 -i", source, "-s 320x180")
    out, rendered = render([clip(large, 0, 1, caption=HOSTILE), clip(large, 1, 3)], title_card=HOSTILE)
    assert [each.start for each in rendered.clips] == [3, 4]
    assert [start for start, _ in chapters_in(out)] == [0, 3, 4]
    title, captioned, plain = (np.flatnonzero(each.max(axis=(1, 2)) > 128) for each in pictures(out)[[70, 99, 100]])
    assert 45 < title.min() < 90 < title.max() < 135 < captioned.min()
    assert not plain.size
    assert beep_times(out) == pytest.approx([5], abs=0.05)


def test_fades_are_at_a_clips_edges_and_not_at_a_join_within_it(tmp_path, render):
    white = probe(ffmpeg(tmp_path / "a.mp4", "-f lavfi -i color=white:96x64:d=2 -f lavfi -i sine=d=2 -pix_fmt yuv420p"))
    out, _ = render([PlannedClip((Piece(white, 0, 1.6), Piece(white, 0, 1.6)))], fades=True)
    brightness, level = pictures(out).mean(axis=(1, 2, 3)), np.abs(read_mono(out)[:51200]).reshape(80, -1).max(axis=1)
    for series in (brightness, level):
        assert max(series[0], series[-1]) < 0.25 * series.max()
        assert series[12:-12].min() > 0.8 * series.max()


def test_a_vertical_reel_keeps_the_side_in_focus(tmp_path, render):
    halves = "color=red:128x72:d=1,drawbox=x=64:c=blue:t=fill"
    path = ffmpeg(tmp_path / "a.mp4", f"-f lavfi -i {halves} -f lavfi -i sine=d=1 -pix_fmt yuv420p")
    out, _ = render([clip(path, 0, 1, focus=0), clip(path, 0, 1, focus=1)], vertical=True)
    assert pictures(out).shape == (50, 128, 72, 3)
    np.testing.assert_allclose(pictures(out)[[0, -1]].mean(axis=(1, 2)), [[255, 0, 0], [0, 0, 255]], atol=8)


def test_even_loudness_brings_quiet_and_loud_together_and_leaves_silence(tmp_path, render):
    noise = [f"-f lavfi -i anoisesrc=c=pink:d=3:seed=1:a={level}" for level in (0.05, 0.9, 0)]
    clips = [clip(ffmpeg(tmp_path / f"{number}.wav", each), 0, 3) for number, each in enumerate(noise)]
    out, rendered = render(clips, even_loudness=True)

    def lufs(start):
        command = [
            imageio_ffmpeg.get_ffmpeg_exe(),
            "-ss",
            start,
            "-t",
            "2.5",
            "-i",
            out,
            "-af",
            "ebur128",
            "-f",
            "null",
            "-",
        ]
        return float(re.findall(r"I: +(\S+) LUFS", subprocess.run(command, capture_output=True, text=True).stderr)[-1])

    assert [lufs(start) for start in ("0", "3", "6.2")] == pytest.approx([-16, -16, -70], abs=1)
    assert not rendered.has_picture


def test_even_loudness_does_not_delay_the_sound(source, render):
    assert_on_time(render([clip(source, 1, 3), clip(source, 5, 7)], even_loudness=True)[0], [1, 3])


@pytest.mark.parametrize("fades", [False, True], ids=["copied", "encoded"])
def test_progress_only_rises_and_stopping_leaves_nothing(source, tmp_path, render, fades):
    seen = []

    def stop_late(fraction):
        seen.append(fraction)
        if fraction > 0.6:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        render([clip(source, 0, 3)] * 4, stop_late, fades=fades)
    assert seen == sorted(seen)
    assert [path.name for path in tmp_path.rglob("*")] == ["scratch"]


@pytest.mark.parametrize(
    ("times", "fields", "cause"),
    [
        ([], {}, "no clips"),
        ([(3, 3)], {}, "end after it starts"),
        ([(-1, 3)], {}, "within its recording"),
        ([(0, float("nan"))], {}, "Clip 1"),
        ([(0, 1), (13, 15)], {}, "Clip 2 starts after its recording ends"),
        ([(0, 1)], {"focus": 2}, "focus"),
        ([(0, 1)], {"caption": "ゴール"}, "has no ゴ"),
    ],
)
def test_bad_clips_are_refused_with_the_cause(source, render, times, fields, cause):
    with pytest.raises(BadInputError, match=cause):
        render([clip(source, *each, **fields) for each in times])


def test_a_clip_may_lie_past_the_length_that_a_header_claims(source, render):
    assert_on_time(render([PlannedClip((Piece(replace(probe(source), duration=5), 8, 11),))])[0], [2])


@pytest.mark.parametrize("sound_only", [False, True])
def test_a_clip_shorter_than_a_frame_still_makes_a_file(source, render, sound_only):
    assert 0 < probe(render([clip(source, 2, 2.004)], sound_only=sound_only)[0]).duration < 0.05


def test_every_usable_real_container_gives_a_reel(samples, render):
    unusable = ("3gp_640x360.3gp", "auth.mov")
    clips = [clip(path, 0, 0.4) for path in sorted((samples / "containers").iterdir()) if path.name not in unusable]
    out, rendered = render(clips)
    assert probe(out).duration == pytest.approx(rendered.duration, abs=0.05)
    assert rendered.duration == pytest.approx(0.4 * len(clips), abs=0.05)
