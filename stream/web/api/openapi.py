"""The OpenAPI document, made from the calls and their types."""

from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec

from stream.web.api.articles import ArchivedEvent
from stream.web.api.call import Call
from stream.web.api.calls import CALLS

_FAILURES = {
    400: "A parameter or the body is wrong.",
    401: "The access token is missing or wrong.",
    403: "The request came from another site, or by a host name that needs a token.",
    404: "There is no such thing.",
    409: "The article has changed since the given revision.",
    413: "The body is too large.",
    503: "The archive or the topics cannot be used just now.",
}


class Failure(msgspec.Struct):
    error: str


@cache
def document() -> dict[str, Any]:
    kinds = [ArchivedEvent, Failure, *(kind for call in CALLS for kind in call.types.values())]
    schemas, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    components["ArchivedEvent"]["required"] = ["id"]
    failure = schemas[kinds.index(Failure)]
    paths: dict[str, dict[str, Any]] = {}
    for call in CALLS:
        own = {name: schemas[kinds.index(kind)] for name, kind in call.types.items()}
        paths.setdefault(call.path, {})[call.method.lower()] = _operation(call, own)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Sectorwire", "version": version("sectorwire")},
        # The token is needed only where one is set.
        "security": [{"token": []}, {}],
        "paths": paths,
        "components": {
            "schemas": components,
            "responses": {str(code): _content(text, failure) for code, text in _FAILURES.items()},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(call: Call, schemas: dict[str, Any]) -> dict[str, Any]:
    parameters = [{"in": "query", **vars(parameter)} for parameter in call.parameters]
    if "{id}" in call.path:
        schema = {"type": "string", "minLength": 1}
        parameters.insert(0, {"in": "path", "name": "id", "required": True, "schema": schema})
    failures = {str(code): {"$ref": f"#/components/responses/{code}"} for code in _FAILURES}
    operation = {
        "operationId": call.name,
        "description": call.description,
        "parameters": parameters,
        "responses": {"200": _content("The answer.", schemas["return"]), **failures},
    }
    if "body" in schemas:
        operation["requestBody"] = {"required": True, **_content("", schemas["body"])}
    return operation


def _content(description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
