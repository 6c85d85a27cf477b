"""What a route may ask for: the service, the caller, and the caller's run."""

from typing import Annotated

from fastapi import Depends, Header, Request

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
