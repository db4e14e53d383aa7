import pytest

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media import splices
from sadc_platform.engine.media.splices import find_splices
from tests.support.packets import AAC_TABLE, MP2_TABLE, programme_table

AAC, MP2 = programme_table(AAC_TABLE), programme_table(MP2_TABLE)


def test_each_change_of_codec_is_found_up_to_a_limit(tmp_path, monkeypatch):
    (path := tmp_path / "a.ts").write_bytes((AAC * 10 + MP2 * 10) * 2)
    assert find_splices(path, 256) == (1880, 3760, 5640)
    monkeypatch.setattr(splices, "MOST_SPLICES", 2)
    with pytest.raises(BadInputError, match="more than 2 times"):
        find_splices(path, 256)


def test_a_search_gives_up_on_what_only_opens_like_a_table(tmp_path):
    (path := tmp_path / "a.ts").write_bytes(AAC * 8 + b"\0\2\xb0" * 3_000_000)
    assert find_splices(path, 256) == ()
