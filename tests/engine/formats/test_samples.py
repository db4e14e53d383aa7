import json

import pytest

from sadc_platform.engine.formats.labels import NO_EVENT, Label, NotLabelsError
from sadc_platform.engine.formats.registry import read_labels, write_labels


@pytest.mark.parametrize(
    ("name", "form", "count"),
    [
        ("labels/sadc.csv", "csv", 5),
        ("labels/sportscode.xml", "sportscode", 557),
        ("labels/label-studio.json", "label-studio", 15),
        ("labels/audacity.txt", "audacity", 19),
        ("labels/audacity-with-frequencies.txt", "audacity", 18),
        ("athletics/labels.csv", "csv", 94),
    ],
)
def test_a_real_file_gives_all_its_rows_and_writes_them_back(samples, read, name, form, count):
    found = read_labels(samples / name)
    assert (found.format, len(found.labels), found.bad_rows) == (form, count, ())
    again = read(write_labels(found.labels, form)).labels
    assert [(row.label, row.file, row.tags) for row in again] == [(r.label, r.file, r.tags) for r in found.labels]
    assert [row.end for row in again] == pytest.approx([row.end for row in found.labels], abs=1e-6)


def test_the_table_reads_the_same_after_a_spreadsheet_saved_it(samples):
    clean = read_labels(samples / "labels/sadc.csv")
    assert clean == read_labels(samples / "labels/sadc-as-saved.csv")
    assert clean.labels[:2] == (Label("Goal", 0, 41, "Match1.mp3"), Label(NO_EVENT, 41, 102, "Match1.mp3"))
    assert write_labels(clean.labels, "csv") == (samples / "labels/sadc.csv").read_bytes()


def test_label_studio_names_the_recording_as_it_was_before_upload(samples):
    assert read_labels(samples / "labels/label-studio.json").labels[1].file == "25-10-19_1136-brazil-1.alog.wav"


def test_another_table_is_not_taken_for_labels(samples):
    with pytest.raises(NotLabelsError):
        read_labels(samples / "amateur-goals/onsets.csv")


@pytest.mark.parametrize("match", [1, 2, 3])
@pytest.mark.parametrize(("name", "key"), [("Labels-v2.json", "annotations"), ("results_spotting.json", "predictions")])
def test_soccernet_keeps_its_halves_and_positions_through_json(samples, read, match, name, key):
    path = samples / f"labels/soccernet/match-{match}" / name
    found = read_labels(path)
    written = json.loads(write_labels(read(write_labels(found.labels, "json")).labels, found.format))

    def essentials(document):
        kept = ("label", "position", "team", "visibility", "half", "confidence")
        return [(entry["gameTime"][0], *map(entry.get, kept)) for entry in document[key]]

    assert essentials(written) == essentials(json.loads(path.read_bytes()))
