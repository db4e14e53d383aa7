"""Say in one sentence whether a model beats the baselines."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.metrics.confusion import lead_interval
from sadc_platform.engine.reports.scoring import TUNED
from sadc_platform.engine.reports.sheet import BASELINES, NEVER, Result

# With fewer, winning every one of them happens by luck more often than one time in twenty.
ENOUGH_MATCHES = 5

_BEATS, _MAY_BEAT, _LOSES = "beats {}", "leads {} by no more than chance could explain", "does not beat {}"


def verdict(subject: Result, baselines: Mapping[str, Result]) -> str:
    count, outcomes = len(subject.by_match), defaultdict(list)
    rivals = {name: result for name, result in baselines.items() if name != TUNED}
    if excitement.NAME in rivals and TUNED in baselines:
        rivals[excitement.NAME] = max(
            rivals[excitement.NAME], baselines[TUNED], key=lambda each: each.confusion.figures["f1"]
        )
    for name, baseline in rivals.items():
        # Never answering "event" has an F1 of 0, so only its accuracy is worth beating.
        figure, title = ("accuracy", "“never an event”") if name == NEVER else ("f1", BASELINES[name].lower())
        if subject.confusion.figures[figure] <= baseline.confusion.figures[figure]:
            outcomes[_LOSES].append(title)
        elif count >= ENOUGH_MATCHES and lead_interval(subject.by_match, baseline.by_match, figure)[0] <= 0:
            outcomes[_MAY_BEAT].append(title)
        else:
            outcomes[_BEATS].append(title)
    clauses = [
        words.format(_listed(outcomes[words], " or " if words == _LOSES else " and "))
        for words in (_BEATS, _MAY_BEAT, _LOSES)
        if words in outcomes
    ]
    matches = "one test match" if count == 1 else f"{count} test matches"
    caution = f", which {'is' if count == 1 else 'are'} too few to be sure" * (count < ENOUGH_MATCHES)
    return f"On {matches}{caution}, it {_listed(clauses, ', but ' if _LOSES in outcomes else ', and ')}."


def _listed(items: Sequence[str], last_joint: str) -> str:
    return last_joint.join(filter(None, [", ".join(items[:-1]), items[-1]]))
