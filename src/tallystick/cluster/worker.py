"""A worker: it takes jobs from the queue, and drives each one's run from its journal."""

import asyncio
import logging

import procrastinate.worker
from procrastinate import JobContext, RetryStrategy
from procrastinate.job_context import AbortReason

from tallystick.cluster.notifications import Outbox
from tallystick.cluster.queue import QUEUE, TASK, Queue
from tallystick.cluster.recovery import Recovery
from tallystick.cluster.volume import check_volume, latest_workspace
from tallystick.core.errors import JournalError, UsageError
from tallystick.core.events import RunStopped
from tallystick.core.model import Retrying
from tallystick.dispatch.logs import logging_and_counting
from tallystick.dispatch.metrics import Metrics
from tallystick.dispatch.unattended import drive_unattended
from tallystick.journal.postgres import PostgresJournal
from tallystick.runtime.runs import Runs

DRAIN_SECONDS = 5
"""No heartbeat is sent while draining, so this must stay below `STALL_SECONDS`."""

_HEARTBEAT_SECONDS = 2
_FORGET_WORKER_SECONDS = 3600
_MOVED = Retrying("The run has moved to another worker.", attempt=1, delay=0)
_SHARED_SERVERS = (
    "A worker has a default mcp.json, whose servers all users would share, outside the sandbox. "
    "Move it away, or name it with `tally serve --mcp-config` to allow that."
)

_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, runs: Runs, concurrency: int, metrics: Metrics, stop: asyncio.Event) -> None:
        assert isinstance(runs.journal, PostgresJournal)
        self._runs = runs
        self._observer = logging_and_counting(metrics)
        self._stop = stop
        self._pool = runs.journal.pool
        self._outbox = Outbox(self._pool)
        self._queue = Queue(self._pool)
        self._active: set[int | None] = set()
        metrics.in_flight.set_function(self._active.__len__)
        self._has_seen_workspace = False
        self._volume_error: UsageError | None = None
        # A run's own errors end it as failed, so what `_drive` raises is temporary: retry forever.
        register = self._queue.app.task(name=TASK, pass_context=True, retry=RetryStrategy(wait=1))
        register(self._drive)
        self._fetcher = procrastinate.worker.Worker(
            self._queue.app,
            queues=[QUEUE],
            concurrency=concurrency,
            fetch_job_polling_interval=1,
            abort_job_polling_interval=_HEARTBEAT_SECONDS,
            update_heartbeat_interval=_HEARTBEAT_SECONDS,
            stalled_worker_timeout=_FORGET_WORKER_SECONDS,
            shutdown_graceful_timeout=DRAIN_SECONDS,
            delete_jobs="always",
            install_signal_handlers=False,
        )

    async def run(self) -> None:
        """Works until `stop` is set. Runs that don't end within `DRAIN_SECONDS` are requeued."""
        await self._check_volume()
        _log.info("worker started", extra={"concurrency": self._fetcher.concurrency})
        tasks = list(map(asyncio.create_task, (self._fetch(), self._recover(), self._stop.wait())))
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._stop.set()
            self._queue.connector.retries_outages = False
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self._outbox.flush()
        for task in done:
            task.result()
        if self._volume_error:
            raise self._volume_error
        _log.info("worker stopped")

    async def _check_volume(self) -> None:
        workspaces = await latest_workspace(self._pool)
        await check_volume(self._pool, self._runs.settings.home, workspaces)
        self._has_seen_workspace = bool(workspaces)

    async def _check_volume_late(self) -> None:
        """For a worker that started before any service had said where the workspace is."""
        try:
            await self._check_volume()
        except UsageError as error:
            self._volume_error = error
            self._stop.set()
            raise

    async def _fetch(self) -> None:
        """A worker that slept for an hour has been forgotten, and has to register again."""
        while not self._stop.is_set():
            try:
                await self._fetcher.run()  # type: ignore[no-untyped-call]
            except JournalError as error:
                _log.error("the queue can't be used: %s", error)
            if not self._stop.is_set():
                await asyncio.sleep(1)

    async def _recover(self) -> None:
        recovery = Recovery(self._pool, self._queue, self._outbox)
        while True:
            try:
                await recovery.sweep(self._fetcher.worker_id, self._active)
            except JournalError as error:
                _log.error("%s", error)
            await asyncio.sleep(_HEARTBEAT_SECONDS)

    async def _drive(self, context: JobContext, run_id: str) -> None:
        self._active.add(context.job.id)
        try:
            if not self._has_seen_workspace:
                await self._check_volume_late()
            query = "SELECT seq, crashes FROM tally_runs WHERE id = %s AND status = 'running'"
            for seq, crashes in await self._pool.rows(query, run_id):
                if crashes or context.job.attempts == 1:
                    self._outbox.live(run_id, seq, _MOVED)
                await self._drive_if_allowed(run_id)
        except JournalError as error:
            _log.error("the run waits for the journal: %s", error)
            raise
        except asyncio.CancelledError:
            if context.abort_reason() != AbortReason.USER_REQUEST:
                raise
        finally:
            self._active.discard(context.job.id)

    async def _drive_if_allowed(self, run_id: str) -> None:
        """Named users may not share a default `mcp.json`, and the service can't see a worker's."""
        if self._runs.settings.default_mcp_config.exists():
            state = await self._runs.state(run_id)
            if state.started.has_neighbours and state.options.mcp_config is None:
                await self._runs.stop(
                    run_id, RunStopped.failure("cannot_run", _SHARED_SERVERS), self._observer
                )
                self._outbox.stored(run_id)
                return
        await drive_unattended(self._runs, run_id, self._outbox, self._observer)
