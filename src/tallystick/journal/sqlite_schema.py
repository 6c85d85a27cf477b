"""Opening the SQLite journal: privately, in WAL mode, and at the current format version."""

import os
import sqlite3
import time
from pathlib import Path

from tallystick.core.errors import JournalError

BUSY_SECONDS = 60
CHECKPOINT_PAGES = 8000
"""About 32 MB of log. Each checkpoint holds up every run in the process while the disk syncs."""

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE runs (
            n INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            workspace TEXT NOT NULL,
            owner TEXT,
            parent TEXT,
            status TEXT NOT NULL,
            created_at REAL NOT NULL,
            idempotency_key TEXT,
            driver TEXT
        )""",
        "CREATE INDEX runs_by_workspace ON runs (workspace)",
        "CREATE INDEX runs_by_owner ON runs (owner) WHERE owner IS NOT NULL",
        """CREATE UNIQUE INDEX runs_by_idempotency_key
            ON runs (idempotency_key, ifnull(owner, '')) WHERE idempotency_key IS NOT NULL""",
        """CREATE TABLE events (
            run INTEGER NOT NULL,
            seq INTEGER NOT NULL,
            at REAL NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (run, seq)
        )""",
    ),
)
"""The statements that lead to each format version from the one before. Only ever append."""


def connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        # SQLite gives its side files the mode of this one. Closing a descriptor of a database in
        # use would drop this process's locks on it, so an existing file is never opened here.
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        if _version(db, path) < len(MIGRATIONS):
            _enter_wal_mode(db)
            _migrate(db, path)
        # A commit reaches the kernel before it returns, so it outlives the process.
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")
    except BaseException:
        db.close()
        raise
    return db


def _version(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise JournalError(
            f"{path} was written by a newer version of Tallystick (format {version}; this one "
            f"reads up to {len(MIGRATIONS)}). Upgrade, or set TALLY_HOME to another folder."
        )
    return version


def _enter_wal_mode(db: sqlite3.Connection) -> None:
    """SQLite doesn't wait for this lock itself, and several processes may start together."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        for statements in MIGRATIONS[_version(db, path) :]:
            for statement in statements:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
