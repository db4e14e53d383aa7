import csv
import io

import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import NO_EVENT, Label
from sadc_platform.engine.formats.registry import write_labels

HEADER = "Event name,Start time (sec.),End time (sec.),File name\n"
CLEAN = HEADER + "Free kick,60,100,Málaga.mp3\nNo event,101.5,130.25,Málaga.mp3\n"
ROWS = (Label("Free kick", 60, 101, "Málaga.mp3"), Label(NO_EVENT, 101.5, 130.25, "Málaga.mp3"))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".5", ",5").replace(".25", ",25"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("60,100", "1:00,01:40"),
        CLEAN.replace("Free kick", " FREE-KICK ").replace("No event", "no_event").replace(HEADER, HEADER.upper()),
        "Cup final, first leg\n\n" + CLEAN.replace("\n", "\r\n,,,\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("No event", HEADER + "No event"),
        CLEAN.removeprefix(HEADER),
        CLEAN.replace("(", "\uff08").replace(")", "\uff09").replace(" ", "\u00a0"),
        "file,end,by,start,label\nMálaga.mp3,100,Ana,60,Free kick\nMálaga.mp3,130.25,Ana,101.5,No event",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    found = read(content)
    assert (found.labels, found.bad_rows) == (ROWS, ())


def test_bad_rows_are_listed_by_the_line_they_start_on(read):
    found = read(
        HEADER + '"two\nlines",1,2,a\n\nGoal,soon,2,a\n,1,2,a\nGoal,5,4,a\nGoal,1,5,2,5,a\nGoal,1\nTotal,9,9\n'
    )
    assert [label.place for label in found.labels] == ["line 2"]
    assert [row.place for row in found.bad_rows] == [f"line {number}" for number in range(5, 11)]
    assert "'soon'" in found.bad_rows[0].cause


def test_a_mark_that_could_group_thousands_needs_proof(read):
    doubtful = HEADER + 'Goal,"6,165","6,214",a\n'
    assert "Write 6165 or 6,1650" in read(doubtful).bad_rows[0].cause
    assert read(doubtful + 'Goal,"0,5",2,a').labels[0].start == 6.165


def test_minutes_that_a_spreadsheet_turned_into_hours_are_not_guessed(read):
    found = read(HEADER + "Goal,48:30:00,48:50:00,a\nGoal,1:30:00,1:31:00,a")
    assert "typed 48:50" in found.bad_rows[0].cause
    assert [label.start for label in found.labels] == [5400]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "save it as UTF-8"),
        (CLEAN.replace("Málaga", '"Málaga', 1), "line 2 has a stray quote"),
        ("Event name,Start time (ms),End time (ms),File name\n", 'no column "Start time'),
        ("label,start,file\n", 'no column "End time'),
        ("label,start,end,end\n", "twice"),
    ],
)
def test_a_fault_in_the_whole_table_is_named(read, content, message):
    with pytest.raises(BadInputError, match=message):
        read(content)


def test_export_has_whole_seconds_that_do_not_clash_and_only_the_columns_in_use():
    labels = [Label("Goal", 0.5, 10.5), Label(NO_EVENT, 10.5, 20.5), Label("Corner", 20.5, 20.5, player="Ana")]
    rows = "Goal,0,10,,\nNo event,11,19,,\nCorner,20,20,,Ana\n"
    assert write_labels(labels, "csv").decode() == HEADER.replace("\n", ",Player\n") + rows


def test_no_cell_starts_like_a_formula():
    written = write_labels([Label("=1+1", 0, 1, "@a", side="+b", player="-c", tags=("=d",), note="\t=e")], "csv")
    cells = list(csv.reader(io.StringIO(written.decode())))[1]
    assert cells == ["'=1+1", "0", "0", "'@a", "'+b", "'-c", "'=d", "'\t=e"]
