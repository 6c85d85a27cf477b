"""From the settings to a service that is ready to answer."""

import logging
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path

from tallystick.core.errors import UsageError
from tallystick.core.events import Options
from tallystick.dispatch.contract import Dispatch
from tallystick.dispatch.in_process import open_in_process
from tallystick.dispatch.logs import logging_and_counting, start_json_logs
from tallystick.dispatch.metrics import Metrics
from tallystick.runtime.options import options_from
from tallystick.runtime.runs import open_runs
from tallystick.server.limits import DEFAULT_MAX_STEPS
from tallystick.server.service import Service
from tallystick.server.users import Users
from tallystick.settings import Settings, load_settings

DEFAULT_WORKSPACE = Path("workspace")

_log = logging.getLogger(__name__)


def default_options(settings: Settings) -> Options:
    return options_from(settings, max_steps=DEFAULT_MAX_STEPS)


def take_over_logging(settings: Settings) -> None:
    """The service logs each request itself, so uvicorn logs only its warnings."""
    start_json_logs(settings)
    for name in ("uvicorn", "uvicorn.access"):
        logger = logging.getLogger(name)
        logger.handlers.clear()
        logger.propagate = name == "uvicorn"
    for notice in settings.notices:
        _log.warning("%s", notice)


@asynccontextmanager
async def open_service(
    settings: Settings, users: Users, options: Options
) -> AsyncIterator[Service]:
    """`options` are what every run starts from."""
    if users.are_separate:
        _check_separation(settings, options)
    metrics = Metrics()
    workspaces = {user.name: user.workspace for user in users.all}
    async with open_runs(settings) as runs:
        runs.resources.check(options)
        opening: AbstractAsyncContextManager[Dispatch]
        if settings.database_url:
            from tallystick.cluster.dispatch import open_cluster

            opening = open_cluster(runs, users.root)
        else:
            opening = open_in_process(runs, workspaces, logging_and_counting(metrics))
        async with opening as dispatch:
            yield Service(runs, dispatch, users, options, metrics)


def _check_separation(settings: Settings, options: Options) -> None:
    if options.no_sandbox:
        raise UsageError(
            "--no-sandbox would let each user of TALLY_API_KEYS read the others' files"
        )
    personal = settings.default_mcp_config
    if options.mcp_config is None and personal.exists():
        raise UsageError(
            f"all users of TALLY_API_KEYS would share the MCP servers in {personal}, which run "
            "outside the sandbox; move the file away, or name it with --mcp-config to allow that"
        )


@asynccontextmanager
async def open_from_environment() -> AsyncIterator[Service]:
    """Opens the service under an ASGI server, which does not say what address it listens on."""
    settings = load_settings()
    take_over_logging(settings)
    users = Users(settings, settings.workspace or DEFAULT_WORKSPACE)
    async with open_service(settings, users, default_options(settings)) as service:
        if users.generated_key:
            sys.stderr.write(
                "No API_KEY is set, so one was made for this start. For the page, add "
                f"/#key={users.generated_key} to the address that the server listens on.\n"
            )
        yield service
