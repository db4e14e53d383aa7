"""Guess the order in which a match's files were recorded."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime

# GOPR0042, then GP010042; or GH010042, GH020042. The chapter comes before the number of the recording.
_GOPRO = re.compile(r"g(?:opr|[phxls](\d\d))(\d{4})(?!\d)")

_ORDINALS = (
    "first|1st|one|erste|primer[ao]?|premiere|prim[oa]|primeir[ao]|eerste",
    "second|2nd|two|zweite|segund[ao]|deuxieme|second[eoa]|tweede",
    "third|3rd|three|dritte",
    "fourth|4th|four|vierte",
)
# Tells "2nd half 1" from "won 3-2 half 1".
_ORDINAL_MARK = "th"
_HALF = "half|halbzeit|hz|tiempo|tempo|mi temps|helft|period|quarter"
_NUMBERED_HALF = (
    re.compile(rf"\b([1-4]) {_ORDINAL_MARK} (?:{_HALF})\b"),
    re.compile(rf"\b(?:{_HALF}|h) ([1-4])\b"),
    re.compile(rf"\b([1-4]) (?:{_HALF})\b"),
    re.compile(r"\b([12]) h\b"),
)
# Words that place a file before or after the halves.
_STAGES = (
    (3, re.compile(r"\b(?:penalties|pens|shoot ?out)\b")),
    (2, re.compile(r"\b(?:extra ?time|overtime|et [12])\b")),
    (0, re.compile(r"\b(?:warm ?up|pre ?match)\b")),
)
_PLAY = 1
# As on a disk.
_LONGEST_NAME = 255


def guess_order(names: Sequence[str], created: Sequence[datetime | None] = ()) -> list[int]:
    """Return the positions in `names` from the first part to the last.

    What a person wrote ("2nd half") counts most. Creation times come next, if every file has one and no camera's
    numbering covers them all: an editor stamps the time of export, and a camera's clock can be reset by a new battery.
    """
    words = [_words(name) for name in names]
    stages = [next((stage for stage, pattern in _STAGES if pattern.search(each)), _PLAY) for each in words]
    halves = [_half(each) for each in words]
    if not all(half for half, stage in zip(halves, stages, strict=True) if stage == _PLAY):
        halves = [half if stage != _PLAY else 0 for half, stage in zip(halves, stages, strict=True)]
    times = [time.timestamp() for time in created if time]
    if len(times) != len(names) or _are_numbered_in_a_row(words):
        times = [0.0] * len(names)
    return sorted(range(len(names)), key=lambda at: (stages[at], halves[at], times[at], _natural(words[at])))


def _words(name: str) -> str:
    """Reduce a name to lower-case words and numbers, with no suffix or accents."""
    stem = re.sub(r"\.\w{2,4}$", "", name[-_LONGEST_NAME:])
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stem).casefold()
    text = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    text = _GOPRO.sub(lambda found: f"gopro {found[2]} {found[1] or 0}", text)
    for number, spellings in enumerate(_ORDINALS, 1):
        text = re.sub(rf"(?<![a-z\d])(?:{spellings})(?=half|[^a-z]|$)", f" {number} {_ORDINAL_MARK} ", text)
    return " ".join(re.findall(r"\d+|[^\W\d_]+", text))


def _half(words: str) -> int:
    return next((int(found[1]) for pattern in _NUMBERED_HALF if (found := pattern.search(words))), 0)


def _are_numbered_in_a_row(names: Sequence[str]) -> bool:
    """Say whether the names differ only in numbers, as a camera's do, and no counter has wrapped round among them."""
    has_wrapped = all(any(re.search(pattern, name) for name in names) for pattern in (r"\b9?99\d\d\b", r"\b0?00\d\d\b"))
    return len({re.sub(r"\d+", "0", name) for name in names}) == 1 and not has_wrapped


def _natural(words: str) -> list[tuple[str, int]]:
    return [("", int(word)) if word.isdecimal() else (word, 0) for word in words.split()]
