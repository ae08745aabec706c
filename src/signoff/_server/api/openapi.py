"""The OpenAPI document, built from the same models that parse requests and responses."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from signoff._backends.problems import HttpProblem
from signoff._backends.route import BASE, Route
from signoff._server.api import request_models

_ERRORS = {
    401: "The token is missing, unknown, expired or revoked.",
    403: "This token may not do that, or the policy denies it.",
    404: "There is no such record.",
    409: "The request does not fit what is stored.",
    413: "The request is over the size limit.",
    422: "The request is wrong in itself.",
    429: "The token is over its rate limit. See `Retry-After`.",
    503: "The store cannot be used (see `Retry-After`), or the agent cannot answer.",
}
_CLIENT_TAG = "What the Python client speaks. Other programs use `calls`, which stays as it is."


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def document(routes: Sequence[Route], prefix: str) -> dict[str, Any]:
    wanted: list[Any] = [("problem", "serialization", TypeAdapter(HttpProblem))]
    for route in routes:
        wanted.append((route, "serialization", route.response))
        if route.method == "POST":
            wanted.append((route, "validation", TypeAdapter(request_models.model(route))))
    schemas, shared = TypeAdapter.json_schemas(
        wanted, ref_template="#/components/schemas/{model}", schema_generator=_WithoutTitles
    )
    problem = {"application/problem+json": {"schema": schemas["problem", "serialization"]}}
    paths: dict[str, Any] = {
        "/healthz": _probe("get_healthz", "Say that this server is alive"),
        "/readyz": _probe("get_readyz", "Say whether this server can reach its store", 503),
    }
    for route in routes:
        paths.setdefault(BASE + route.path, {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Signoff", "version": version("signoff")},
        "servers": [{"url": prefix or "/"}],
        "security": [{"token": []}],
        "tags": [{"name": "client", "description": _CLIENT_TAG}],
        "paths": paths,
        "components": {
            "schemas": shared["$defs"],
            "responses": {
                str(status): {"description": words, "content": problem}
                for status, words in _ERRORS.items()
            },
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route, schemas: dict[Any, Any]) -> dict[str, Any]:
    name = {"type": "string", "minLength": 1, "maxLength": 200}
    parameters = [
        {"name": n, "in": "path", "required": True, "schema": name} for n in route.path_parameters
    ]
    shape = request_models.model(route).model_json_schema(schema_generator=_WithoutTitles)
    done: dict[str, Any] = {"204": {"description": "Done."}}
    if route.types["return"] is not type(None):
        done = {"200": {"description": "Done.", "content": _json(schemas[route, "serialization"])}}
    operation: dict[str, Any] = {
        "operationId": "_".join(re.findall("[a-z]+", route.line.lower())),
        "summary": route.summary,
        "description": f"For: {', '.join(route.roles)}.",
        "tags": [route.path.split("/")[1]],
        "parameters": parameters,
        "responses": done | {str(status): _error(status) for status in _ERRORS},
    }
    if route.method == "POST":
        content = _json(schemas[route, "validation"])
        operation["requestBody"] = {"required": "required" in shape, "content": content}
    else:
        for field, schema in shape["properties"].items():
            required = field in shape.get("required", ())
            parameters.append(
                {"name": field, "in": "query", "required": required, "schema": _not_null(schema)}
            )
    return operation


def _not_null(schema: dict[str, Any]) -> dict[str, Any]:
    """Remove null from a query parameter's schema. A query leaves the parameter out instead."""
    kept = {key: value for key, value in schema.items() if value is not None and key != "anyOf"}
    forms = [form for form in schema.get("anyOf", ()) if form != {"type": "null"}]
    return kept | ({"anyOf": forms} if len(forms) > 1 else forms[0] if forms else {})


def _probe(id: str, summary: str, *errors: int) -> dict[str, Any]:
    ok = {"type": "object", "properties": {"status": {"const": "ok"}}, "required": ["status"]}
    responses = {"200": {"description": "Yes.", "content": _json(ok)}}
    responses |= {str(status): {**_error(status)} for status in errors}
    return {"get": {"operationId": id, "summary": summary, "security": [], "responses": responses}}


def _json(schema: Any) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}


def _error(status: int) -> dict[str, str]:
    return {"$ref": f"#/components/responses/{status}"}
