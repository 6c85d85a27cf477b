"""An exclusive lock on an open file, which the kernel frees when its process dies."""

import os
import sys
from pathlib import Path

if sys.platform == "win32":
    import msvcrt

    def _set_lock(descriptor: int, *, held: bool) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK if held else msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _set_lock(descriptor: int, *, held: bool) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if held else fcntl.LOCK_UN)


class FileLock:
    """Creates the file if it is missing. Two locks exclude each other even within one process."""

    def __init__(self, path: Path) -> None:
        self.descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
        self._is_held = False

    def try_to_take(self) -> bool:
        try:
            _set_lock(self.descriptor, held=True)
        except (BlockingIOError, PermissionError):
            return False
        self._is_held = True
        return True

    def close(self) -> None:
        # Closing is not enough while a forked child shares the descriptor.
        if self._is_held:
            _set_lock(self.descriptor, held=False)
        descriptor, self.descriptor, self._is_held = self.descriptor, -1, False
        if descriptor >= 0:
            os.close(descriptor)
