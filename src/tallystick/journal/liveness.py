"""Telling whether the process that claimed a run still lives, with no heartbeat or timeout.

Each process holds a lock on one empty file, which the kernel frees when it dies.
"""

import os
from contextlib import closing, suppress
from pathlib import Path

from tallystick.core.file_lock import FileLock


class Presence:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self.token = os.urandom(8).hex()
        self._path = folder / self.token
        self._lock = FileLock(self._path)
        self._lock.try_to_take()

    def close(self) -> None:
        self._lock.close()
        self._path.unlink(missing_ok=True)


def is_alive(folder: Path, token: str) -> bool:
    """A dead process's file is removed."""
    path = folder / token
    if not path.exists():
        return False
    with closing(FileLock(path)) as lock:
        if not lock.try_to_take():
            return True
    with suppress(OSError):
        path.unlink()
    return False
