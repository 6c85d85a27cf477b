"""What a route may ask for: the service, the caller, and the caller's run."""

from typing import Annotated

from fastapi import Depends, Header, Request

from tallystick.core.errors import UsageError
from tallystick.core.journal import RunRow
from tallystick.server.service import Service
from tallystick.server.users import User


async def _service(request: Request) -> Service:
    service: Service = request.scope["service"]
    return service


async def _caller(request: Request) -> User:
    caller: User = request.scope["caller"]
    return caller


async def _own_run(run_id: str, request: Request) -> RunRow:
    return await (await _service(request)).find(await _caller(request), run_id)


async def refuse_unknown_query(request: Request) -> None:
    """If ignored, `?dry_run=true` would really undo, and `?page=2` would return the first page."""
    route = request.scope["route"].dependant
    known = [field.alias for field in route.query_params]
    if request.query_params.keys() - known:
        if known:
            raise UsageError(f"the query may hold only {' and '.join(known)}; see /docs")
        instead = [f"the {field.alias} header" for field in route.header_params]
        instead += ["a JSON body" for _ in route.body_params]
        raise UsageError("; use ".join(["this route takes no query", *instead]))


TheService = Annotated[Service, Depends(_service)]
Caller = Annotated[User, Depends(_caller)]
OwnRun = Annotated[RunRow, Depends(_own_run)]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=255,
        description="Sending the same request with it again gives the same run.",
    ),
]
