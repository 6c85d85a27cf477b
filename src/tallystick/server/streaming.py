"""A run's events as server-sent events."""

import logging
from collections.abc import AsyncIterator
from contextlib import aclosing

import msgspec
from sse_starlette import EventSourceResponse, ServerSentEvent
from sse_starlette.sse import SendTimeoutError
from starlette.types import Receive, Scope, Send

from tallystick.server.following import CutShort, Follower, Frame
from tallystick.server.limits import DRAIN_SECONDS, HEARTBEAT_SECONDS, STALLED_READER_SECONDS
from tallystick.server.service import Service
from tallystick.views.payloads import unstored_error

_OTHER_LINE_ENDS = ("\x85", "\u2028", "\u2029")

_log = logging.getLogger(__name__)


class EventStream(EventSourceResponse):
    """If the service stops, a `reconnects` stream just closes; any other ends with an error."""

    def __init__(self, service: Service, run_id: str, *, after: int = 0, reconnects: bool) -> None:
        super().__init__(
            _events(Follower(service, run_id, after), reconnects),
            headers={"Cache-Control": "no-cache", "X-Run-Id": run_id},
            sep="\n",
            ping=HEARTBEAT_SECONDS,
            send_timeout=STALLED_READER_SECONDS,
            shutdown_grace_period=DRAIN_SECONDS + 2,
        )
        self._open_streams = service.metrics.streams

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            with self._open_streams.track_inprogress():
                await super().__call__(scope, receive, send)
        except SendTimeoutError:
            _log.warning("dropped a stream whose reader took nothing for too long")


async def _events(follower: Follower, reconnects: bool) -> AsyncIterator[ServerSentEvent]:
    try:
        async with aclosing(follower.frames()) as frames:
            async for frame in frames:
                yield _event(frame)
        return
    except CutShort as cut:
        if reconnects:
            return
        code, message = cut.code, str(cut)
    except Exception:
        _log.exception("a stream met an unexpected error")
        code, message = "internal_error", "The stream failed; the service's log has the details."
    yield _event(Frame(None, unstored_error(follower.run_id, follower.state, code, message)))


def _event(frame: Frame) -> ServerSentEvent:
    data = msgspec.json.encode(frame.payload).decode()
    # JSON allows these raw, but clients that use Python's `splitlines` would break there.
    for character in _OTHER_LINE_ENDS:
        data = data.replace(character, f"\\u{ord(character):04x}")
    number = None if frame.id is None else str(frame.id)
    return ServerSentEvent(data, event=frame.payload["type"], id=number, sep="\n")
