"""Make small recordings, and measure them."""

import subprocess
import wave

import av
import imageio_ffmpeg
import numpy as np

from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.features.extract import extract_features
from sadc_platform.engine.media.admission import admit

RATE = 16_000
LIMIT_SECONDS = 6 * 3600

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
    "gap-in-sound.mp4": "-c:v copy -c:a aac -af aselect='not(between(t,3,5))'",
    "surround.mp4": "-c:v copy -c:a ac3 -ac 6",
    "hevc.mov": "-c:v libx265 -x265-params log-level=none -c:a copy",
    "open-gop.mp4": f"{H264} -x264-params open-gop=1:scenecut=0 -c:a copy",
    "variable-rate.mp4": f"{H264} -vf select='lt(mod(t+2,4),0.4)+not(mod(n,3))' -fps_mode vfr -c:a copy",
    "old.avi": "-c:v mpeg4 -c:a pcm_s16le",
    "camcorder.m2ts": "-c:v copy -c:a pcm_bluray",
    "browser.webm": "-c:v libvpx-vp9 -deadline realtime -c:a libopus",
}


def ffmpeg(out, *arguments):
    """Run FFmpeg. Strings are split at spaces; paths are passed whole."""
    words = [word for each in arguments for word in (each.split() if isinstance(each, str) else [f"file:{each}"])]
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *words, f"file:{out}"], check=True)
    return out


def write_wav(path, samples):
    """Write (samples,) or (channels, samples) as 32-bit PCM."""
    channels = np.atleast_2d(samples)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 4, RATE, 0, "NONE", ""))
        file.writeframes((channels.T.clip(-1, 0.9999) * 2**31).astype("<i4").tobytes())
    return path


def read_mono(path):
    with av.open(str(path)) as container:
        resampler = av.AudioResampler("flt", "mono", RATE)
        frames = [new for frame in [*container.decode(audio=0), None] for new in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def packets_in(path, kind=None):
    with av.open(str(path)) as container:
        kinds = [kind] if kind else ["video", "audio"]
        return {bytes(packet) for packet in container.demux() if packet.size and packet.stream.type in kinds}


def features_in(path):
    return extract_features(admit(path, max_seconds=LIMIT_SECONDS), max_seconds=LIMIT_SECONDS)


def detect_in(path):
    return excitement.detect(features_in(path))


def listed_times(detection):
    return sorted(moment.time for moment in detection.moments if moment.score >= 0.5)


def flash_and_beep(out, seconds, encoding="", rate=25):
    """A black, silent video that turns white and beeps for the first fifth of every fourth second from 2 s."""
    now = "lt(mod(t+2,4),0.2)"
    picture = f"color=black:96x64:r={rate}:d={seconds},drawbox=c=white:t=fill:enable='{now}'"
    sound = f"aevalsrc='0.5*sin(2*PI*1000*t)*{now}':s=48000:d={seconds}"
    return ffmpeg(
        out, f"-f lavfi -i {picture} -f lavfi -i {sound} -c:v libx264 -g 50 -pix_fmt yuv420p -c:a aac", encoding
    )


def with_a_later_track(out, source, encoding=""):
    """Add a second audio track that beeps 1 s after the first."""
    # FFmpeg 9 sometimes hangs if it delays one of two copies of a stream in the same run.
    later = ffmpeg(out.with_name("later.m4a"), "-i", source, "-vn -af adelay=1000")
    return ffmpeg(out, "-i", source, "-i", later, "-map 0 -map 1 -c copy", encoding)


def _onsets(times, is_on):
    times = np.asarray(times)[np.asarray(is_on)]
    return times[np.diff(times, prepend=-9) > 0.5].tolist()


def flash_times(path):
    with av.open(str(path)) as container:
        frames = [(frame.time, frame.to_ndarray(format="gray").max() > 128) for frame in container.decode(video=0)]
    return _onsets(*zip(*frames, strict=True))


def beep_times(path):
    """As a player hears them: by counting samples from the first."""
    sound = read_mono(path)
    with av.open(str(path)) as container:
        start = next(container.decode(audio=0)).time
    return _onsets(start + np.arange(len(sound)) / RATE, np.abs(sound) > 0.15)
