"""Copies for browsers, made only where a browser could not play and seek the original."""

from pathlib import Path

from av.stream import Disposition

from sadc_platform.engine.media.container import open_recording, tick_seconds
from sadc_platform.engine.media.decode import CLOCK_TOLERANCE_SECONDS
from sadc_platform.engine.media.ffmpeg import AAC, DEINTERLACE, H264, MP4, STEADY_STEREO
from sadc_platform.engine.media.framing import sound_packet_seconds
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.media.repack import repack
from sadc_platform.engine.progress import Progress

# What every current browser plays and seeks exactly: container -> (media type, sound codecs).
_PLAYABLE = {
    "mov": ("video/mp4", ("aac", "mp3")),
    "wav": ("audio/wav", ("pcm_s16le", "pcm_s24le", "pcm_u8")),
    "flac": ("audio/flac", ("flac",)),
}

# A gap shifts every packet after it, so a sample of the packets shows it.
_PACKETS_LOOKED_AT = 2000


def playable_type(recording: Recording) -> str | None:
    """Return the media type to serve the original as, or None if it needs a playback copy."""
    media_type, codecs = _PLAYABLE.get(recording.container, (None, ()))
    is_playable = (
        recording.sound.codec in codecs
        and recording.sound.track == 0
        and abs(recording.origin) < 0.05
        and (recording.picture is None or recording.picture.is_plain_h264)
        and (recording.container != "mov" or _plays_its_sound_on_time(recording))
    )
    return media_type if is_playable else None


def make_playback_copy(recording: Recording, out: Path, *, seconds: float, progress: Progress) -> None:
    """Write an MP4 on the recording's own clock, converting only the streams that need it."""
    picture = ["-c:v", "copy"]
    if recording.picture and not recording.picture.is_plain_h264:
        fit = "scale='min(iw,1280)':'min(ih,1280)':force_original_aspect_ratio=decrease:force_divisible_by=2"
        picture = ["-vf", f"{DEINTERLACE},{fit}", *H264, "-force_key_frames", "expr:gte(t,n_forced*2)"]
    sound = ["-c:a", "copy"] if recording.sound.codec in ("aac", "mp3") else ["-af", STEADY_STEREO, *AAC]
    repack(recording, out, output=[*picture, *MP4], sound=sound, mended_sound=AAC, seconds=seconds, progress=progress)


def _plays_its_sound_on_time(recording: Recording) -> bool:
    """Browsers play an MP4's packets back to back whatever their timestamps say, and may prefer its default track."""
    with open_recording(recording.path) as container:
        stream, *others = container.streams.audio
        if Disposition.default not in stream.disposition and any(Disposition.default in o.disposition for o in others):
            return False
        entries, tick = stream.index_entries, tick_seconds(stream)
        opening = [entry.timestamp * tick for entry in entries[:100]]
        step = sound_packet_seconds(opening, recording.sound.sample_rate)
        numbers = [*range(0, len(entries), len(entries) // _PACKETS_LOOKED_AT + 1), *range(len(entries))[-1:]]
        drifts = [entries[number].timestamp * tick - number * step for number in numbers]
    return all(abs(drift - drifts[0]) <= CLOCK_TOLERANCE_SECONDS for drift in drifts)
