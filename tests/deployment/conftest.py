import pytest

from tests.support.cluster import Cluster
from tests.support.server import SERVICES

collect_ignore_glob = [] if SERVICES else ["test_*.py"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), SERVICES, SADC_METRICS_TOKEN="a" * 32) as running:
        running.session = running.set_up()
        yield running
    assert "Traceback" not in running.log, running.log
