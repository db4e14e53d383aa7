"""Copies for browsers, made only where a browser could not play and seek the original."""

from pathlib import Path

from sadc_platform.engine.media.ffmpeg import AAC, DEINTERLACE, H264, MP4, STEADY_STEREO
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.media.repack import repack
from sadc_platform.engine.progress import Progress

# What every current browser plays and seeks exactly: container -> (media type, sound codecs).
_PLAYABLE = {
    "mov": ("video/mp4", ("aac", "mp3")),
    "wav": ("audio/wav", ("pcm_s16le", "pcm_s24le", "pcm_u8")),
    "flac": ("audio/flac", ("flac",)),
}


def playable_type(recording: Recording) -> str | None:
    """Return the media type to serve the original as, or None if it needs a playback copy. No file is read."""
    media_type, codecs = _PLAYABLE.get(recording.container, (None, ()))
    is_playable = (
        recording.sound.codec in codecs
        # Some browsers play the first track and some the default one, and all close up gaps.
        and recording.sound.track == 0
        and recording.sound.is_default
        and not recording.sound.has_gaps
        and abs(recording.origin) < 0.05
        and (recording.picture is None or recording.picture.suits_browsers)
    )
    return media_type if is_playable else None


def make_playback_copy(recording: Recording, out: Path, *, seconds: float, progress: Progress) -> None:
    """Write an MP4 on the recording's own clock, converting only the streams that need it."""
    picture = ["-c:v", "copy"]
    if recording.picture and not recording.picture.suits_browsers:
        fit = "scale='min(iw,1280)':'min(ih,1280)':force_original_aspect_ratio=decrease:force_divisible_by=2"
        picture = ["-vf", f"{DEINTERLACE},{fit}", *H264, "-force_key_frames", "expr:gte(t,n_forced*2)"]
    sound = ["-c:a", "copy"] if recording.sound.codec in ("aac", "mp3") else ["-af", STEADY_STEREO, *AAC]
    repack(recording, out, output=[*picture, *MP4], sound=sound, mended_sound=AAC, seconds=seconds, progress=progress)
