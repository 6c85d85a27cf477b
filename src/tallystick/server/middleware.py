"""Middleware for every request: the API key check, the size limit, safe headers and logging."""

import asyncio
import logging
import re
import time
from http import HTTPMethod

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tallystick.dispatch.unattended import current_run
from tallystick.server import limits
from tallystick.server.limits import DEFAULT_MAX_UPLOAD_MB, MAX_BODY_BYTES
from tallystick.server.problems import problem
from tallystick.server.service import Service
from tallystick.server.users import User, Users

NEEDS_NO_KEY = re.compile(r"/(static/.*|health|docs|redoc|openapi\.json|favicon\.ico)?")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
# FastAPI's viewer at /redoc loads its code from elsewhere.
_REDOC_HEADERS = _HEADERS | {"Content-Security-Policy": "frame-ancestors 'none'"}
_CLIENT_LEFT = 499

_log = logging.getLogger("tallystick.http")


class Gate:
    """The key is checked before any of the body is read, and by default on every path."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        current_run.set(None)
        began, status = time.perf_counter(), 0
        path = scope["path"].removeprefix(scope.get("root_path", "").rstrip("/"))

        async def send_safely(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                defaults = _REDOC_HEADERS if path == "/redoc" else _HEADERS
                for name, value in defaults.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            await self._admit(path, scope, receive, send_safely)
        except ClientDisconnect:
            status = _CLIENT_LEFT
        except Exception:
            _log.exception("a request met an unexpected error")
            if not status:
                response = problem(500, "an unexpected error; the service's log has the details")
                await response(scope, receive, send_safely)
        finally:
            _record(scope, path, status or _CLIENT_LEFT, time.perf_counter() - began)

    async def _admit(self, path: str, scope: Scope, receive: Receive, send: Send) -> None:
        service: Service = scope["service"]
        headers = Headers(scope=scope)
        if not NEEDS_NO_KEY.fullmatch(path):
            scope["caller"] = _identify(service.users, headers)
            if scope["caller"] is None:
                refusal = problem(401, "Invalid API key", {"WWW-Authenticate": "Bearer"})
                await refusal(scope, receive, send)
                return
        if scope["method"] == "PUT":
            megabytes = service.settings.max_upload_mb or DEFAULT_MAX_UPLOAD_MB
            receive = _limited(receive, headers, megabytes * 2**20, "an upload")
        else:
            receive = _limited(receive, headers, MAX_BODY_BYTES, "a request's body")
        await self._app(scope, receive, send)


def _identify(users: Users, headers: Headers) -> User | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    key = headers.get("x-api-key") or (token if scheme.lower() == "bearer" else "")
    return users.identify(key.strip().encode("latin-1"))


def _limited(receive: Receive, headers: Headers, limit: int, what: str) -> Receive:
    """Starlette's size limit is fixed when the app is built, and its error omits the limit."""
    declared, received = int(headers.get("content-length", 0)), 0
    has_more = True

    async def receive_within_limit() -> Message:
        nonlocal received, has_more
        if declared <= limit:
            # Once the body is in, this only waits for the client to leave, which may take hours.
            seconds = limits.STALLED_BODY_SECONDS if has_more else None
            try:
                async with asyncio.timeout(seconds):
                    message = await receive()
            except TimeoutError:
                stalled = f"nothing of {what} arrived for {seconds:g} seconds"
                raise HTTPException(408, stalled, {"Connection": "close"}) from None
            has_more = message.get("more_body", False)
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        raise HTTPException(413, f"{what} may be {limit >> 20} MB at most")

    return receive_within_limit


def _record(scope: Scope, path: str, status: int, seconds: float) -> None:
    """The route's pattern is logged and not the path, which holds a client's own text."""
    is_asset = path.startswith("/static/")
    route = "/static" if is_asset else getattr(scope.get("route"), "path_format", "(other)")
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "(other)"
    scope["service"].metrics.count_request(method, route, status, seconds)
    caller = scope.get("caller")
    is_routine = status < 400 and route in ("/static", "/health", "/metrics")
    fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
    _log.log(
        logging.DEBUG if is_routine else logging.INFO,
        "request",
        extra=fields | {"user": caller and caller.name},
    )
