"""Opening the service when the ASGI server starts, and winding it down when it is told to stop."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from types import FrameType

from starlette.types import ASGIApp, Receive, Scope, Send

from tallystick.core.errors import TallyError
from tallystick.server.problems import problem
from tallystick.server.service import Service

Opener = Callable[[], AbstractAsyncContextManager[Service]]


class Lifetime:
    """Implements the lifespan protocol directly, so that a wrong setting shows no traceback."""

    def __init__(self, app: ASGIApp, opener: Opener) -> None:
        self._app = app
        self._opener = opener
        self._service: Service | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        elif self._service is None:
            await problem(503, "the service needs ASGI lifespan events")(scope, receive, send)
        else:
            scope["service"] = self._service
            await self._app(scope, receive, send)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        async with AsyncExitStack() as stack:
            try:
                self._service = await stack.enter_async_context(self._opener())
            except Exception as error:
                await send({"type": "lifespan.startup.failed", "message": f"Error: {error}"})
                if isinstance(error, TallyError):
                    return
                raise
            await stack.enter_async_context(_stopped_by_signals(self._service))
            await send({"type": "lifespan.startup.complete"})
            await receive()
        await send({"type": "lifespan.shutdown.complete"})


@asynccontextmanager
async def _stopped_by_signals(service: Service) -> AsyncIterator[None]:
    """Stops the service on a signal, without waiting for the lifespan's shutdown event.

    uvicorn sends that event only once all responses have ended, and streams wait for the stop.
    """
    loop, told = asyncio.get_running_loop(), asyncio.Event()

    async def stop_when_told() -> None:
        await told.wait()
        await service.stop()

    def handle(number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(told.set)
        theirs[number](number, frame)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    theirs = {int(n): handler for n in numbers if callable(handler := signal.getsignal(n))}
    for number in theirs:
        signal.signal(number, handle)
    stopping = asyncio.create_task(stop_when_told())
    try:
        yield
        if told.is_set():
            await stopping
    finally:
        stopping.cancel()
        for number, handler in theirs.items():
            if signal.getsignal(number) is handle:
                signal.signal(number, handler)
