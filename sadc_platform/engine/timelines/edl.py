"""A CMX 3600 edit decision list. It has one rate, so cuts from other rates go to its nearest frame."""

import re

from opentimelineio.schema import Track
from otio_cmx3600_adapter import cmx_3600

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.text import encode, one_line
from sadc_platform.engine.timelines.cut_list import CutList
from sadc_platform.engine.timelines.frames import sequence_rate, to_clip, to_timeline

MOST_EVENTS = 999

_PICTURE_ONLY_EVENT = re.compile(r"^(\d{3}  \w+ +)V    ", re.MULTILINE)


def write(cut_list: CutList) -> bytes:
    if len(cut_list.cuts) > MOST_EVENTS:
        raise BadInputError(f"An EDL holds {MOST_EVENTS} cuts, and this reel has {len(cut_list.cuts)}.")
    rate, track = sequence_rate(cut_list), Track()
    sources = list(dict.fromkeys(cut.source for _, cut in cut_list.cuts))
    for clip, cut in cut_list.cuts:
        # Editors find the file by the clip's name. A reel's name has room for only eight letters.
        file_name = one_line(cut.source.file_name)
        item = to_clip(cut, rate, name=file_name, url=file_name)
        comments = [f"COMMENT: {text}" for text in (clip.name, one_line(clip.caption)) if text]
        item.metadata["cmx_3600"] = {"reel": f"SADC{sources.index(cut.source) + 1:04}", "comments": comments}
        track.append(item)
    events = cmx_3600.write_to_string(to_timeline("", rate, track), rate=float(rate))
    # The adapter writes no sound channels, and does not say how its timecode counts.
    channels = iter("AA/V " if cut.source.frame_rate else "AA   " for _, cut in cut_list.cuts)
    events = _PICTURE_ONLY_EVENT.sub(lambda event: event[1] + next(channels), events)
    counting = "DROP FRAME" if ";" in events.partition("\n")[0] else "NON-DROP FRAME"
    return encode(f"TITLE: {one_line(cut_list.title) or 'Reel'}\nFCM: {counting}\n\n{events}")
