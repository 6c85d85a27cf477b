"""A service's side of the cluster: it queues runs, and gets their updates from the workers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from tallystick.cluster.notifications import Outbox, relay
from tallystick.cluster.queue import Queue
from tallystick.cluster.volume import check_volume
from tallystick.core.errors import JournalError
from tallystick.core.events import RunStarted
from tallystick.core.journal import RunRow, wait_for_cancelled_worker
from tallystick.dispatch.contract import TooManyRuns, resuming_events
from tallystick.dispatch.feeds import Feeds
from tallystick.journal.postgres import PostgresJournal
from tallystick.journal.postgres_pool import Connection, fetch
from tallystick.runtime.loading import load_run
from tallystick.runtime.resuming import Resume
from tallystick.runtime.runs import CANCELLED, Runs

_PROBE_SECONDS = 2


class ClusterDispatch:
    """Implements `Dispatch`."""

    def __init__(self, journal: PostgresJournal) -> None:
        self.feeds = Feeds()
        self._journal = journal
        self._pool = journal.pool
        self._queue = Queue(journal.pool)
        self._outbox = Outbox(journal.pool)
        self._probe: asyncio.Task[str | None] | None = None

    async def submit(self, started: RunStarted, *, idempotency_key: str | None, limit: int) -> str:
        admit = partial(self._admit, started.owner, limit, urgent=False)
        return await self._journal.create(started, idempotency_key=idempotency_key, hook=admit)

    async def resume(self, row: RunRow, how: Resume, *, limit: int) -> None:
        async with self._journal.claim(row.id) as lease:
            events = resuming_events(await load_run(self._journal, row.id), how)
            await lease.extend(events, partial(self._admit, row.owner, limit, urgent=True))
        self._outbox.stored(row.id)

    async def cancel(self, run_id: str) -> None:
        """Works even if the worker is frozen. A live worker gets a moment to end its script."""
        await self._pool.transact(lambda db: self._queue.cancel(db, run_id, CANCELLED))
        self._outbox.stored(run_id)
        await wait_for_cancelled_worker(self._journal, run_id)

    async def trouble(self) -> str | None:
        if not self._probe or self._probe.done():
            self._probe = asyncio.create_task(self._check_database())
        probe = self._probe
        await asyncio.wait([probe], timeout=_PROBE_SECONDS)
        return probe.result() if probe.done() else "PostgreSQL does not answer"

    async def drain(self, seconds: float) -> None:
        await self._outbox.flush()

    async def _check_database(self) -> str | None:
        try:
            await self._pool.rows("SELECT")
        except JournalError as error:
            return str(error)
        return None

    async def _admit(
        self, owner: str | None, limit: int, db: Connection, run_id: str, *, urgent: bool
    ) -> None:
        """Queue the run within its owner's limit. The lock lasts until commit, so take it last."""
        await self._queue.add(db, run_id, urgent=urgent)
        await fetch(db, "SELECT pg_advisory_xact_lock(hashtext(%s), 1)", owner)
        query = "SELECT count(*) FROM tally_runs WHERE owner = %s AND status = 'running'"
        if (await fetch(db, query, owner))[0][0] > limit:
            raise TooManyRuns(limit)


@asynccontextmanager
async def open_cluster(runs: Runs, root: Path) -> AsyncIterator[ClusterDispatch]:
    """`root` is the workspace, or the folder that holds each user's workspace."""
    journal = runs.journal
    assert isinstance(journal, PostgresJournal)
    await check_volume(journal.pool, runs.settings.home, {root})
    journal.pool.retry_for = 0  # A client is told of an outage at once.
    dispatch = ClusterDispatch(journal)
    relaying = asyncio.create_task(relay(journal.pool, dispatch.feeds))
    try:
        yield dispatch
    finally:
        relaying.cancel()
        await asyncio.wait([relaying])
