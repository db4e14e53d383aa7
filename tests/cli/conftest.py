import subprocess

import pytest

from tests.support.server import SADC, clean_environment


@pytest.fixture
def sadc(tmp_path):
    def run(*arguments, command=SADC, **environment):
        return subprocess.run(
            [*command, *map(str, arguments)],
            env=clean_environment(tmp_path / "data", **environment),
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )

    return run
