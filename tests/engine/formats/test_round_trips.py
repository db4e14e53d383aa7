from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import NO_EVENT, Label
from sadc_platform.engine.formats.registry import FORMATS, write_labels
from sadc_platform.engine.formats.rows import usual_spelling

AWKWARD = [*"=+-@'\"&<>,;\t\n\r\\/?%#é⚽ aZ1", "-->", "]]>", ": ", ' {"', '"}', "_x000A_", "Team: ", "\u2028"]
CONTROLS = ["\x0b", "\x1b", "\uffff"]
KEYS = "events annotations predictions data result value labels label start end time id meta text tags audio"
KEYS += " gameTime position half confidence period completed_by annotation_id UrlLocal noEvents choices"
EXAMPLE = Label("Goal", 1, 9, "a.mp3", time=2.5, score=0.5, side="home", player="9", tags=("a: b",), note="c")


@st.composite
def rows(draw, form):
    """Rows that use everything which the format can hold."""
    pieces = AWKWARD if form == "sportscode" else AWKWARD + CONTROLS
    texts = st.lists(st.sampled_from(pieces), max_size=6).map(lambda parts: "".join(parts).strip())
    per_second, shortest = (1, 1) if form in ("csv", "xlsx") else (1000, 0)
    start = draw(st.integers(0, 9000 * per_second))
    end = start + draw(st.integers(shortest, 90 * per_second))
    times = st.integers(start * 1000 // per_second, end * 1000 // per_second).map(lambda time: time / 1000)
    scores = st.integers(0, 1000).map(lambda score: score / 1000)
    return Label(
        draw(st.just("Goal") | texts.filter(bool).map(usual_spelling)),
        start / per_second,
        end / per_second,
        file=draw(texts) if FORMATS[form].names_files else "",
        time=draw(times if FORMATS[form].has_periods else st.none() | times),
        period=draw(st.integers(1, 4)) if FORMATS[form].has_periods else None,
        score=draw(scores if form == "soccernet-predictions" else st.none() | scores),
        side=draw(texts),
        player=draw(texts),
        tags=tuple(draw(st.lists(texts.filter(bool), max_size=3))),
        note=draw(texts),
    )


@pytest.mark.parametrize("form", [form for form in FORMATS if form != "processed"])
@given(data=st.data())
def test_rows_read_back_unchanged(read, form, data):
    labels = sorted(data.draw(st.lists(rows(form), min_size=1, max_size=4)), key=lambda label: label.file)
    found = read(write_labels(labels, form))
    assert (found.format, found.bad_rows, list(found.labels)) == (form, (), labels)


@pytest.mark.parametrize("form", [form for form in FORMATS if form != "processed"])
def test_what_was_watched_survives(read, form):
    found = read(write_labels([Label("Goal", 0, 41), Label(NO_EVENT, 41, 102)], form))
    assert [(row.label, row.start, row.end) for row in found.labels] == [("Goal", 0, 41), (NO_EVENT, 41, 102)]


@pytest.mark.parametrize("form", [form for form in FORMATS if form != "audacity"])
def test_no_rows_make_a_file_with_no_rows(read, form):
    assert read(write_labels([], form)).labels == ()


@pytest.mark.parametrize("form", [name for name, form in FORMATS.items() if not form.names_files])
def test_a_format_without_file_names_refuses_several_recordings(form):
    with pytest.raises(BadInputError, match="from 2 recordings"):
        write_labels([EXAMPLE, replace(EXAMPLE, file="b.mp3")], form)


def read_and_write(read, content):
    with suppress(BadInputError):
        labels = read(content).labels
        for form in FORMATS.keys() - {"xlsx"}:
            with suppress(BadInputError):
                write_labels(labels, form)


@settings(max_examples=300)
@given(
    st.binary(max_size=60)
    | st.recursive(
        st.none() | st.booleans() | st.floats() | st.sampled_from([1, -1, 10**400, "", "1 - 0:01", "\ud800", "²"]),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
        max_leaves=12,
    ).flatmap(lambda value: st.sampled_from([[value], {"events": [value]}, [{"data": {}, "annotations": value}]]))
)
def test_garbage_raises_only_bad_input(read, content):
    read_and_write(read, content)
