import json

import pytest

from sadc_platform.engine.formats.registry import read_labels


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read bytes, text or a JSON document from a file whose name says nothing."""
    path = tmp_path_factory.mktemp("labels") / "upload"

    def read_content(content):
        if isinstance(content, dict | list):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labels(path)

    return read_content
