import os

import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import LARGEST_FILE_BYTES, Label, NotLabelsError
from sadc_platform.engine.formats.registry import read_labels


@pytest.mark.parametrize(
    "content", ["", "Bring the cones.\nStart at 10, end at 12.", "[draft] notes", "<html></html>", {"a": 1}, [1, 2]]
)
def test_other_files_are_not_labels(read, content):
    with pytest.raises(NotLabelsError):
        read(content)


@pytest.mark.parametrize("content", ['{"events": [\n{"label"', "<file><ALL_INSTANCES>", b"PK\x03\x04"])
def test_a_label_file_that_was_cut_short_is_a_fault(read, content):
    with pytest.raises(BadInputError, match="damaged"):
        read(content)


def test_the_size_limit(tmp_path):
    path = tmp_path / "large.csv"
    path.touch()
    os.truncate(path, LARGEST_FILE_BYTES + 1)
    with pytest.raises(BadInputError, match="at most 50 MB"):
        read_labels(path)


def test_what_detect_prints_is_read(read):
    moment = {"label": "Event", "time": 12.5, "start": 2.0, "end": 20.0, "score": 0.9}
    assert read({"duration": 30.0, "scores": [0.1], "events": [moment]}).labels == (Label(**moment),)
