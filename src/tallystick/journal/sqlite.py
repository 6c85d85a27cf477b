"""The journal for one machine: a SQLite file that any number of processes share.

Statements run on the event loop's own thread: a commit takes less time than a hop to another.
"""

import errno
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar, Unpack

from tallystick.core.disk_reserve import hold_reserve, release_reserve
from tallystick.core.errors import JournalError, RunBusy, RunNotFound
from tallystick.core.events import Event, RunStarted, RunStopped
from tallystick.core.journal import Driver, Entry, Lease, RunFilter, RunRow
from tallystick.journal.common import (
    decode_event,
    encode_event,
    new_run_id,
    runs_where,
    status_after,
    still_driven,
)
from tallystick.journal.group_commit import GroupCommit, raise_if_cancelled
from tallystick.journal.liveness import Presence, is_alive
from tallystick.journal.sqlite_schema import connect

_NEARLY_FULL_BYTES = 2**30
_T = TypeVar("_T")
_INSERT_EVENT = "INSERT INTO events (run, seq, at, body) VALUES (?, ?, ?, ?)"
_RELEASE = "UPDATE runs SET driver = NULL WHERE n = ?"


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise JournalError(f"can't use the journal {path}: {error}") from error


def _lacks_room(error: BaseException | None) -> bool:
    """SQLite reports a full disk as an I/O error when it is the log's index that can't grow."""
    if isinstance(error, sqlite3.Error):
        return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


