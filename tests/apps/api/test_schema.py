"""Schemathesis against the whole schema, in this process. No worker or sweeper runs, so nothing is sent anywhere."""

import os
import re

import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from django.test import Client
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import CHECKS, load_all_checks

EXAMPLES, SEED = (int(os.environ.get(name, usual)) for name, usual in (("SCHEMA_EXAMPLES", 3), ("SCHEMA_SEED", 0)))
CHECKED = ("not_a_server_error", "status_code_conformance", "content_type_conformance", "response_schema_conformance")
REFERENCES = {"team": "teams", "match": "matches", "model": "models", "active_model": "models", "reel": "reels"}
REFERENCES |= {"dataset": "datasets", "type": "event-types", "webhook": "webhooks"}


@schemathesis.serializer("application/offset+octet-stream")
def as_upload_bytes(_context, value):
    return getattr(value, "data", None) or str(value).encode(errors="replace")


def test_the_schema_is_valid_and_made_without_warnings(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    assert "/api/v1/matches/" in (tmp_path / "schema.yaml").read_text()


def test_the_reference_needs_nothing_from_another_host():
    page = Client().get("/api/v1/docs/").text
    assert "swagger-ui-bundle.js" in page
    assert not re.findall(r"""(?:src|href)=["'](?:https?:)?//""", page)


@pytest.fixture
def _one_connection():
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def with_real_ids(sent, ids):
    """Made-up ids would all be turned away at the door."""
    if isinstance(sent, list):
        return [with_real_ids(each, ids) for each in sent]
    if not isinstance(sent, dict):
        return sent
    return {
        name: ids[REFERENCES[name]] if name in REFERENCES else with_real_ids(each, ids) for name, each in sent.items()
    }


@pytest.mark.usefixtures("_one_connection")
def test_no_request_gets_a_server_error_or_an_answer_that_the_schema_does_not_describe(team, fill, ids_of, api_as):
    uploader, arguments = fill(team, "Ours")
    uploader.user.is_superuser = True
    uploader.user.save()
    ids, headers = ids_of(arguments), {"Authorization": f"Bearer {api_as(None, None, uploader.user).token}"}
    load_all_checks()
    schema, checks = (
        schemathesis.openapi.from_wsgi("/api/v1/schema/", get_wsgi_application()),
        CHECKS.get_by_names(CHECKED),
    )
    failures, succeeded = {}, set()

    for operation in (each.ok() for each in schema.get_all_operations()):
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])

        @seed(SEED)
        @settings(
            max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate], derandomize=False
        )
        @given(cases, st.sampled_from([True, True, True, False]))
        def check(case, uses_real_ids):
            if uses_real_ids:
                resource = case.path.split("/")[3]
                case.path_parameters = {
                    name: ids.get(resource, value) for name, value in (case.path_parameters or {}).items()
                }
                case.body, case.query = (with_real_ids(each, ids) for each in (case.body, case.query))
            with transaction.atomic():
                response = case.call(headers=headers)
                transaction.set_rollback(True)
            succeeded.update([case.operation.label] * (response.status_code < 300))
            case.validate_response(response, checks=checks)

        try:
            check()
        except (Exception, BaseExceptionGroup) as error:
            failures[operation.label] = f"{error!r:.300} {getattr(error, 'exceptions', '')!s:.900}"
    assert failures == {}
    assert len(succeeded) > 70
