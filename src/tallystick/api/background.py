"""An agent's own event loop, in a thread: submitting work to it, and calling the caller back.

Connections, MCP servers and the embedded model belong to the loop that opened them. Keeping that
loop apart from the callers' lets them outlive any one `asyncio.run`, and serve every thread.
"""

import asyncio
import atexit
import inspect
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from tallystick.api.other_loop import run_on
from tallystick.core.errors import UsageError
from tallystick.runtime.event_loop import new_loop

MAX_THREADS = 256
"""How many blocking tools may run at once. A thread is started only when none is free."""

_CLOSING_SECONDS = 15
_CLOSED = "the agent was closed during this call"

_T = TypeVar("_T")
Work = Callable[[], Coroutine[Any, Any, _T]]
_Inbox = SimpleQueue[Callable[[], None] | None]

_caller: ContextVar[asyncio.AbstractEventLoop | _Inbox] = ContextVar("caller")


class Job(Generic[_T]):
    """Work on the agent's loop. `outcome` is set only once it has ended, even after `cancel`."""

    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        work: Work[_T],
        caller: asyncio.AbstractEventLoop | _Inbox,
    ) -> None:
        self.outcome: Future[_T] = Future()
        self.outcome.set_running_or_notify_cancel()
        self._loop = loop
        loop.call_soon_threadsafe(self._begin, work, caller)

    def _begin(self, work: Work[_T], caller: asyncio.AbstractEventLoop | _Inbox) -> None:
        _caller.set(caller)
        self._task = self._loop.create_task(work())
        self._task.add_done_callback(self._settle)

    def _settle(self, task: asyncio.Task[_T]) -> None:
        if task.cancelled():
            self.outcome.set_exception(UsageError(_CLOSED))
        elif error := task.exception():
            self.outcome.set_exception(error)
        else:
            self.outcome.set_result(task.result())

    def cancel(self) -> None:
        with suppress(RuntimeError):  # The loop has closed, so the work has ended.
            self._loop.call_soon_threadsafe(lambda: self._task.cancel())

    async def abandon(self) -> None:
        """Cancel, and wait for the end, so that the run is free to be resumed."""
        if not self.outcome.done():
            self.cancel()
            with suppress(Exception):
                await asyncio.shield(asyncio.wrap_future(self.outcome))


class Background:
    """`on_close` is awaited once every job has ended."""

    def __init__(self, on_close: Work[None]) -> None:
        self._pid = os.getpid()
        self._loop = new_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(MAX_THREADS, "tallystick"))
        self._stopping = asyncio.Event()
        self._on_close = on_close
        self._jobs: dict[Future[Any], Job[Any]] = {}
        self._thread = threading.Thread(target=self._serve, name="tallystick", daemon=True)
        atexit.register(self.close)
        self._thread.start()

    @property
    def is_usable(self) -> bool:
        """A forked process has no copy of the thread."""
        return self._pid == os.getpid() and self._thread.is_alive()

    def _serve(self) -> None:
        # `asyncio.run` would end by starting a thread, which an exiting interpreter refuses.
        asyncio.set_event_loop(self._loop)
        serving = self._loop.create_task(self._until_stopped())
        try:
            while not serving.done():
                # If the user's code raises these, they end only that job, and reach its caller.
                with suppress(KeyboardInterrupt, SystemExit):
                    self._loop.run_until_complete(serving)
            self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        finally:
            self._loop.close()
            atexit.unregister(self.close)
            # Another thread may have begun a call while this one was closing.
            for outcome in self._jobs.copy():
                outcome.set_exception(UsageError(_CLOSED))

    async def _until_stopped(self) -> None:
        await self._stopping.wait()
        await asyncio.gather(*(job.abandon() for job in self._jobs.copy().values()))
        await self._on_close()

    def _start(self, work: Work[_T], caller: asyncio.AbstractEventLoop | _Inbox) -> Job[_T]:
        job = Job(self._loop, work, caller)
        self._jobs[job.outcome] = job
        job.outcome.add_done_callback(self._jobs.pop)
        return job

    def start(self, work: Work[_T]) -> Job[_T]:
        return self._start(work, asyncio.get_running_loop())

    async def call(self, work: Work[_T]) -> _T:
        job = self.start(work)
        try:
            return await asyncio.wrap_future(job.outcome)
        finally:
            await job.abandon()

    def call_blocking(self, work: Work[_T]) -> _T:
        if threading.current_thread() is self._thread:
            raise UsageError("an async tool can't block on its own agent: await the async method")
        inbox: _Inbox = SimpleQueue()
        job = self._start(work, inbox)
        job.outcome.add_done_callback(lambda _: inbox.put(None))
        try:
            while errand := inbox.get():
                errand()
        except BaseException:
            job.cancel()
            job.outcome.exception()
            raise
        return job.outcome.result()

    def stop(self) -> None:
        """Doesn't wait, so the garbage collector may call it from any thread."""
        if self.is_usable:
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._stopping.set)

    def close(self) -> None:
        self.stop()
        if self.is_usable and threading.current_thread() is not self._thread:
            self._thread.join(_CLOSING_SECONDS)


async def on_callers_loop(work: Callable[[], Awaitable[_T]]) -> _T:
    """The user's async code may hold things that belong to the loop which awaits the run."""
    caller = _caller.get()
    return await (run_on(caller, work) if isinstance(caller, asyncio.AbstractEventLoop) else work())


async def call_back(function: Callable[[], object]) -> object:
    """A blocking caller runs `function` itself, so that Ctrl-C reaches an `input()` in it."""
    caller = _caller.get()
    if isinstance(caller, asyncio.AbstractEventLoop):
        value = await asyncio.to_thread(function)
    else:
        outcome: Future[object] = Future()
        caller.put(partial(_run_errand, function, outcome))
        value = await asyncio.wrap_future(outcome)
    return await on_callers_loop(lambda: value) if inspect.isawaitable(value) else value


def _run_errand(function: Callable[[], object], outcome: Future[object]) -> None:
    if outcome.set_running_or_notify_cancel():
        outcome.set_result(function())
