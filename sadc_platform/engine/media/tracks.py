"""A recording's audio tracks, for someone to choose from."""

from dataclasses import dataclass

import av

from sadc_platform.engine.media.container import open_recording
from sadc_platform.engine.media.source import Source


@dataclass(frozen=True)
class Track:
    """`number` counts from 0 and is what `probe` takes. Text that the file does not give is empty."""

    number: int
    codec: str
    channels: int
    language: str
    title: str
    is_decodable: bool


def list_tracks(path: Source) -> list[Track]:
    with open_recording(path) as container:
        return [_describe(number, stream) for number, stream in enumerate(container.streams.audio)]


def _describe(number: int, stream: av.AudioStream) -> Track:
    language = (stream.language or "").replace("und", "")
    # MP4 and Matroska keep a track's name under different keys.
    title = stream.metadata.get("title") or stream.metadata.get("name", "")
    if not stream.codec_context:
        return Track(number, "", 0, language, title, is_decodable=False)
    return Track(number, stream.codec.canonical_name, stream.channels, language, title, is_decodable=True)
