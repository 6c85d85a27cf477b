"""One writer at a time in a workspace, across processes.

A holder that dies frees the lock. A suspended holder loses the lock, and `fencing` then keeps it
from writing when it wakes.
"""

import asyncio
import os
import shutil
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import (
    AbstractContextManager,
    ExitStack,
    asynccontextmanager,
    closing,
    contextmanager,
    suppress,
)
from pathlib import Path
from weakref import WeakValueDictionary

from tallystick.core.file_lock import FileLock
from tallystick.workspace.fencing import holding, take_token

_FIRST_WAIT = 0.001
_LONGEST_WAIT = 0.02
_HEARTBEAT_SECONDS = 0.25
_GATE_STALL_SECONDS = 2


_queues: WeakValueDictionary[tuple[asyncio.AbstractEventLoop, Path], asyncio.Lock] = (
    WeakValueDictionary()
)


@asynccontextmanager
async def locked(folder: Path, stall_timeout: Callable[[], float]) -> AsyncIterator[None]:
    """Tasks queue in memory, and only the first polls the file, so waiting takes no thread.

    A holder that sends no heartbeat for `stall_timeout()` seconds loses the lock.
    """
    queue = _queues.setdefault((asyncio.get_running_loop(), folder), asyncio.Lock())
    async with queue:
        with closing(_LockFile(folder / "lock")) as lock:
            # The next in line holds the gate, so that a busy process can't starve the others.
            with closing(_LockFile(folder / "gate")) as gate:
                await gate.take(lambda: _GATE_STALL_SECONDS)
                await lock.take(stall_timeout)
            with _fenced(lock):
                yield


@contextmanager
def locked_if_free(folder: Path) -> Iterator[bool]:
    with closing(_LockFile(folder / "lock")) as lock, ExitStack() as stack:
        if is_ours := lock.try_to_take():
            stack.enter_context(_fenced(lock))
        yield is_ours


def _fenced(lock: "_LockFile") -> AbstractContextManager[None]:
    token = take_token(str(lock.path.parent))
    if not lock.is_in_place():
        # The lock is already lost. There must never be two tokens, so this one is removed.
        shutil.rmtree(token, ignore_errors=True)
    return holding(token)


class _LockFile:
    """The holder touches the file as a heartbeat. A waiter that sees none replaces the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path)
        self._timer: asyncio.TimerHandle | None = None

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._lock.close()

    def is_in_place(self) -> bool:
        try:
            return os.path.samestat(os.fstat(self._lock.descriptor), os.stat(self.path))
        except OSError:
            return False

    def try_to_take(self) -> bool:
        if not self.is_in_place():
            self.close()
            self._lock = FileLock(self.path)
        return self._lock.try_to_take()

    async def take(self, stall_timeout: Callable[[], float]) -> None:
        wait, silence, last_mtime = _FIRST_WAIT, 0.0, None
        while not self.try_to_take():
            mtime = os.fstat(self._lock.descriptor).st_mtime_ns
            if mtime != last_mtime:
                silence, last_mtime = 0.0, mtime
            elif silence > _HEARTBEAT_SECONDS and silence > stall_timeout():
                with suppress(OSError):  # Windows won't remove a file that is open.
                    self.path.unlink()
                silence = 0.0
            began = time.monotonic()
            await asyncio.sleep(wait)
            # Capped: a long sleep means that we were suspended, and perhaps the holder too.
            silence += min(time.monotonic() - began, _HEARTBEAT_SECONDS)
            wait = min(1.1 * wait, _LONGEST_WAIT)
        self._heartbeat()

    def _heartbeat(self) -> None:
        with suppress(OSError):
            os.utime(self._lock.descriptor if os.utime in os.supports_fd else self.path)
        self._timer = asyncio.get_running_loop().call_later(_HEARTBEAT_SECONDS, self._heartbeat)
