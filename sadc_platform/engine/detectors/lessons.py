"""What training is given, and what it tells its caller on the way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sadc_platform.engine.detectors.hearing import Hearing
from sadc_platform.engine.detectors.kinds import Settings
from sadc_platform.engine.progress import Progress, ignore_progress
from sadc_platform.engine.truth import Truth


@dataclass(frozen=True)
class Example:
    """One labelled match. Its sound is opened when it is wanted, so that only one match is in memory at a time."""

    hear: Callable[[], Hearing]
    truth: Truth


@dataclass(frozen=True)
class Epoch:
    """Both classes count alike in these figures, however rare events are."""

    number: int
    loss: float
    accuracy: float
    validation_loss: float
    validation_accuracy: float


@dataclass(frozen=True)
class Lesson:
    settings: Settings
    training: Sequence[Example]
    validation: Sequence[Example]
    # Never learnt from. What is slow to prepare for them is done with the rest, so that the time left is known.
    test: Sequence[Example] = ()
    # Begins a named stage that covers a share of the work, from a start to an end.
    stage: Callable[[str, float, float], Progress] = lambda *_: ignore_progress
    on_epoch: Callable[[Epoch], None] = lambda _: None
