"""Final Cut Pro XML.

OpenTimelineIO's adapter lays out the sequence. It fails on a name with an apostrophe, knows no exact NTSC rate and
leaves out the sound, so it is given stand-in names, and its document is then completed.
"""

from fractions import Fraction
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from defusedxml.ElementTree import fromstring
from opentimelineio.schema import Track
from otio_fcpx_xml_adapter import fcpx_xml

from sadc_platform.engine.formats.text import encode, one_line
from sadc_platform.engine.timelines.cut_list import CutList, ListedClip, Source
from sadc_platform.engine.timelines.frames import editing_rate, sequence_rate, to_clip, to_timeline

_USUAL_SIZE = (1920, 1080)


def write(cut_list: CutList) -> bytes:
    rate, track = sequence_rate(cut_list), Track()
    sources = list(dict.fromkeys(cut.source for _, cut in cut_list.cuts))
    for _, cut in cut_list.cuts:
        track.append(to_clip(cut, rate, name="clip", url=f"source:{sources.index(cut.source)}"))
    root: Element = fromstring(fcpx_xml.write_to_string(to_timeline("reel", rate, track)))
    resources, project = next(root.iter("resources")), next(root.iter("project"))
    root[:], project.attrib = [resources, project], {"name": one_line(cut_list.title) or "Reel"}
    largest = max(sources, key=lambda source: source.width * source.height)
    _describe_format(next(resources.iter("format")), rate, largest)
    for asset, source in zip(resources.findall("asset"), sources, strict=True):
        _describe_asset(resources, asset, source)
    for element, (clip, _) in zip(project.findall(".//clip"), cut_list.cuts, strict=True):
        _describe_clip(element, clip)
    indent(root)
    return encode(f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n{tostring(root, encoding="unicode")}\n')


def _describe_format(element: Element, rate: Fraction, source: Source) -> None:
    width, height = (source.width, source.height) if source.width and source.height else _USUAL_SIZE
    element.attrib.pop("name", None)
    element.attrib.update(frameDuration=f"{rate.denominator}/{rate.numerator}s", width=str(width), height=str(height))


def _describe_asset(resources: Element, asset: Element, source: Source) -> None:
    asset.attrib.update(name=one_line(source.file_name), src=quote(encode(source.file_name)), hasAudio="1")
    if source.frame_rate:
        asset.set("format", f"{asset.get('id')}-format")
        resources.insert(1, own_format := Element("format", id=asset.attrib["format"]))
        _describe_format(own_format, editing_rate(source.frame_rate), source)
    else:
        asset.set("hasVideo", "0")
        del asset.attrib["format"]


def _describe_clip(element: Element, clip: ListedClip) -> None:
    """An `asset-clip` brings its sound with it, where the adapter's `clip` holds only a `video`."""
    element.tag = "asset-clip"
    element.attrib.update(name=clip.name, ref=element[0].attrib["ref"])
    del element[:]
    if caption := one_line(clip.caption):
        SubElement(element, "note").text = caption