class SqliteJournal:
    def __init__(self, home: Path) -> None:
        self.path = home / "journal.sqlite"
        self._drivers = home / "drivers"
        self._presence: Presence | None = None
        self._held: set[str] = set()
        self._groups = GroupCommit(self._transaction)
        self._db = self._with_room(lambda: connect(self.path))
        hold_reserve(home, if_free_below=_NEARLY_FULL_BYTES)

    def _with_room(self, work: Callable[[], _T]) -> _T:
        """On a full disk, release the disk reserve and try once more."""
        try:
            with _reporting(self.path):
                return work()
        except JournalError as error:
            if not (_lacks_room(error.__cause__) and release_reserve(self.path.parent)):
                raise
        with _reporting(self.path):
            return work()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with _reporting(self.path), self._db as db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    async def _write(
        self, write: Callable[[], _T], *, may_wait: bool = True, may_use_reserve: bool = True
    ) -> _T:
        """Return the result of `write` once it is committed. A lone run needs no group commit."""

        def commit() -> _T:
            with self._transaction():
                return write()

        alone = partial(self._with_room, commit) if may_use_reserve else commit
        is_grouped = may_wait and len(self._held) > 1
        return await self._groups.add(write, alone) if is_grouped else alone()

    async def create(self, started: RunStarted, *, idempotency_key: str | None = None) -> str:
        insert = partial(self._insert_run, started, idempotency_key)
        # A follow-up's parent could be deleted while it waited. The reserve is for finishing and
        # undoing the runs that exist, not for starting more.
        return await self._write(insert, may_wait=started.parent is None, may_use_reserve=False)

    def _insert_run(self, started: RunStarted, idempotency_key: str | None) -> str:
        if idempotency_key is not None:
            earlier = self._db.execute(
                "SELECT id FROM runs WHERE idempotency_key = ? AND owner IS ?",
                (idempotency_key, started.owner),
            ).fetchone()
            if earlier:
                return str(earlier[0])
        run_id, now = new_run_id(), time.time()
        n = self._db.execute(
            "INSERT INTO runs (id, workspace, owner, parent, status, created_at,"
            " idempotency_key) VALUES (?, ?, ?, ?, 'running', ?, ?)",
            (run_id, started.workspace, started.owner, started.parent, now, idempotency_key),
        ).lastrowid
        self._db.execute(_INSERT_EVENT, (n, 1, now, encode_event(started)))
        return run_id

    @asynccontextmanager
    async def claim(self, run_id: str, *, until_stop: bool = False) -> AsyncIterator[Lease]:
        """Only a driver's claim joins a group commit. Others are brief, and would block the run."""
        if run_id in self._held:
            raise still_driven(run_id)
        self._held.add(run_id)
        lease = None
        try:
            lease = await self._write(partial(self._take, run_id, until_stop), may_wait=until_stop)
            yield lease
        finally:
            self._held.remove(run_id)
            if lease and not lease.is_released:
                self._with_room(partial(self._db.execute, _RELEASE, (lease.n,)))

    def _take(self, run_id: str, until_stop: bool) -> "_SqliteLease":
        self._presence = self._presence or Presence(self._drivers)
        n = self._unclaimed(run_id)
        self._db.execute("UPDATE runs SET driver = ? WHERE n = ?", (self._presence.token, n))
        (seq,) = self._db.execute("SELECT max(seq) FROM events WHERE run = ?", (n,)).fetchone()
        return _SqliteLease(self, n, seq, until_stop)

    def _unclaimed(self, run_id: str) -> int:
        """The run's row number. Raises `RunBusy` if another process is driving the run."""
        row = self._db.execute("SELECT n, driver FROM runs WHERE id = ?", (run_id,)).fetchone()
        if row is None:
            raise RunNotFound(f"there is no run {run_id}")
        n, driver = row
        is_ours = self._presence and driver == self._presence.token
        if driver and not is_ours and is_alive(self._drivers, driver):
            raise still_driven(run_id)
        return int(n)

    async def driver(self, run_id: str) -> Driver:
        with _reporting(self.path):
            row = self._db.execute("SELECT driver FROM runs WHERE id = ?", (run_id,)).fetchone()
            if row is None or row[0] is None:
                return "none"
            return "alive" if is_alive(self._drivers, row[0]) else "dead"

    async def _append(self, n: int, entry: Entry, *, releases: bool) -> None:
        row = (n, entry.seq, entry.at, encode_event(entry.event))
        status = status_after(entry.event)

        def insert() -> None:
            self._db.execute(_INSERT_EVENT, row)
            if status:
                self._db.execute("UPDATE runs SET status = ? WHERE n = ?", (status, n))
            if releases:
                self._db.execute(_RELEASE, (n,))

        await self._write(insert)

    async def entries(self, run_id: str, *, after: int = 0) -> list[Entry]:
        with _reporting(self.path):
            rows = self._db.execute(
                "SELECT seq, at, body FROM events"
                " WHERE run = (SELECT n FROM runs WHERE id = ?) AND seq > ? ORDER BY seq",
                (run_id, after),
            )
            return [Entry(seq, at, decode_event(body)) for seq, at, body in rows]

    async def runs(self, *, limit: int | None = None, **wanted: Unpack[RunFilter]) -> list[RunRow]:
        where, values = runs_where(wanted, "n < (SELECT n FROM runs WHERE id = ?)")
        with _reporting(self.path):
            rows = self._db.execute(
                "SELECT id, workspace, owner, parent, status, created_at FROM runs"
                f" WHERE {where} ORDER BY n DESC LIMIT ?",
                (*values, -1 if limit is None else limit),
            )
            return [RunRow(*row) for row in rows]

    async def delete(self, run_id: str) -> None:
        if run_id in self._held:
            raise still_driven(run_id)
        try:
            self._with_room(lambda: self._delete(run_id, "ON"))
        except JournalError as error:
            if not _lacks_room(error.__cause__):
                raise
            # Overwriting a run's pages takes as much room in the log as the run has.
            self._empty_the_log()
            self._delete(run_id, "FAST")

    def _delete(self, run_id: str, overwriting: str) -> None:
        with self._transaction() as db:
            n = self._unclaimed(run_id)
            db.execute(f"PRAGMA secure_delete = {overwriting}")
            db.execute("DELETE FROM events WHERE run = ?", (n,))
            db.execute("DELETE FROM runs WHERE n = ?", (n,))

    async def shrink(self) -> None:
        """If there is no room to rewrite the file, SQLite still reuses its free pages."""
        self._empty_the_log()
        with suppress(sqlite3.Error):
            (free,) = self._db.execute("PRAGMA freelist_count").fetchone()
            if free * 10 > self._db.execute("PRAGMA page_count").fetchone()[0]:
                self._db.execute("VACUUM")
        self._empty_the_log()

    def _empty_the_log(self) -> None:
        with suppress(sqlite3.Error):
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    async def close(self) -> None:
        self._db.close()
        if self._presence:
            self._presence.close()


class _SqliteLease:
    """This lease can't be taken over: only its release, or the holder's death, frees the run."""

    def __init__(self, journal: SqliteJournal, n: int, seq: int, until_stop: bool) -> None:
        self.n = n
        self.is_released = False
        self._journal = journal
        self._seq = seq
        self._until_stop = until_stop

    async def append(self, event: Event) -> Entry:
        await self.check()
        entry = Entry(self._seq + 1, time.time(), event)
        releases = self._until_stop and isinstance(event, RunStopped)
        await self._journal._append(self.n, entry, releases=releases)
        self._seq, self.is_released = entry.seq, releases
        # A driver must learn of a change of status, but must not go on to a call once cancelled.
        if status_after(event) is None:
            await raise_if_cancelled()
        return entry

    async def check(self) -> None:
        if self.is_released:
            raise RunBusy("the run has stopped, and its claim has ended")
