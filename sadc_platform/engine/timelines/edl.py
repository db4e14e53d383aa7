"""A CMX 3600 edit decision list. It has one rate, so cuts from other rates go to its nearest frame."""

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.text import encode, one_line
from sadc_platform.engine.timelines.cut_list import CutList
from sadc_platform.engine.timelines.frames import cut_frames, is_drop_frame, sequence_rate, timecode

MOST_EVENTS = 999


def write(cut_list: CutList) -> bytes:
    if len(cut_list.cuts) > MOST_EVENTS:
        raise BadInputError(f"An EDL holds {MOST_EVENTS} cuts, and this reel has {len(cut_list.cuts)}.")
    rate, sources, recorded = sequence_rate(cut_list), cut_list.sources, 0
    counting = "DROP FRAME" if is_drop_frame(rate) else "NON-DROP FRAME"
    lines = [f"TITLE: {one_line(cut_list.title) or 'Reel'}", f"FCM: {counting}", ""]
    for number, (clip, cut) in enumerate(cut_list.cuts, 1):
        frames, channels = cut_frames(cut, rate), "AA/V" if cut.source.frame_rate else "AA"
        edges = (frames.start, frames.stop, recorded, recorded := recorded + len(frames))
        times = " ".join(timecode(frame, rate) for frame in edges)
        lines.append(f"{number:03}  SADC{sources[cut.source]:04} {channels:5} C        {times}")
        # Editors find the file by the clip's name. A reel's name has room for only eight letters.
        if file_name := one_line(cut.source.file_name):
            lines += [f"* FROM CLIP NAME:  {file_name}", f"* FROM CLIP: {file_name}"]
        lines += [f"* COMMENT: {text}" for text in (clip.name, one_line(clip.caption)) if text]
    return encode("\n".join(lines) + "\n")
