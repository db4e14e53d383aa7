from sadc_platform.engine.formats.labels import EVENT, Label
from sadc_platform.engine.formats.registry import write_labels


def test_points_unnamed_labels_and_bad_lines(read):
    found = read('1,5\t1,5\t\n\\\t100\t200\n2\t3\t[a] {"b": 1}\n4\tsoon\tGoal\n')
    assert found.labels == (Label(EVENT, 1.5, 1.5), Label('[a] {"b": 1}', 2, 3))
    assert [row.place for row in found.bad_rows] == ["line 4"]


def test_a_track_saved_with_every_cell_quoted(read):
    assert read('"1"\t"2"\t"a ""b"""\n').labels == (Label('a "b"', 1, 2),)


def test_each_label_is_one_line_of_three_cells():
    written = write_labels([Label("Goal", 1, 2), Label("a\tb", 3, 4, note="c\nd")], "audacity").decode()
    assert [line.split("\t")[2] for line in written.splitlines()] == ["Goal", r'a b {"note": "c\nd", "label": "a\tb"}']
