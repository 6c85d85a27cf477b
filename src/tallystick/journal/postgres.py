"""The journal for several machines: two tables in PostgreSQL."""

import time
from contextlib import AbstractAsyncContextManager
from typing import Self, Unpack

from tallystick.core.events import RunStarted, RunStopped
from tallystick.core.journal import Driver, Entry, RunFilter, RunRow
from tallystick.journal.common import decode_event, encode_event, new_run_id, runs_where
from tallystick.journal.postgres_lease import RUN_LOCK, Leases, PostgresLease, TransactionHook
from tallystick.journal.postgres_pool import Connection, Pool, fetch, read_url
from tallystick.journal.postgres_schema import migrate

CONNECTIONS = 4
OUTAGE_RETRY_SECONDS = 30

_CREATE = """
    WITH run AS (
        INSERT INTO tally_runs (id, workspace, owner, parent, idempotency_key)
        VALUES (%s, %s, %s, %s, %s) ON CONFLICT DO NOTHING RETURNING n, created_at
    )
    INSERT INTO tally_events SELECT n, 1, created_at, %s FROM run RETURNING run"""
_EARLIER = """
    SELECT id FROM tally_runs
    WHERE id = %s OR (idempotency_key = %s AND owner IS NOT DISTINCT FROM %s)"""
_FORCE_STOP = """
    WITH run AS (
        UPDATE tally_runs SET epoch = epoch + 1, seq = seq + 1, status = %s, crashes = 0
        WHERE id = %s AND status IN ('running', 'paused') RETURNING n, seq
    )
    INSERT INTO tally_events SELECT n, seq, %s, %s FROM run"""
# A run with an owner is in the workers' queue. pg_locks shows a 64-bit key in two halves.
_DRIVER = f"""
    SELECT owner IS NOT NULL OR EXISTS (
        SELECT FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1
        AND (classid::bigint << 32 | objid::bigint) = {RUN_LOCK % "id"}
    ), epoch FROM tally_runs WHERE id = %s"""


class PostgresJournal:
    def __init__(self, url: str) -> None:
        self.pool = Pool(read_url(url), CONNECTIONS)
        self._leases = Leases(self.pool)

    @classmethod
    async def open(cls, url: str) -> Self:
        """A server that can't be reached is reported at once; a later outage is waited out."""
        journal = cls(url)
        try:
            await journal.pool.transact(migrate)
        except BaseException:
            await journal.close()
            raise
        journal.pool.retry_for = OUTAGE_RETRY_SECONDS
        return journal

    async def create(
        self,
        started: RunStarted,
        *,
        idempotency_key: str | None = None,
        hook: TransactionHook | None = None,
    ) -> str:
        """`hook` runs only if the run is new."""
        run_id = new_run_id()
        row = (run_id, started.workspace, started.owner, started.parent, idempotency_key)

        async def store(db: Connection) -> str:
            if not await fetch(db, _CREATE, *row, encode_event(started)):
                earlier = await fetch(db, _EARLIER, run_id, idempotency_key, started.owner)
                return str(earlier[0][0])
            if hook:
                await hook(db, run_id)
            return run_id

        return await self.pool.transact(store)

    def claim(
        self, run_id: str, *, until_stop: bool = False
    ) -> AbstractAsyncContextManager[PostgresLease]:
        """Every claim waits a moment for a stopped run's driver, so `until_stop` needs nothing."""
        return self._leases.claim(run_id)

    async def driver(self, run_id: str) -> Driver:
        for is_alive, epoch in await self.pool.rows(_DRIVER, run_id):
            return "alive" if is_alive else "dead" if epoch else "none"
        return "none"

    async def entries(self, run_id: str, *, after: int = 0) -> list[Entry]:
        rows = await self.pool.rows(
            "SELECT seq, at, body FROM tally_events"
            " WHERE run = (SELECT n FROM tally_runs WHERE id = %s) AND seq > %s ORDER BY seq",
            run_id,
            after,
        )
        return [Entry(seq, at, decode_event(body)) for seq, at, body in rows]

    async def runs(self, *, limit: int | None = None, **wanted: Unpack[RunFilter]) -> list[RunRow]:
        is_older = "(created_at, n) < (SELECT created_at, n FROM tally_runs WHERE id = ?)"
        where, values = runs_where(wanted, is_older)
        rows = await self.pool.rows(
            "SELECT id, workspace, owner, parent, status, created_at FROM tally_runs"
            f" WHERE {where.replace('?', '%s')} ORDER BY created_at DESC, n DESC LIMIT %s",
            *values,
            limit,
        )
        return [RunRow(*row) for row in rows]

    async def delete(self, run_id: str) -> None:
        async with self.claim(run_id):
            await self.pool.rows("DELETE FROM tally_runs WHERE id = %s", run_id)

    async def shrink(self) -> None:
        """PostgreSQL's own autovacuum does this."""

    async def close(self) -> None:
        await self._leases.close()
        await self.pool.close()


async def force_stop(db: Connection, run_id: str, stopped: RunStopped) -> None:
    """End a run that has not ended, without waiting for its driver, whose lease is then lost."""
    await fetch(db, _FORCE_STOP, stopped.status, run_id, time.time(), encode_event(stopped))
