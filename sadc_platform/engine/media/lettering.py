"""Draw a title or a caption once, as a picture for FFmpeg to lay over the frames. No user's text enters a filter."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from PIL import ImageFont

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.text import one_line

LONGEST_TEXT = 500

_SMALLEST_FONT_SIZE = 8
_NOT_A_CHARACTER = "\uffff"


def check_drawable(text: str) -> None:
    """Raise `BadInputError` unless the text can be a title card or a caption."""
    if len(text) > LONGEST_TEXT:
        raise BadInputError(f"A title or caption can have {LONGEST_TEXT} characters, and one has {len(text)}.")
    letters = dict.fromkeys("".join(_paragraphs(text)))
    if missing := [letter for letter in letters if _shape(letter) == _shape(_NOT_A_CHARACTER)]:
        raise BadInputError(
            f"The font for titles and captions has no {' '.join(missing[:8])}. "
            "It covers Latin, Greek, Cyrillic, Armenian, Georgian, Hebrew and Arabic letters."
        )


def draw_title(text: str, out: Path, *, width: int, height: int) -> None:
    """Write a PNG that fits well within a frame of this size."""
    _draw(text, out, font_size=min(width, height) // 11, room=(0.84 * width, 0.8 * height), shade=0)


def draw_caption(text: str, out: Path, *, width: int, height: int) -> None:
    """Write a PNG of white text on a dark plate, to cover at most a quarter of the frame's height."""
    _draw(text, out, font_size=min(width, height) // 20, room=(0.9 * width, height / 4), shade=170)


def _draw(text: str, out: Path, *, font_size: int, room: tuple[float, float], shade: int) -> None:
    # MoviePy takes half a second to import, which a reel with no text need not spend.
    from moviepy import TextClip

    font, lines = _fit(text, max(font_size, _SMALLEST_FONT_SIZE), *room)
    size = int(font.size)
    # MoviePy's own wrapping breaks later lines in the wrong places, and its own measure cuts off descenders.
    clip = TextClip(
        font=_font_file(),
        text="\n".join(lines),
        font_size=size,
        size=(int(max(map(font.getlength, lines))) + 1, _height(font, len(lines))),
        margin=(size // 2, size // 4),
        color="white",
        bg_color=(0, 0, 0, shade),
        text_align="center",
        vertical_align="top",
        interline=size // 4,
    )
    clip.save_frame(out)


def _fit(text: str, wanted_size: int, width: float, height: float) -> tuple[ImageFont.FreeTypeFont, list[str]]:
    """Shrink the text until it fits, but only while it stays legible. What is still too long ends in an ellipsis."""
    for share in (1, 0.85, 0.72, 0.6):
        font = _font(max(round(wanted_size * share), _SMALLEST_FONT_SIZE))
        lines = [line for paragraph in _paragraphs(text) for line in _wrap(paragraph, font, width - font.size)]
        fitting = max(sum(_height(font, count + 1) + font.size / 2 <= height for count in range(len(lines))), 1)
        if fitting == len(lines):
            return font, lines
    last = lines[fitting - 1]
    while last and font.getlength(f"{last}…") > width - font.size:
        last = last[:-1]
    return font, [*lines[: fitting - 1], f"{last.rstrip()}…"]


def _wrap(paragraph: str, font: ImageFont.FreeTypeFont, width: float) -> Iterator[str]:
    line = ""
    for letter in paragraph:
        line += letter
        if len(line) > 1 and letter != " " and font.getlength(line) > width:
            full, space, rest = line.rpartition(" ")
            yield full if space else line[:-1]
            line = rest if space else letter
    yield line


def _height(font: ImageFont.FreeTypeFont, lines: int) -> int:
    # Pillow spaces lines by the depth of a capital A below the top of its line.
    return int((lines - 1) * (font.getbbox("A")[3] + font.size // 4)) + sum(font.getmetrics())


def _paragraphs(text: str) -> list[str]:
    return [line for typed in unicodedata.normalize("NFC", text).splitlines() if (line := one_line(typed))]


@cache
def _shape(letter: str) -> bytes:
    return bytes(_font(24).getmask(letter))


def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_font_file(), size)


@cache
def _font_file() -> str:
    """Matplotlib brings DejaVu, so that a reel looks the same whatever fonts a machine has."""
    return str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans-Bold.ttf"))
