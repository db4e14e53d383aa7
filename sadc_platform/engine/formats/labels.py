"""What every label format is read into and written from."""

from dataclasses import dataclass, field
from typing import Final

from sadc_platform.engine.errors import BadInputError

EVENT, NO_EVENT = "Event", "No event"

# Begins the tag that says whose row it is, in a file that holds several people's labels of one recording.
ANNOTATOR_TAG = "Annotator: "

# Marks a row that comes from quick review, whose seconds were picked and not watched in the run of the match.
REVIEW_TAG = "SADC: quick review"
# Stands in for `No event` rows where there are none to give, to say that the file covers only its rows.
ONLY_ROWS_TAG = "SADC: partly watched"

LARGEST_FILE_BYTES = 50 * 10**6


class NotLabelsError(BadInputError):
    """The file is in none of the label formats, as opposed to being a label file with a fault."""

    def __init__(self, message: str = "This is not a label file in a format that SADC reads.") -> None:
        super().__init__(message)


# Final rather than frozen, which would take as long for each row as reading it does.
@dataclass(slots=True, unsafe_hash=True)
class Label:
    """One row. `end` is not included, and equals `start` for an event that is only a point in time."""

    label: Final[str]
    start: Final[float]
    end: Final[float]
    file: Final[str] = ""
    # The moment itself, where the format gives one.
    time: Final[float | None] = None
    # Set only while the times are still seconds since this period's kick-off.
    period: Final[int | None] = None
    # Set only on a model's predictions.
    score: Final[float | None] = None
    side: Final[str] = ""
    player: Final[str] = ""
    tags: Final[tuple[str, ...]] = ()
    note: Final[str] = ""
    # Where the row stands in its file, such as "line 7" or "instance 12".
    place: Final[str] = field(default="", compare=False)
    # The period that a row in match time came from. Its time alone cannot tell stoppage time from the next half.
    from_period: Final[int | None] = None

    @property
    def limits_coverage(self) -> bool:
        """One such row makes its whole file cover only its rows."""
        return self.label == NO_EVENT or ONLY_ROWS_TAG in self.tags

    @property
    def moment(self) -> float:
        return self.start if self.time is None else self.time


@dataclass(frozen=True, slots=True)
class BadRow:
    place: str
    cause: str


@dataclass(frozen=True)
class LabelFile:
    format: str
    labels: tuple[Label, ...]
    bad_rows: tuple[BadRow, ...] = ()
    # The length and the name of the recording, which `sadc detect` gives.
    duration: float = 0
    recording: str = ""
