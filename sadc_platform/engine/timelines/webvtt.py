"""WebVTT for the rendered reel, to serve as subtitles or as chapters: a cue for each clip."""

from html import escape

from sadc_platform.engine.formats.text import encode, one_line
from sadc_platform.engine.timelines.cut_list import CutList


def write(cut_list: CutList) -> bytes:
    blocks = ["WEBVTT"]
    for number, (clip, (start, end)) in enumerate(cut_list.placed, 1):
        # An empty line would end the cue.
        text = "\n".join(filter(None, map(one_line, clip.caption.splitlines()))) or clip.name
        blocks.append(f"{number}\n{_timestamp(start)} --> {_timestamp(end)}\n{escape(text, quote=False)}")
    return encode("\n\n".join(blocks) + "\n")


def _timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
