"""Sportscode XML, which describes one video: the match if all clips are from one, and otherwise the rendered reel."""

from sadc_platform.engine.formats import sportscode
from sadc_platform.engine.formats.labels import EVENT, Label
from sadc_platform.engine.timelines.cut_list import CutList


def write(cut_list: CutList) -> bytes:
    is_one_match = len({clip.match for clip in cut_list.clips}) == 1
    labels = []
    for clip, in_reel in cut_list.placed:
        start, end = (clip.match_time, clip.match_time + clip.seconds) if is_one_match else in_reel
        tags = tuple(f"{group}: {text}" for group, text in (("Match", clip.match), ("Minute", clip.clock)) if text)
        labels.append(Label(clip.label or EVENT, round(start, 3), round(end, 3), tags=tags, note=clip.caption))
    return sportscode.write(labels)
