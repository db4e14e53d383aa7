"""Chapter lines for the description of the rendered reel on YouTube."""

import re

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.text import encode
from sadc_platform.engine.timeline import format_time
from sadc_platform.engine.timelines.cut_list import CutList

FEWEST_CHAPTERS = 3
SHORTEST_CHAPTER_SECONDS = 10
_LONGEST_TITLE = 100

# YouTube refuses a description with angle brackets, and would take a time in a title for another chapter's.
_LOOKALIKES = str.maketrans("<>", "\u2039\u203a")
_COLON_IN_A_TIME = re.compile(r"(?<=\d):(?=\d\d)")


def write(cut_list: CutList) -> bytes:
    """A chapter that would be too short takes in the clips after it, and a short last one joins the one before."""
    chapters: list[tuple[int, list[str]]] = [(0, [])]
    reel_end = cut_list.placed[-1][1][1]
    for clip, (start, _) in cut_list.placed:
        second = int(round(start, 3))
        if min(second - chapters[-1][0], round(reel_end, 3) - second) >= SHORTEST_CHAPTER_SECONDS:
            chapters.append((second, []))
        chapters[-1][1].append(clip.heading)
    if len(chapters) < FEWEST_CHAPTERS:
        raise BadInputError(
            f"YouTube needs {FEWEST_CHAPTERS} chapters of {SHORTEST_CHAPTER_SECONDS} seconds or more, and this reel "
            f"makes only {len(chapters)}. Add clips or lengthen them."
        )
    return encode("".join(f"{format_time(second)} {_title(headings)}\n" for second, headings in chapters))


def _title(headings: list[str]) -> str:
    title = _COLON_IN_A_TIME.sub("\u2236", " / ".join(dict.fromkeys(headings)).translate(_LOOKALIKES)) or "Opening"
    return title if len(title) <= _LONGEST_TITLE else f"{title[: _LONGEST_TITLE - 1]}…"
