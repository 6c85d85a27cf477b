"""Driving the service's runs in its own process, each as a task that no connection owns."""

import asyncio
import contextvars
import logging
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from tallystick.agent.run import Listener
from tallystick.core.errors import JournalError, RunBusy
from tallystick.core.events import RunStarted, RunStopped
from tallystick.core.journal import RunRow
from tallystick.dispatch.contract import TooManyRuns, resuming_events
from tallystick.dispatch.feeds import Feeds
from tallystick.dispatch.unattended import drive_unattended
from tallystick.runtime.loading import KILLED, load_run
from tallystick.runtime.resuming import Resume
from tallystick.runtime.runs import CANCELLED, Runs

_RETRY_SECONDS = 1
_MAX_RESTARTS = 4
_GIVEN_UP = f"The service died {_MAX_RESTARTS + 1} times during this run, so it is not tried again."

_log = logging.getLogger(__name__)


class InProcess:
    """Implements `Dispatch`."""

    def __init__(self, runs: Runs, observer: Listener) -> None:
        self.feeds = Feeds()
        self._runs = runs
        self._journal = runs.journal
        self._observer = observer
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._in_flight: Counter[str | None] = Counter()
        self._stalled: dict[str, str] = {}

    async def submit(self, started: RunStarted, *, idempotency_key: str | None, limit: int) -> str:
        key, owner = idempotency_key, started.owner
        if key and (earlier := await self._journal.runs(owner=owner, idempotency_key=key)):
            return earlier[0].id
        with self._admitted(owner, limit):
            run_id = await self._journal.create(started, idempotency_key=key)
            # Two requests with one key may both have come this far, and got the same run.
            if run_id not in self._tasks:
                self._schedule(run_id, owner)
        return run_id

    async def resume(self, row: RunRow, how: Resume, *, limit: int) -> None:
        if row.id in self._tasks:
            raise RunBusy(f"run {row.id} is still being driven")
        with self._admitted(row.owner, limit):
            async with self._journal.claim(row.id) as lease:
                state = await load_run(self._journal, row.id)
                if state.status == "running":
                    # It could be claimed, and no task here has it, so its process has ended.
                    state.apply(KILLED)
                for event in resuming_events(state, how):
                    await lease.append(event)
            self._schedule(row.id, row.owner)
        self.feeds.stored(row.id)

    async def cancel(self, run_id: str) -> None:
        while task := self._tasks.get(run_id):
            task.cancel()
            await asyncio.wait([task])
        await self._runs.stop(run_id, CANCELLED, self._observer)
        self.feeds.stored(run_id)

    async def trouble(self) -> str | None:
        try:
            await self._journal.runs(limit=1)
        except JournalError as error:
            return str(error)
        return next(iter(self._stalled.values()), None)

    async def drain(self, seconds: float) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks.values(), timeout=seconds)

    async def recover(self, run_id: str, owner: str) -> None:
        """Resume an unfinished run, unless it keeps crashing the process.

        Each try appends a byte to a file that is removed afterwards, so its size counts crashes.
        """
        tries = self._runs.settings.home / "restarts" / run_id

        def clear(_: object = None) -> None:
            with suppress(OSError):
                tries.unlink()

        with suppress(OSError, RunBusy):
            tries.parent.mkdir(exist_ok=True)
            with tries.open("ab") as file:
                file.write(b".")
            if tries.stat().st_size > _MAX_RESTARTS:
                await self._runs.stop(
                    run_id, RunStopped.failure("worker_lost", _GIVEN_UP), self._observer
                )
                clear()
                return
        _log.info("carrying on an unfinished run", extra={"run_id": run_id})
        self._schedule(run_id, owner)
        self._tasks[run_id].add_done_callback(clear)

    async def close(self) -> None:
        """Unfinished runs are left as a crash would leave them, for the next start to resume."""
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _schedule(self, run_id: str, owner: str | None) -> None:
        def forget(_: object) -> None:
            del self._tasks[run_id]
            self._in_flight[owner] -= 1

        task = asyncio.create_task(self._drive(run_id), context=contextvars.Context())
        task.add_done_callback(forget)
        self._tasks[run_id] = task
        self._in_flight[owner] += 1

    @contextmanager
    def _admitted(self, owner: str | None, limit: int) -> Iterator[None]:
        """Holds a place under the owner's limit while the run is being stored."""
        if self._in_flight[owner] >= limit:
            raise TooManyRuns(limit)
        self._in_flight[owner] += 1
        try:
            yield
        finally:
            self._in_flight[owner] -= 1

    async def _drive(self, run_id: str) -> None:
        """Retries while the disk is full, or another process holds the run."""
        logged = None
        while True:
            try:
                await drive_unattended(self._runs, run_id, self.feeds, self._observer)
                return
            except RunBusy:
                pass
            except JournalError as error:
                if logged != str(error):
                    _log.error("the run waits for the journal: %s", error)
                self._stalled[run_id] = logged = str(error)
            finally:
                self.feeds.stored(run_id)
            try:
                await asyncio.sleep(_RETRY_SECONDS)
            finally:
                self._stalled.pop(run_id, None)


@asynccontextmanager
async def open_in_process(
    runs: Runs, workspaces: Mapping[str, Path], observer: Listener
) -> AsyncIterator[InProcess]:
    """Resumes the unfinished runs of these owners in these workspaces, but never a terminal's."""
    dispatch = InProcess(runs, observer)
    try:
        for owner, workspace in workspaces.items():
            rows = await runs.journal.runs(workspace=str(workspace), owner=owner, status="running")
            for row in reversed(rows):
                await dispatch.recover(row.id, owner)
        yield dispatch
    finally:
        await dispatch.close()
