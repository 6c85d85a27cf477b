"""Listening on a port, and serving the HTTP API and the web page there until a signal comes."""

import ipaddress
import signal
import socket
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import uvicorn

from tallystick.cli.setup import with_flags
from tallystick.cli.terminal import err
from tallystick.core.errors import TallyError, UsageError
from tallystick.runtime.event_loop import run_to_end
from tallystick.server import startup
from tallystick.server.application import create_app
from tallystick.server.limits import DRAIN_SECONDS
from tallystick.server.service import Service
from tallystick.server.users import Users
from tallystick.settings import load_settings

if sys.platform != "win32":
    import resource

_BACKLOG = 4096
_OPEN_FILES = 65_536


def run_server(host: str, port: int, workspace: str | None, flags: dict[str, Any]) -> None:
    settings = load_settings()
    options = with_flags(startup.default_options(settings), flags)
    given = Path(workspace).expanduser() if workspace else None

    async def serve(listener: socket.socket, users: Users) -> None:
        async with startup.open_service(settings, users, options) as service:
            await _serve(service, listener)

    with _listen(host, port, has_key=bool(settings.api_key or settings.api_keys)) as listener:
        users = Users(settings, given or settings.workspace or startup.DEFAULT_WORKSPACE)
        startup.take_over_logging(settings)
        _allow_many_connections()
        run_to_end(serve(listener, users))


def _listen(host: str, port: int, *, has_key: bool) -> socket.socket:
    """Binds the port. This comes first, so that a second service on that port touches no run."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise UsageError(f"--host {host!r} is not an address of this machine") from error
    family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    if not has_key and not ipaddress.ip_address(address[0]).is_loopback:
        raise UsageError(
            f"set API_KEY or TALLY_API_KEYS to serve on {host}, which others can reach"
        )
    try:
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except OSError as error:
        cause = (error.strerror or "").partition(" (while")[0]
        raise TallyError(f"can't listen on {host}:{port}: {cause}") from error
    # Connections inherit this option. Without it, Nagle's algorithm delays each small write.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _allow_many_connections() -> None:
    """Raises the limit on open files, usually 1,024 or 256: a streamed run takes two sockets."""
    if sys.platform != "win32":
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


async def _serve(service: Service, listener: socket.socket) -> None:
    config = uvicorn.Config(
        create_app(lambda: nullcontext(service)),
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        backlog=_BACKLOG,
        timeout_graceful_shutdown=DRAIN_SECONDS + 3,
    )
    server = uvicorn.Server(config)
    # uvicorn re-raises the signal after its shutdown, before the service has been closed.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    _announce(service, listener)
    await server.serve([listener])


def _announce(service: Service, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
    users = service.users
    where = (
        f"the folders of {len(users.all)} users" if users.are_separate else users.all[0].workspace
    )
    err(f"Serving {where} with {service.options.model}.", "dim")
    if users.generated_key:
        err("No API_KEY is set, so this link holds one that was made for this start.", "dim")
        address += f"#key={users.generated_key}"
    err(f"Open {address}", "bold")
