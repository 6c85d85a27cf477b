"""Finishing work that must not be left half done, even when its task is cancelled."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable
from typing import TypeVar

_T = TypeVar("_T")


async def uncancellable(work: Awaitable[_T], on_cancel: Callable[[], None] = lambda: None) -> _T:
    """Await `work`, deferring any cancellation, so that it ends before a lock is released."""
    future = asyncio.ensure_future(work)
    cancellation = None
    while not future.done():
        try:
            await asyncio.wait([future])
        except asyncio.CancelledError as error:
            cancellation = error
            on_cancel()
    if cancellation is None:
        return future.result()
    raise cancellation from None if future.cancelled() else future.exception()


async def in_thread(work: Callable[[], _T], on_cancel: Callable[[], None] = lambda: None) -> _T:
    running = asyncio.get_running_loop().run_in_executor(None, contextvars.copy_context().run, work)
    return await uncancellable(running, on_cancel)
