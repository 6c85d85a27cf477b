"""Leases in PostgreSQL: the exclusive right to append to a run.

An advisory lock says that a live process has the run. The server frees it when the process dies,
or has been silent for `STALL_SECONDS`. Safety doesn't rest on that lock: each claim raises the
run's epoch, and an append is one statement that does nothing if its epoch is out of date.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from tallystick.core.errors import JournalError, RunBusy, RunNotFound
from tallystick.core.events import Event
from tallystick.core.journal import Entry
from tallystick.journal.common import encode_event, status_after, still_driven
from tallystick.journal.postgres_pool import STALL_SECONDS, Connection, Pool, fetch

TransactionHook = Callable[[Connection, str], Awaitable[None]]
"""Called with a run's id in the transaction that changes it. If it raises, both roll back."""

RUN_LOCK = "hashtextextended(%s, 0)"

_PING_SECONDS = 1
_WAIT_IF_RUNNING_SECONDS = 0.2
_WAIT_IF_STOPPED_SECONDS = 2
"""A driver stores the stop just before it releases the lock, so that is worth waiting for."""

_CLAIM = f"""
    WITH lock AS MATERIALIZED (SELECT pg_try_advisory_lock({RUN_LOCK}) AS is_ours),
    claimed AS (
        UPDATE tally_runs SET epoch = epoch + 1
        WHERE id = %s AND (SELECT is_ours FROM lock) RETURNING epoch, seq
    )
    SELECT is_ours, epoch, seq FROM lock LEFT JOIN claimed ON true"""
_APPEND = """
    WITH run AS (
        UPDATE tally_runs SET seq = %s, status = coalesce(%s, status), crashes = 0
        WHERE id = %s AND epoch = %s RETURNING n
    ), added AS (
        INSERT INTO tally_events SELECT n, %s, %s, %s FROM run ON CONFLICT DO NOTHING
    )
    SELECT n FROM run"""


class PostgresLease:
    def __init__(self, pool: Pool, run_id: str, epoch: int, seq: int) -> None:
        self._pool = pool
        self._run_id = run_id
        self._epoch: int | None = epoch
        self._seq = seq

    async def append(self, event: Event) -> Entry:
        return (await self.extend([event]))[0]

    async def extend(
        self, events: Sequence[Event], hook: TransactionHook | None = None
    ) -> list[Entry]:
        """With a `hook`, the events and the hook are one transaction."""
        entries = [Entry(seq, time.time(), e) for seq, e in enumerate(events, self._seq + 1)]
        # An append that fails may have been stored all the same, so a failure ends the lease.
        epoch, self._epoch = self._epoch, None

        async def store(db: Connection) -> None:
            for entry in entries:
                run = (entry.seq, status_after(entry.event), self._run_id, epoch)
                event = (entry.seq, entry.at, encode_event(entry.event))
                if not await fetch(db, _APPEND, *run, *event):
                    raise self._lost()
            if hook:
                await hook(db, self._run_id)

        await (self._pool.transact(store) if hook else self._pool.run(store))
        self._epoch, self._seq = epoch, entries[-1].seq
        return entries

    async def check(self) -> None:
        query = "SELECT FROM tally_runs WHERE id = %s AND epoch = %s"
        if not await self._pool.rows(query, self._run_id, self._epoch):
            raise self._lost()

    def _lost(self) -> RunBusy:
        return RunBusy(f"run {self._run_id} was cancelled or taken over by another process")


class Leases:
    """All of a process's locks are held on one connection."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._lock_pool = Pool(pool.conninfo, 1, self._relock)
        self._claimed: set[str] = set()
        self._locked: set[str] = set()
        self._pinging: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def claim(self, run_id: str) -> AsyncIterator[PostgresLease]:
        self._pinging = self._pinging or asyncio.create_task(self._ping())
        began = time.monotonic()
        while not (lease := await self._try_claim(run_id)):
            found = await self._pool.rows("SELECT status FROM tally_runs WHERE id = %s", run_id)
            if not found:
                raise RunNotFound(f"there is no run {run_id}")
            wait = _WAIT_IF_RUNNING_SECONDS if found == [("running",)] else _WAIT_IF_STOPPED_SECONDS
            if time.monotonic() - began > wait:
                raise still_driven(run_id)
            await asyncio.sleep(0.02)
        try:
            yield lease
        finally:
            await asyncio.shield(self._release(run_id))

    async def _try_claim(self, run_id: str) -> PostgresLease | None:
        if run_id in self._claimed:
            return None
        self._claimed.add(run_id)
        try:
            rows = await self._lock_pool.rows(
                _CLAIM, run_id, run_id, retry_for=self._pool.retry_for
            )
        except BaseException:
            await asyncio.shield(self._release(run_id))
            raise
        is_ours, epoch, seq = rows[0]
        if epoch is not None:
            self._locked.add(run_id)
            return PostgresLease(self._pool, run_id, epoch, seq)
        if is_ours:
            await asyncio.shield(self._release(run_id))
        else:
            self._claimed.remove(run_id)
        return None

    async def _release(self, run_id: str) -> None:
        self._locked.discard(run_id)
        with suppress(JournalError):  # A broken connection holds nothing.
            await self._lock_pool.rows(f"SELECT pg_advisory_unlock({RUN_LOCK})", run_id)
        self._claimed.remove(run_id)

    async def _relock(self, db: Connection) -> None:
        """Runs on each reconnection. If a run was taken meanwhile, its epoch stops our appends."""
        await db.execute(f"SET idle_session_timeout = '{STALL_SECONDS}s'")
        query = f"SELECT pg_try_advisory_lock({RUN_LOCK % 'id'}) FROM unnest(%s::text[]) id"
        await fetch(db, query, list(self._locked))

    async def _ping(self) -> None:
        while True:
            await asyncio.sleep(_PING_SECONDS)
            with suppress(JournalError):
                await self._lock_pool.rows("SELECT")

    async def close(self) -> None:
        if self._pinging:
            self._pinging.cancel()
            await asyncio.wait([self._pinging])
        await self._lock_pool.close()
