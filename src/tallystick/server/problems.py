"""Expected failures as HTTP responses."""

import json
import logging

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from starlette.responses import Response

from tallystick.core.errors import JournalError, RunBusy, RunNotFound, UsageError
from tallystick.core.redaction import Redactor
from tallystick.dispatch.contract import TooManyRuns
from tallystick.runtime.resuming import WrongStatus
from tallystick.server.bodies import EXAMPLES
from tallystick.server.limits import RETRY_AFTER_SECONDS
from tallystick.server.replies import Fault, Invalid, Problem, reply
from tallystick.server.service import Forbidden, Stopping
from tallystick.workspace.store import SnapshotError

STORE_IS_DOWN = "the store of runs can't be used now; the service's log says why"
RETRY_AFTER = {"Retry-After": str(RETRY_AFTER_SECONDS)}

EXPECTED = {
    RunNotFound: 404,
    Forbidden: 403,
    WrongStatus: 409,
    RunBusy: 409,
    UsageError: 422,
    TooManyRuns: 429,
    JournalError: 503,
    SnapshotError: 503,
    Stopping: 503,
    RequestValidationError: 422,
}
"""The HTTP status for each type of error. The first match wins."""

_MOST_FAULTS = 20
_MISSHAPEN = {"missing", "extra_forbidden", "json_invalid", "model_attributes_type"}

_log = logging.getLogger(__name__)
_valid_text = Redactor()


def problem(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    later = RETRY_AFTER if status in (429, 503) else {}
    return reply(Problem(_valid_text(message)), status, later | (headers or {}))


async def explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return reply(Invalid(_faults(error) + _example(request, error)), 422)
    status = next(status for kind, status in EXPECTED.items() if isinstance(error, kind))
    if status == 422:
        return reply(Invalid([Fault([], _valid_text(str(error)), "value_error")]), status)
    if isinstance(error, JournalError):
        _log.error("%s", error)
        return problem(status, STORE_IS_DOWN)
    return problem(status, str(error))


async def wrong_method(request: Request, error: Exception) -> Response:
    """Starlette would name the methods of only the first route that has the path."""
    path = getattr(request.scope.get("route"), "path_format", None)
    methods = ", ".join(request.app.openapi()["paths"].get(path, ["get"])).upper()
    message = f"this route takes {methods}"
    if path and path.startswith("/agent/workspace"):
        message += "; to upload, PUT the file's bytes to /agent/workspace/NAME"
    return problem(405, message, {"Allow": methods})


def _example(request: Request, error: RequestValidationError) -> list[Fault]:
    in_body = (fault for fault in error.errors() if fault["loc"][0] == "body")
    if not any(fault["type"] in _MISSHAPEN for fault in in_body):
        return []
    example = json.dumps(EXAMPLES[request.scope["route"].body_field.name])
    return [Fault(["body"], f"send JSON such as {example}", "example")]


def _faults(error: RequestValidationError) -> list[Fault]:
    """The input is not echoed: it may be long, or not valid text."""
    if isinstance(error.body, bytes):
        return [Fault(["body"], "send JSON, with Content-Type: application/json", "content_type")]
    return [
        Fault(
            [_valid_text(part) if isinstance(part, str) else part for part in fault["loc"]],
            _valid_text(fault["msg"]),
            fault["type"],
        )
        for fault in error.errors()[:_MOST_FAULTS]
    ]
