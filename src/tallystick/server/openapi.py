"""The OpenAPI document. FastAPI describes requests; responses come from the types that are sent."""

from typing import Any

import msgspec
from fastapi import FastAPI

from tallystick.server import replies
from tallystick.server.middleware import NEEDS_NO_KEY

Responses = dict[int | str, dict[str, Any]]

BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

_REFERENCE = "#/components/schemas/{name}"
_TYPES: dict[type, None] = {}
"""Every response type that a route has declared with `gives`, in order."""

_MEANINGS = {
    400: "The body or the path can't be used.",
    401: "The key is missing or wrong.",
    403: "The service doesn't allow this.",
    404: "There is no such run or file for this key.",
    408: "The body stopped arriving.",
    409: "It doesn't fit the state of the run or the file.",
    412: "The file exists, and was not to be replaced.",
    413: "The body is too large.",
    415: "The body is a form, not the file's bytes.",
    422: "The request is not valid.",
    429: "The key has too many runs in flight.",
    503: "The service can't do this now.",
    507: "The disk or the quota is full.",
}
_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
_SCHEMES = {
    "key": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
    "bearer": {"type": "http", "scheme": "bearer"},
}
_EVENT = {
    "type": "object",
    "required": ["event", "data"],
    "properties": {
        "id": {"type": "string", "description": "On stored events; for `Last-Event-ID`."},
        "event": {"type": "string"},
        "data": {
            "type": "string",
            "contentMediaType": "application/json",
            "contentSchema": {"type": "object", "required": ["type", "run_id"]},
        },
    },
}

EVENTS: Responses = {
    200: {
        "description": "The run's events, up to one `answer` or `error`.",
        "content": {"text/event-stream": {"itemSchema": _EVENT}},
    }
}
DOWNLOAD: Responses = {200: {"description": "The file, as an attachment.", "content": BYTES}}


def gives(kind: type, meaning: str, status: int = 200) -> Responses:
    _TYPES[kind] = None
    schema = {"$ref": _REFERENCE.format(name=kind.__name__)}
    return {status: {"description": meaning, "content": {"application/json": {"schema": schema}}}}


def refuses(*statuses: int) -> Responses:
    responses: Responses = {}
    for status in statuses:
        kind = replies.Invalid if status == 422 else replies.Problem
        responses |= gives(kind, _MEANINGS[status], status)
        if status in (429, 503):
            responses[status]["headers"] = _RETRY_AFTER
    return responses


def describe(app: FastAPI) -> dict[str, Any]:
    if app.openapi_schema is not None:
        return app.openapi_schema
    document = FastAPI.openapi(app)
    _, schemas = msgspec.json.schema_components(list(_TYPES), ref_template=_REFERENCE)
    components = document["components"]
    components["schemas"] |= schemas
    components["securitySchemes"] = _SCHEMES
    for path, operations in document["paths"].items():
        if not NEEDS_NO_KEY.fullmatch(path):
            for operation in operations.values():
                operation["security"] = [{name: []} for name in _SCHEMES]
                operation["responses"]["401"] = refuses(401)[401]
    return document
