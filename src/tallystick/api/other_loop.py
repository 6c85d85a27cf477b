"""Awaiting work that must run on another thread's event loop.

`asyncio.run_coroutine_threadsafe` wakes the other thread for every call. With many runs in flight
those switches are costly, so the calls made in one iteration of the loop are sent together.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import copy_context
from typing import Any, Generic, TypeVar

_T = TypeVar("_T")
_Loop = asyncio.AbstractEventLoop


class _Call(Generic[_T]):
    """`begin` and `cancel` run on the other loop. `ended` belongs to the loop that waits."""

    def __init__(self, work: Callable[[], Awaitable[_T]]) -> None:
        self.ended: asyncio.Future[asyncio.Task[_T]] = asyncio.get_running_loop().create_future()
        self._work = work
        self._context = copy_context()
        self._task: asyncio.Task[_T] | None = None

    def begin(self) -> None:
        if not self.ended.cancelled():
            self._task = asyncio.create_task(self._perform(), context=self._context)
            self._task.add_done_callback(lambda task: _tell(self.ended.get_loop(), self._end, task))

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    async def _perform(self) -> _T:
        return await self._work()

    def _end(self, task: asyncio.Task[_T]) -> None:
        if not self.ended.cancelled():
            self.ended.set_result(task)


_unsent: dict[tuple[_Loop, _Loop], list[_Call[Any]]] = {}
"""The calls not yet sent, keyed by the loop that waits for them and the loop that runs them."""


async def run_on(loop: _Loop, work: Callable[[], Awaitable[_T]]) -> _T:
    """Cancelling this cancels the work. It raises RuntimeError if `loop` has closed."""
    call, here = _Call(work), asyncio.get_running_loop()
    if (here, loop) not in _unsent:
        here.call_soon(_send, here, loop)
    _unsent.setdefault((here, loop), []).append(call)
    try:
        task = await call.ended
    except asyncio.CancelledError:
        _tell(loop, call.cancel)
        raise
    return task.result()


def _send(here: _Loop, loop: _Loop) -> None:
    calls = _unsent.pop((here, loop))
    try:
        loop.call_soon_threadsafe(_begin, calls)
    except RuntimeError as error:
        for call in calls:
            if not call.ended.cancelled():
                call.ended.set_exception(error)


def _begin(calls: list[_Call[Any]]) -> None:
    for call in calls:
        call.begin()


def _tell(loop: _Loop, callback: Callable[..., None], *args: object) -> None:
    with suppress(RuntimeError):  # The loop has closed, so nothing there waits to be told.
        loop.call_soon_threadsafe(callback, *args)
