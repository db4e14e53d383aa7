import pytest

from sadc_platform.engine.formats.registry import read_labels
from sadc_platform.engine.metrics.label_files import evaluate_labels
from sadc_platform.engine.metrics.spotting import Spot, Spotted, average_precisions, mean_over_labels
from sadc_platform.engine.metrics.timing import Pairing
from sadc_platform.engine.truth import TrueEvent

# From the SoccerNet 0.2.0 package: loose and tight for the mean, goals, corners and yellow cards.
SOCCERNET = {
    1: [0.5354, 0.1685, 0.7493, 0.0, 0.9078, 0.2992, 0.5, 0.4375],
    2: [0.5476, 0.1454, 0.8068, 0.0795, 0.6039, 0.1951, 0.6762, 0.5227],
    3: [0.6272, 0.2413, 0.6391, 0.2131, 0.8566, 0.3024, 0.4545, 0.197],
}


@pytest.mark.parametrize("match", SOCCERNET)
def test_average_precision_equals_soccernets(samples, match):
    files = (samples / f"labels/soccernet/match-{match}/{name}.json" for name in ("Labels-v2", "results_spotting"))
    by_label = evaluate_labels(*map(read_labels, files), window_seconds=60, kick_offs=(0, 2700)).by_label
    rows = [mean_over_labels(by_label), *(by_label[name] for name in ("Goal", "Corner", "Yellow card"))]
    assert len(by_label) == 17
    assert [figure for row in rows for figure in row.values()] == pytest.approx(SOCCERNET[match], abs=0.0002)


def test_a_hit_counts_from_the_tolerance_that_reaches_it():
    found = average_precisions([Spotted([Spot("Goal", 100)], [Spot("Goal", 102, 0.9), Spot("Corner", 5, 0.9)])])
    assert found == {"Corner": {"loose": 0, "tight": 0}, "Goal": {"loose": 1, "tight": pytest.approx(1.5 / 4)}}


def test_moments_pair_with_the_nearest_event_whatever_its_type():
    events = [TrueEvent("Goal", 100, 90, 115), TrueEvent("Corner", 108, 104, 116), TrueEvent("Goal", 500, 490, 510)]
    rough = TrueEvent("Goal", 720, 700, 760, is_rough=True)
    pairing = Pairing()
    pairing.add([*events, rough], [Spot("Goal", 107), Spot("Goal", 102), Spot("Event", 300), Spot("Goal", 755)])
    assert pairing.by_type == {("Goal", "Goal"): 2, ("Corner", "Goal"): 1, ("Goal", ""): 1, ("", "Event"): 1}
    assert (sorted(pairing.errors_seconds), pairing.misses, pairing.false_alarms) == ([-1, 2], 1, 1)
