import re

import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.formats.labels import Label
from sadc_platform.engine.formats.registry import write_labels

TIMELINE = """<file><ALL_INSTANCES>
<instance><start>-2.5</start><end>9,5</end><code>Goal</code><free_text>Far post</free_text>
  <label><group>Player</group><text>Ana</text></label><label><group>Player</group><text>Bea</text></label>
  <label><text>Header</text></label></instance>
<instance><start>4</start><code>Goal</code></instance>
</ALL_INSTANCES></file>"""


def test_groups_become_details_and_a_start_before_the_video_is_cut(read):
    found = read(TIMELINE)
    assert found.labels == (Label("Goal", 0, 9.5, player="Ana", tags=("Player: Bea", "Header"), note="Far post"),)
    assert [row.place for row in found.bad_rows] == ["instance 2"]


def test_entities_are_refused(read):
    with pytest.raises(BadInputError, match="entities"):
        read('<!DOCTYPE file [<!ENTITY name "Goal">]>' + TIMELINE.replace("Goal", "&name;"))


def test_a_character_that_xml_cannot_hold_is_replaced(read):
    assert read(write_labels([Label("a\x00b", 0, 1)], "sportscode")).labels[0].label == "a\ufffdb"


def test_a_timeline_of_many_pieces_with_prefixed_tags_reads_whole(read):
    labels = [Label("Gól", second, second + 1, note="é" * 50, tags=("a: b",)) for second in range(2000)]
    written = write_labels(labels, "sportscode").decode().replace("UTF-8", "UTF-16")
    assert read(re.sub(r"<(/?)(?=\w)", r"<\1s:", written).encode("utf-16")).labels == tuple(labels)
