"""A page gives times as its match was laid out when it was opened. Parts may have been rearranged since."""

import re
from collections.abc import Sequence
from uuid import UUID

from apps.matches.models import Match, Part
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.spans import Span, within
from sadc_platform.engine.timeline import Timeline

_STAMPED_PART = re.compile(r"([0-9a-f]{12})-(\d{1,9}(?:\.\d+)?)")


def layout_stamp(match: Match) -> str:
    """Name each part and its length, briefly enough for an address."""
    return "_".join(f"{part.id.hex[:12]}-{part.duration:.3f}" for part in match.parts.all())


def match_now(match_id: UUID, stamp: str) -> UUID:
    """Return the match that a page's work belongs to: its own, or the one that it has since been joined into."""
    if (first := _STAMPED_PART.match(stamp)) and not Match.objects.filter(id=match_id).exists():
        parts = Part.objects.filter(id__range=[UUID(first[1].ljust(32, filler)) for filler in "0f"])
        return parts.values_list("match_id", flat=True).first() or match_id
    return match_id


class Retiming:
    def __init__(self, match: Match, stamp: str = "") -> None:
        """With no stamp, times are taken as they are."""
        parts = [] if stamp in ("", layout_stamp(match)) else _STAMPED_PART.findall(stamp)
        self._then = Timeline(tuple(float(duration) for _, duration in parts))
        now = {part.hex[:12]: start for part, start in match.part_starts().items()}
        starts = zip(parts, self._then.part_starts, strict=False)
        self._shifts = [now[part] - start if part in now else None for (part, _), start in starts]

    def check_unchanged(self) -> None:
        if any(shift is None or abs(shift) > 0.01 for shift in self._shifts):
            raise BadInputError("The match's files have been rearranged since this page was opened. Reload it.")

    def shift_at(self, seconds: float) -> float:
        """Return what to add to a time of then to reach the same moment now."""
        shift = self._shifts[self._then.locate(seconds)[0]] if self._shifts else 0
        if shift is None:
            raise BadInputError("The file that holds this moment is no longer part of the match.")
        return shift

    def spans(self, spans: Sequence[Sequence[float]]) -> list[Span]:
        if not self._shifts:
            return [(start, end) for start, end in spans]
        return [
            (start + shift, end + shift)
            for first, length, shift in zip(
                self._then.part_starts, self._then.part_durations, self._shifts, strict=True
            )
            if shift is not None
            for start, end in within(spans, first, first + length)
        ]
