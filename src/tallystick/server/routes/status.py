"""The service's health and metrics."""

import logging
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath

from fastapi import APIRouter, Response
from prometheus_client import generate_latest

from tallystick.core.errors import JournalError
from tallystick.server.openapi import gives
from tallystick.server.problems import RETRY_AFTER, STORE_IS_DOWN
from tallystick.server.replies import Health, reply
from tallystick.server.routes.context import TheService
from tallystick.server.service import Service

router = APIRouter(tags=["status"])

_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"

_log = logging.getLogger(__name__)


@router.head("/health", include_in_schema=False)
@router.get(
    "/health",
    responses=gives(Health, "Runs can be accepted.") | gives(Health, "They can't.", 503),
)
async def get_health(service: TheService) -> Response:
    """Checks the journal and the workspace. It doesn't call the model."""
    model, now = service.options.model, datetime.now(UTC).isoformat()
    # Anyone may ask, so neither the model's path nor a failure's details are given.
    if model.startswith("local:"):
        model = f"local:{PurePath(model.removeprefix('local:')).name}"
    if trouble := await _trouble(service):
        return reply(Health("unavailable", model, now, trouble), 503, RETRY_AFTER)
    return reply(Health("ok", model, now))


@router.get(
    "/metrics",
    responses={200: {"description": "Prometheus text.", "content": {"text/plain": {}}}},
)
async def get_metrics(service: TheService) -> Response:
    with suppress(JournalError):
        owned = {(user.name, str(user.workspace)) for user in service.users.all}
        running = await service.journal.runs(status="running")
        service.metrics.in_flight.set(sum((row.owner, row.workspace) in owned for row in running))
    return Response(generate_latest(service.metrics.registry), media_type=_PROMETHEUS)


async def _trouble(service: Service) -> str | None:
    if service.is_stopping:
        return "the service is stopping"
    if cause := await service.dispatch.trouble():
        _log.error("%s", cause)
        return STORE_IS_DOWN
    if not all(user.workspace.is_dir() for user in service.users.all):
        return "a workspace folder is gone"
    return None
