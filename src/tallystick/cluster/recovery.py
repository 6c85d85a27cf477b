"""Queueing again the runs that no worker is driving. Every worker does this, every few seconds.

A stalled job is replaced rather than retried: its worker may wake, and mark that job as done.
"""

import logging
from collections.abc import Collection
from functools import partial

from procrastinate.jobs import Job, Status

from tallystick.cluster.notifications import Outbox
from tallystick.cluster.queue import QUEUE, Queue
from tallystick.core.events import RunStopped
from tallystick.journal.postgres import force_stop
from tallystick.journal.postgres_lease import RUN_LOCK
from tallystick.journal.postgres_pool import STALL_SECONDS, Connection, Pool, fetch

MAX_CRASHES = 5
"""A run fails once this many workers have died on it with no event stored in between."""

ISOLATE_AFTER = 3
"""After this many crashes, runs are driven one at a time.

A run that kills its worker also crashes the worker's other runs, and only it should fail.
"""

_GIVEN_UP = RunStopped.failure(
    "worker_lost", f"{MAX_CRASHES} workers in a row died at this step, so it is not tried again."
)
_JUST_RESTARTED = "SELECT WHERE pg_postmaster_start_time() > now() - interval '3 s'"
_JOBLESS = """
    SELECT id, job FROM tally_runs run WHERE status = 'running' AND owner IS NOT NULL
    AND NOT EXISTS (SELECT FROM procrastinate_jobs WHERE id = run.job AND status <= 'doing')"""
_COUNT_CRASH = """
    UPDATE tally_runs SET crashes = crashes + %s
    WHERE id = %s AND job IS NOT DISTINCT FROM %s AND status = 'running' RETURNING crashes"""

_log = logging.getLogger(__name__)


class Recovery:
    def __init__(self, pool: Pool, queue: Queue, outbox: Outbox) -> None:
        self._pool = pool
        self._queue = queue
        self._outbox = outbox
        self._earlier_strays: set[int | None] = set()

    async def sweep(self, worker_id: int | None, active: Collection[int | None]) -> None:
        """`active` are the jobs that this worker is carrying out."""
        if await self._pool.rows(_JUST_RESTARTED, retry_for=0):
            return  # Live workers have not yet had time to send a heartbeat.
        jobs = self._queue.jobs
        for job in await jobs.get_stalled_jobs(queue=QUEUE, seconds_since_heartbeat=STALL_SECONDS):
            await self._replace(job, crashed=True)
        # If the connection broke during a fetch, a job is assigned to us that we never received.
        # It must be seen in two sweeps, as one that was just fetched is not yet active either.
        ours = await jobs.list_jobs_async(status="doing", worker_id=worker_id or 0)
        strays = [job for job in ours if job.id not in active]
        for job in strays:
            if job.id in self._earlier_strays:
                await self._replace(job, crashed=False)
        self._earlier_strays = {job.id for job in strays}
        # Service runs with no job: copied from SQLite, or left unfinished by `tally resume`.
        for run_id, job_id in await self._pool.rows(_JOBLESS):
            await self._pool.transact(partial(self._requeue, run_id, job_id, False))

    async def _replace(self, job: Job, *, crashed: bool) -> None:
        run_id = str(job.task_kwargs["run_id"])
        if await self._pool.transact(partial(self._requeue, run_id, job.id, crashed)):
            await self._queue.jobs.finish_job(job, Status.ABORTED, delete_job=True)
            self._outbox.stored(run_id)

    async def _requeue(self, run_id: str, job: int | None, crashed: bool, db: Connection) -> bool:
        """Queues the run again, or gives up on it. Returns False if a live process holds it."""
        if not await fetch(db, f"SELECT WHERE pg_try_advisory_xact_lock({RUN_LOCK})", run_id):
            return False
        for (crashes,) in await fetch(db, _COUNT_CRASH, int(crashed), run_id, job):
            about = {"run_id": run_id, "crashes": crashes}
            if crashes >= MAX_CRASHES:
                _log.error("giving up on a run whose workers keep dying", extra=about)
                await force_stop(db, run_id, _GIVEN_UP)
            else:
                _log.warning("queueing a run that has no worker", extra=about)
                lock = "suspects" if crashes >= ISOLATE_AFTER else None
                await self._queue.add(db, run_id, urgent=True, lock=lock)
        return True
