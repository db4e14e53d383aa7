"""What a reel is to show, and where each piece of it falls."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise

from sadc_platform.engine.clips import Clip, split_at_joins
from sadc_platform.engine.formats.text import encode, one_line
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.timeline import Timeline

REEL_COMMENT = "Highlights chosen by SADC"
TITLE_CARD_SECONDS = 3

# The chapter list that most players read has room for this much of a title.
_LONGEST_CHAPTER_BYTES = 255


@dataclass(frozen=True)
class Piece:
    """A stretch of one recording, in seconds into it."""

    recording: Recording
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class PlannedClip:
    """It has several pieces where it crosses a join between parts."""

    pieces: tuple[Piece, ...]
    chapter: str = ""
    caption: str = ""
    # What a vertical reel keeps of a wider picture, from 0 for its left edge to 1 for its right.
    focus: float = 0.5


@dataclass(frozen=True)
class Style:
    title_card: str = ""
    fades: bool = False
    even_loudness: bool = False
    vertical: bool = False
    sound_only: bool = False


@dataclass(frozen=True)
class Rendered:
    """`clips` says where each clip lies in the output, after any title card."""

    clips: tuple[Clip, ...]
    has_picture: bool
    why_reencoded: str | None

    @property
    def is_lossless(self) -> bool:
        return self.why_reencoded is None

    @property
    def duration(self) -> float:
        return self.clips[-1].end


@dataclass(frozen=True)
class Chapter:
    title: str
    start_ms: int
    end_ms: int


@dataclass(frozen=True)
class Layout:
    """The length in the reel of each clip's pieces, and of the title card."""

    lengths: tuple[tuple[Fraction, ...], ...]
    title_card: Fraction

    @property
    def places(self) -> tuple[Clip, ...]:
        edges = accumulate(map(sum, self.lengths), initial=self.title_card)
        return tuple(Clip(float(start), float(end)) for start, end in pairwise(edges))


def pieces_of(clip: Clip, parts: Sequence[Recording], timeline: Timeline) -> tuple[Piece, ...]:
    """Turn a clip in match time into pieces of the match's parts."""
    return tuple(Piece(parts[part], piece.start, piece.end) for part, piece in split_at_joins(clip, timeline))


def all_pieces(clips: Sequence[PlannedClip]) -> list[Piece]:
    return [piece for clip in clips for piece in clip.pieces]


def has_picture(clips: Sequence[PlannedClip]) -> bool:
    return any(piece.recording.picture for piece in all_pieces(clips))


def lay_out(clips: Sequence[PlannedClip], frame_rate: Fraction | None, *, title_card: bool = False) -> Layout:
    """Give each piece whole frames. It is the running total that is rounded, so that errors never add up."""
    rate = frame_rate or Fraction(1000)
    totals = list(accumulate(piece.seconds * rate for piece in all_pieces(clips)))
    # The last edge is rounded down, so that a reel never outlasts what was asked for.
    edges = [*map(round, totals[:-1]), math.floor(totals[-1] + 0.05)]
    rising = accumulate(edges, lambda before, edge: max(edge, before + 1), initial=0)
    lengths = ((end - start) / rate for start, end in pairwise(rising))
    return Layout(
        lengths=tuple(tuple(next(lengths) for _ in clip.pieces) for clip in clips),
        title_card=round(TITLE_CARD_SECONDS * rate) / rate if title_card else Fraction(0),
    )


def chapters(clips: Sequence[PlannedClip], layout: Layout, *, title_card: str = "") -> list[Chapter]:
    titled = [
        (clip.chapter.strip() or clip.caption.strip() or f"Clip {number}", place)
        for number, (clip, place) in enumerate(zip(clips, layout.places, strict=True), 1)
    ]
    if layout.title_card:
        titled.insert(0, (title_card, Clip(0, float(layout.title_card))))
    return [Chapter(_fitted(title), round(place.start * 1000), round(place.end * 1000)) for title, place in titled]


def _fitted(title: str) -> str:
    return encode(one_line(title))[:_LONGEST_CHAPTER_BYTES].decode(errors="ignore")
