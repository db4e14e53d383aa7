"""Several reports side by side, on the windows that all of them were tested on and none was trained on."""

from collections.abc import Sequence
from functools import cached_property

from apps.training.models import Report, ReportMatch
from apps.training.reading import rows_of, sheet_of
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.reports.scoring import SUBJECT, UNWATCHED
from sadc_platform.engine.reports.sheet import Result

MOST_REPORTS = 8


def _sound(row: ReportMatch) -> str:
    return repr(row.member.layout)


def usual_selection(reports: Sequence[Report]) -> list[Report]:
    """Take each model's newest report, for as many models as share a window length and a test match."""
    chosen: dict[object, Report] = {}
    common: set[str] = set()
    for report in reports[: 3 * MOST_REPORTS]:
        if report.model_id not in chosen and report.window_seconds == reports[0].window_seconds:
            tested = set(map(repr, report.rows.values_list("member__layout", flat=True)))
            if len(chosen) < MOST_REPORTS and (both := common & tested if chosen else tested):
                chosen[report.model_id], common = report, both
    return list(chosen.values())


class Comparison:
    def __init__(self, reports: Sequence[Report]) -> None:
        if not 0 < len(reports) <= MOST_REPORTS:
            raise BadInputError(f"Choose from 1 to {MOST_REPORTS} reports.")
        if len(lengths := sorted({report.window_seconds for report in reports})) > 1:
            raise BadInputError(
                f"These reports have windows of {' s and '.join(map(str, lengths))} s, and cannot be compared. "
                "Test the models again with one length."
            )
        self.reports = sorted(reports, key=lambda report: (report.created_at, report.id))
        by_sound = [{_sound(row): row for row in rows_of(report)} for report in self.reports]
        self._newest = max(range(len(reports)), key=lambda at: (self.reports[at].dataset.created_at, at))
        # Every model is held to the newest labels.
        self.rows = [row for sound, row in by_sound[self._newest].items() if all(sound in each for each in by_sound)]
        observed = [row.observed for row in self.rows]
        if not "".join(observed).strip(UNWATCHED):
            raise BadInputError(
                "These reports share no test match. Label one that none of the models has seen, and test them again."
            )
        self._sheets = [sheet_of([each[_sound(row)] for row in self.rows], observed) for each in by_sound]

    @cached_property
    def models(self) -> list[Result]:
        titles = [report.title for report in self.reports]
        return [
            sheet.result(SUBJECT, title if titles.count(title) == 1 else f"{title}, {report.dataset.name.lower()}")
            for report, title, sheet in zip(self.reports, titles, self._sheets, strict=True)
        ]

    @cached_property
    def baselines(self) -> list[Result]:
        has_built_in = any(report.model_id is None for report in self.reports)
        return list(self._sheets[self._newest].baselines(without=excitement.NAME if has_built_in else "").values())

    @cached_property
    def by_epoch(self) -> list[tuple[str, dict[int, Result]]]:
        pairs = zip(self.models, self._sheets, strict=True)
        return [(result.title, by_epoch) for result, sheet in pairs if (by_epoch := sheet.by_epoch())]
