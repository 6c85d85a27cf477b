"""One writer at a time in a workspace, across processes. A holder that dies frees the lock."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

from tallystick.workspace.store import private

_FIRST_WAIT = 0.001
_LONGEST_WAIT = 0.02
_T = TypeVar("_T")

_queues: WeakValueDictionary[tuple[asyncio.AbstractEventLoop, Path], asyncio.Lock] = (
    WeakValueDictionary()
)

if sys.platform == "win32":
    import msvcrt

    def _set_lock(fd: int, *, held: bool) -> None:
        msvcrt.locking(fd, msvcrt.LK_NBLCK if held else msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _set_lock(fd: int, *, held: bool) -> None:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB if held else fcntl.LOCK_UN)


@asynccontextmanager
async def locked(folder: Path) -> AsyncIterator[None]:
    """Tasks queue in memory, and only the first polls the file, so waiting takes no thread."""
    queue = _queues.setdefault((asyncio.get_running_loop(), folder), asyncio.Lock())
    async with queue:
        with _LockFile(folder / "lock").opened() as lock:
            # The next in line holds the gate, so that a busy process can't starve the others.
            with _LockFile(folder / "gate").opened() as gate:
                await gate.take()
                await lock.take()
            yield


@contextmanager
def locked_if_free(folder: Path) -> Iterator[bool]:
    with _LockFile(folder / "lock").opened() as lock:
        yield lock.try_to_take()


class _LockFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._fd = -1
        self._held = False

    @contextmanager
    def opened(self) -> Iterator["_LockFile"]:
        with open(self._path, "ab", buffering=0, opener=private) as file:
            self._fd = file.fileno()
            try:
                yield self
            finally:
                # Closing is not enough while a forked child shares the descriptor.
                if self._held:
                    _set_lock(self._fd, held=False)

    def try_to_take(self) -> bool:
        try:
            _set_lock(self._fd, held=True)
        except (BlockingIOError, PermissionError):
            return False
        self._held = True
        return True

    async def take(self) -> None:
        wait = _FIRST_WAIT
        while not self.try_to_take():
            await asyncio.sleep(wait)
            wait = min(2 * wait, _LONGEST_WAIT)


async def to_the_end(work: Awaitable[_T], on_cancel: Callable[[], None] = lambda: None) -> _T:
    """Await `work`, putting off a cancellation until it is over: it must not outlive the lock."""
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
    return await to_the_end(asyncio.get_running_loop().run_in_executor(None, work), on_cancel)
