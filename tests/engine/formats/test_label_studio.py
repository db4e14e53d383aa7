import pytest

from sadc_platform.engine.formats.labels import Label

GOAL = {"start": 1, "end": 2, "labels": ["Goal"]}


def annotation(person, **more):
    return {"completed_by": person, "result": [{"id": "a", "value": GOAL}], **more}


def task(*annotations, audio="a.wav"):
    return [{"data": {"audio": audio}, "annotations": annotations}]


def test_each_person_is_kept_unless_one_is_the_ground_truth(read):
    people = [annotation(1), annotation(2), annotation(3, was_cancelled=True)]
    assert [label.tags for label in read(task(*people)).labels] == [("Annotator: 1",), ("Annotator: 2",)]
    assert read(task(*people, annotation(4, ground_truth=True))).labels == (Label("Goal", 1, 2, "a.wav"),)


@pytest.mark.parametrize(
    "audio",
    [
        "/data/upload/1/0a1b2c3d-20240501-cup.wav",
        "/data/local-files/?d=season%2F20240501-cup.wav",
        "s3://club/20240501-cup.wav?signature=a/b",
    ],
)
def test_the_file_is_the_name_of_the_recording(read, audio):
    assert read(task(annotation(1), audio=audio)).labels[0].file == "20240501-cup.wav"


def test_the_short_export(read):
    found = read([{"audio": "a.wav", "id": 1, "label": [GOAL], "annotator": 1}, {"audio": "b.wav", "id": 2}])
    assert (found.format, found.labels) == ("label-studio", (Label("Goal", 1, 2, "a.wav"),))


def test_answers_about_a_region_join_it_and_regions_without_a_name_or_seconds_are_bad(read):
    results = [
        {"id": "a", "value": GOAL, "meta": {"text": ["Far post"]}},
        {"id": "a", "from_name": "how", "value": {"start": 1, "end": 2, "choices": ["Header"]}},
        {"id": "b", "value": {"start": 3, "end": 4}},
        {"id": "c", "value": {"ranges": [{"start": 3, "end": 4}], "timelinelabels": ["Goal"]}},
        {"type": "relation", "from_id": "a", "to_id": "b"},
    ]
    found = read(task({"result": results}))
    assert found.labels == (Label("Goal", 1, 2, "a.wav", tags=("Header",), note="Far post"),)
    assert [row.place for row in found.bad_rows] == ["task 1, region 2", "task 1, region 3"]
