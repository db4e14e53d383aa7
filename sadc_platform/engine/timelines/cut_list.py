"""A reel as other tools are told of it. Nothing here reads a file."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise

from sadc_platform.engine.clips import check_clips
from sadc_platform.engine.formats.text import one_line
from sadc_platform.engine.spans import Span


@dataclass(frozen=True)
class Source:
    """A recording under the name that its owner knows. It has no frame rate or size if it is only sound."""

    file_name: str
    frame_rate: Fraction | None
    duration: float
    width: int = 0
    height: int = 0


@dataclass(frozen=True)
class Cut:
    """Seconds from the source's first frame, whatever timecode the camera gave that frame."""

    source: Source
    start: float
    end: float


@dataclass(frozen=True)
class ListedClip:
    """It has several cuts where it crosses a join. `match_time` is its start, and `clock` a text such as 67'."""

    cuts: tuple[Cut, ...]
    match_time: float
    label: str
    caption: str = ""
    clock: str = ""
    match: str = ""

    @property
    def seconds(self) -> float:
        return sum(cut.end - cut.start for cut in self.cuts)

    @property
    def name(self) -> str:
        return one_line(f"{self.clock} {self.label}") or "Clip"

    @property
    def heading(self) -> str:
        return one_line(self.caption) or self.name


@dataclass(frozen=True)
class CutList:
    """`title_card_seconds` delays the clips in the formats that go with the rendered reel."""

    title: str
    clips: tuple[ListedClip, ...]
    title_card_seconds: float = 0.0

    def __post_init__(self) -> None:
        check_clips([[(cut.start, cut.end) for cut in clip.cuts] for clip in self.clips])

    @property
    def placed(self) -> list[tuple[ListedClip, Span]]:
        """Each clip, with where it lies in the rendered reel."""
        edges = accumulate((clip.seconds for clip in self.clips), initial=self.title_card_seconds)
        return list(zip(self.clips, pairwise(edges), strict=True))

    @property
    def cuts(self) -> list[tuple[ListedClip, Cut]]:
        return [(clip, cut) for clip in self.clips for cut in clip.cuts]

    @property
    def sources(self) -> dict[Source, int]:
        """Each source with its number, from 1 in the order of first use."""
        return {source: number for number, source in enumerate(dict.fromkeys(cut.source for _, cut in self.cuts), 1)}
