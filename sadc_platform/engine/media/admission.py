"""Decide quickly whether a file can be used, before anything is stored or queued."""

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.container import open_recording, read_packets, why_unreadable
from sadc_platform.engine.media.decode import SAMPLE_RATE, decode_sound
from sadc_platform.engine.media.probe import Recording, probe
from sadc_platform.engine.media.source import Source
from sadc_platform.engine.timeline import format_time

SHORTEST_SECONDS = 0.25


class TooLongError(BadInputError):
    @classmethod
    def over(cls, max_seconds: float) -> "TooLongError":
        return cls(f"The match is longer than the limit of {format_time(max_seconds)} (SADC_MAX_MATCH_HOURS).")


def admit(path: Source, *, max_seconds: float) -> Recording:
    """Return the recording, or raise `BadInputError` with the reason it cannot be used."""
    recording = probe(path)
    if recording.duration > max_seconds and (not recording.length_is_a_guess or _holds_more(recording, max_seconds)):
        raise TooLongError.over(max_seconds)
    seconds = 0.0
    for block in decode_sound(recording):
        seconds += block.samples.shape[1] / SAMPLE_RATE
        if seconds >= SHORTEST_SECONDS:
            return recording
    if not seconds and not recording.duration:
        raise BadInputError(why_unreadable(path))
    raise BadInputError(
        f"The recording is too short: {seconds:.2f} s of its sound can be decoded, and {SHORTEST_SECONDS} s is needed."
    )


def _holds_more(recording: Recording, seconds: float) -> bool:
    with open_recording(recording.path) as container:
        stream = container.streams.audio[recording.sound.track]
        ticks_left = seconds / float(stream.time_base or 1)
        for packet in read_packets(container, stream):
            ticks_left -= packet.duration or 0
            if ticks_left < 0:
                return True
    return False
