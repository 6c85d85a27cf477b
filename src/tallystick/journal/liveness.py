"""Telling whether the process that claimed a run still lives, with no heartbeat or timeout.

Each process holds an exclusive lock on one empty file, which the kernel frees when it dies.
SQLite takes the lock, since it does so alike on every system.
"""

import os
import sqlite3
from contextlib import closing
from pathlib import Path


class Presence:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self.token = os.urandom(8).hex()
        self._path = folder / self.token
        self._lock = _lock(self._path)

    def close(self) -> None:
        self._lock.close()
        self._path.unlink(missing_ok=True)


def is_alive(folder: Path, token: str) -> bool:
    """A dead process's file is removed."""
    path = folder / token
    try:
        with closing(_lock(path)):
            pass
    except sqlite3.OperationalError as error:
        return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    path.unlink(missing_ok=True)
    return False


def _lock(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        db.close()
        raise
    return db
