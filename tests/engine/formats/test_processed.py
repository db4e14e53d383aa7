from hypothesis import given
from hypothesis import strategies as st

from sadc_platform.engine.formats.labels import EVENT, NO_EVENT, Label
from sadc_platform.engine.formats.registry import write_labels


def seconds_in(labels):
    return {second for label in labels for second in range(int(label.start), int(label.end))}


def test_short_events_grow_and_long_stretches_are_cut(read):
    labels = [Label(NO_EVENT, 0, 200), Label("Penalty", 200, 210), Label(NO_EVENT, 210, 300), Label("Goal", 500, 510)]
    assert [(row.label, row.start, row.end) for row in read(write_labels(labels, "processed")).labels] == [
        (NO_EVENT, 0, 61),
        (NO_EVENT, 61, 123),
        (NO_EVENT, 123, 185),
        (EVENT, 185, 225),
        (NO_EVENT, 225, 300),
        (EVENT, 500, 510),
    ]


@given(st.lists(st.tuples(st.sampled_from(["Goal", NO_EVENT]), st.integers(0, 900), st.integers(1, 300)), max_size=8))
def test_rows_cover_what_was_watched_once_and_lose_no_event(read, spans):
    labels = [Label(name, start, start + length, "a.mp3") for name, start, length in spans]
    rows = read(write_labels(labels, "processed")).labels
    watched = seconds_in(labels)
    if all(label.label != NO_EVENT for label in labels):
        watched = set(range(max(watched, default=-1) + 1))
    assert seconds_in(rows) == watched
    assert sum(row.end - row.start for row in rows) == len(watched)
    assert seconds_in(row for row in labels if row.label == "Goal") <= seconds_in(r for r in rows if r.label == EVENT)
    assert all(row.end - row.start <= 90 and row.label in (EVENT, NO_EVENT) for row in rows)
