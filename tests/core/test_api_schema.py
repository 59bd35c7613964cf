"""Schemathesis on Roost's OpenAPI document: no request gets a fault, or an answer that is not described."""

import json

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from roost.server.app import bare_app
from roost.server.schema import describe

pytestmark = pytest.mark.slow

# Generated values would make these dial an address, start a program or read a path. Other tests do.
REACH_OUT = {
    *("POST /machines", "POST /fleet", "POST /ides", "POST /ides/launch"),
    *("POST /notifications/push", "POST /notifications/push/test", "POST /notifications/webhook/test"),
    *("POST /doctor", "POST /comparisons", "GET /worktrees/start"),
    *("POST /sessions", "POST /sessions/{id}/resume", "POST /sessions/{id}/fork"),
    *("POST /history/import", "GET /folders", "GET /ways", "POST /ways"),
}
OPERATIONS = [
    (method.upper(), path)
    for path, methods in describe(bare_app())["paths"].items()
    for method in methods
    if f"{method.upper()} {path.removeprefix('/api/v1')}" not in REACH_OUT
]
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.fixture(scope="module")
def schema(shared_roost):
    return schemathesis.openapi.from_dict(json.loads(shared_roost.client.request("GET", "openapi.json")))


@pytest.fixture(scope="module")
def session(shared_roost):
    session = shared_roost.new("demo")
    shared_roost.ask(session, "tool ls")
    return session


def test_each_operation_that_is_left_out_exists():
    assert len(OPERATIONS) + len(REACH_OUT) == sum(map(len, describe(bare_app())["paths"].values()))


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_generated_requests_get_documented_answers(shared_roost, schema, session, method, path):
    operation, modes = schema[path][method], schemathesis.GenerationMode
    ends_it = path.endswith("/stop") or (method, path) == ("DELETE", "/api/v1/sessions/{id}")

    @settings(
        max_examples=20,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy(modes.POSITIVE) | operation.as_strategy(modes.NEGATIVE))
    def call(case):
        if "id" in (case.path_parameters or {}) and not ends_it:
            case.path_parameters["id"] = session
        if isinstance(case.body, dict) and isinstance(case.body.get("settings"), dict):
            case.body["settings"]["webhook_url"] = ""  # it would be dialled
        response = case.call(base_url=shared_roost.url, headers=shared_roost.client.headers)
        case.validate_response(response, checks=CHECKS)

    call()
