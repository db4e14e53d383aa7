import json
import re

import pytest

from tests.support.cluster import ROOT, compose_config

NEEDED = {"POSTGRES_PASSWORD": "secret", "SADC_PUBLIC_URL": "https://sadc.example.org", "TLS_FOLDER": "/tls"}


@pytest.mark.parametrize("name", NEEDED)
def test_no_password_address_or_key_has_a_default(name):
    refused = compose_config(**{other: value for other, value in NEEDED.items() if other != name})
    assert (refused.returncode, name in refused.stderr) == (1, True)


def test_everything_is_health_checked_starts_after_the_migration_and_only_nginx_is_exposed():
    result = compose_config(**NEEDED)
    assert (result.returncode, result.stderr) == (0, "")
    services = json.loads(result.stdout)["services"]
    assert [name for name, each in services.items() if "test" not in each["healthcheck"]] == ["migrate"]
    assert [name for name, each in services.items() if "ports" in each] == ["nginx"]
    for name in ("web", "worker", "trainer", "sweeper"):
        assert services[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"


def test_the_image_is_not_run_as_root_and_its_user_owns_every_volume():
    dockerfile = (ROOT / "Dockerfile").read_text()
    owned = re.search(r"install --directory --owner sadc .*", dockerfile)[0].split()
    assert re.findall(r"^USER (.*)", dockerfile, re.M) == ["sadc"]
    assert {each["target"] for each in json.loads(compose_config(**NEEDED).stdout)["services"]["web"]["volumes"]} < {
        *owned
    }
