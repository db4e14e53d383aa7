"""Final Cut Pro XML, version 1.8: one sequence, with an asset for each source."""

from fractions import Fraction
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sadc_platform.engine.formats.text import encode, one_line
from sadc_platform.engine.timelines.cut_list import CutList, Source
from sadc_platform.engine.timelines.frames import cut_frames, editing_rate, sequence_rate, source_frames

_USUAL_SIZE = (1920, 1080)
_SEQUENCE_FORMAT = "r1"


def write(cut_list: CutList) -> bytes:
    rate, root = sequence_rate(cut_list), Element("fcpxml", version="1.8")
    assets = {source: f"r{number + 1}" for source, number in cut_list.sources.items()}
    resources = SubElement(root, "resources")
    _add_format(resources, _SEQUENCE_FORMAT, rate, max(assets, key=lambda source: source.width * source.height))
    for source, asset in assets.items():
        length = max(len(source_frames(cut, rate)) for _, cut in cut_list.cuts if cut.source == source)
        _add_asset(resources, asset, source, _seconds(length, rate))

    project = SubElement(root, "project", name=one_line(cut_list.title) or "Reel")
    sequence, offset = SubElement(project, "sequence", format=_SEQUENCE_FORMAT), 0
    spine = SubElement(sequence, "spine")
    for clip, cut in cut_list.cuts:
        frames = cut_frames(cut, rate)
        edges = {"offset": offset, "start": frames.start, "duration": len(frames)}
        times = {name: _seconds(count, rate) for name, count in edges.items()}
        # An `asset-clip` brings its sound with it.
        element = SubElement(spine, "asset-clip", times, name=clip.name, ref=assets[cut.source])
        if caption := one_line(clip.caption):
            SubElement(element, "note").text = caption
        offset += len(frames)
    sequence.set("duration", _seconds(offset, rate))
    indent(root)
    return encode(f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n{tostring(root, encoding="unicode")}\n')


def _seconds(frames: int, rate: Fraction) -> str:
    return f"{frames / rate}s"


def _add_format(resources: Element, key: str, rate: Fraction, source: Source) -> None:
    width, height = (source.width, source.height) if source.width and source.height else _USUAL_SIZE
    SubElement(resources, "format", id=key, frameDuration=_seconds(1, rate), width=str(width), height=str(height))


def _add_asset(resources: Element, key: str, source: Source, duration: str) -> None:
    picture = {"hasVideo": "0"}
    if source.frame_rate:
        picture = {"hasVideo": "1", "format": f"{key}-format"}
        _add_format(resources, picture["format"], editing_rate(source.frame_rate), source)
    names = {"id": key, "name": one_line(source.file_name), "src": quote(encode(source.file_name))}
    SubElement(resources, "asset", names | picture, start="0s", duration=duration, hasAudio="1")
