"""The OpenAPI document, and Schemathesis's requests from it."""

import os

import httpx2
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from openapi_spec_validator import validate
from schemathesis import GenerationMode

from support.api import RULES, check_against, filled

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "4"))


@pytest.fixture(scope="module")
def schema(furnished):
    return schemathesis.openapi.from_dict(furnished.http.get("/openapi.json").json())


def test_the_document_is_valid_and_has_every_route(schema):
    validate(schema.raw_schema)

    paths = schema.raw_schema["paths"]
    described = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert described == {line.replace(" ", " /api/v1") for line in RULES} | {
        "GET /healthz",
        "GET /readyz",
    }


def mixed(made_up, real, draw):
    """Made-up ids would all end at 404, so most parts of a request that works are put in."""
    if not (isinstance(made_up, dict) and isinstance(real, dict)):
        return made_up if draw(st.integers(0, 3)) == 3 else real
    return made_up | {k: mixed(made_up.get(k, value), value, draw) for k, value in real.items()}


@pytest.mark.parametrize("line", RULES)
def test_no_request_causes_a_server_error_or_an_undocumented_reply(furnished, schema, line):
    (method, path), (allowed, real) = line.split(), RULES[line]
    operation, real = schema[f"/api/v1{path}"][method], filled(real, furnished.names)
    in_path = {name: real.pop(name) for name in list(real) if f"{{{name}}}" in path}
    token = furnished.tokens["admin" if "admin" in allowed else "agent"]
    modes = [GenerationMode.POSITIVE, GenerationMode.NEGATIVE][: 1 + bool(in_path or real)]
    furnished.reset()

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes), st.data())
    def fuzz(case, data):
        case.path_parameters = mixed(case.path_parameters, in_path, data.draw)
        if isinstance(case.body, dict):
            case.body = mixed(case.body, real, data.draw)
        for part in (case.query, case.body):  # The server would rightly keep the test waiting.
            if isinstance(part, dict) and "wait" in part:
                part["wait"] = 0.001
        response = case.call(
            base_url=furnished.server.url,
            headers={"Authorization": f"Bearer {token}"},
        )
        assert response.status_code < 500, case.as_curl_command()
        headers = {name: values[0] for name, values in response.headers.items()}
        reply = httpx2.Response(response.status_code, headers=headers, content=response.content)
        check_against(schema.raw_schema, line, reply)

    fuzz()
    # Nor did anything that was stored make a record unreadable.
    furnished.so.runs.list(), furnished.so.reviews.list(status=None)
    assert furnished.so.audit.verify().problems == []
