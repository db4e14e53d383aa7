"""The timeline formats by name. Listing them loads none of their code."""

from dataclasses import dataclass
from importlib import import_module

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.text import quote
from sadc_platform.engine.timelines.cut_list import CutList


@dataclass(frozen=True)
class TimelineFormat:
    key: str
    title: str
    suffix: str
    media_type: str


TIMELINE_FORMATS = {
    each.key: each
    for each in (
        TimelineFormat("edl", "CMX 3600 EDL", ".edl", "text/plain"),
        TimelineFormat("fcpxml", "Final Cut Pro XML", ".fcpxml", "application/xml"),
        TimelineFormat("otio", "OpenTimelineIO", ".otio", "application/json"),
        TimelineFormat("sportscode", "Sportscode XML", ".xml", "application/xml"),
        TimelineFormat("webvtt", "WebVTT", ".vtt", "text/vtt"),
        TimelineFormat("youtube", "YouTube chapters", ".txt", "text/plain"),
        TimelineFormat("csv", "CSV", ".csv", "text/csv"),
    )
}


def write_timeline(key: str, cut_list: CutList) -> bytes:
    """Return the file, in UTF-8, or raise `BadInputError` if this format cannot hold the reel."""
    if key not in TIMELINE_FORMATS:
        raise BadInputError(f"No timeline format is named {quote(key)}. Choose from {', '.join(TIMELINE_FORMATS)}.")
    content: bytes = import_module(f"{__package__}.{key}").write(cut_list)
    return content
