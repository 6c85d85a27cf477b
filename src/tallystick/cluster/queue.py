"""The job queue: Procrastinate, on the journal's connections. A job holds only a run's id."""

from collections.abc import Iterable
from typing import Any, LiteralString

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.connector import Notify
from procrastinate.exceptions import ConnectorException

from tallystick.cluster.notifications import listen
from tallystick.core.events import RunStopped
from tallystick.journal.postgres import force_stop
from tallystick.journal.postgres_pool import Connection, DatabaseDown, Pool, fetch

TASK = "drive_run"
QUEUE = "tallystick"


class Connector(PsycopgConnector):
    """Procrastinate stops a worker at its first error. So an outage is retried, until shutdown."""

    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self.retries_outages = True
        self._journal_pool = pool

    async def execute_query_all_async_with_connection(
        self, connection: Connection, query: LiteralString, **arguments: Any
    ) -> list[dict[str, Any]]:
        try:
            execute = super().execute_query_all_async_with_connection
            return list(await execute(connection, query, **arguments))
        except ConnectorException as error:
            # Procrastinate's SQL raises only when a job is gone, as after it was taken over.
            if isinstance(error.__cause__, psycopg.errors.RaiseException):
                return []
            raise error.__cause__ or error from None

    async def execute_query_one_async_with_connection(
        self, connection: Connection, query: LiteralString, **arguments: Any
    ) -> dict[str, Any]:
        rows = await self.execute_query_all_async_with_connection(connection, query, **arguments)
        return rows[0]

    async def execute_query_all_async(
        self, query: LiteralString, **arguments: Any
    ) -> list[dict[str, Any]]:
        execute = self.execute_query_all_async_with_connection
        while True:
            try:
                return await self._journal_pool.run(
                    lambda db: execute(db, query, **arguments), retry_for=1
                )
            except DatabaseDown:
                if not self.retries_outages:
                    raise

    async def execute_query_one_async(
        self, query: LiteralString, **arguments: Any
    ) -> dict[str, Any]:
        return (await self.execute_query_all_async(query, **arguments))[0]

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        await self.execute_query_all_async(query, **arguments)

    async def listen_notify(self, on_notification: Notify, channels: Iterable[str]) -> None:
        await listen(self._journal_pool, channels, on_notification)


class Queue:
    """The methods work in the caller's transaction, so a run and its job change together."""

    def __init__(self, pool: Pool) -> None:
        self.connector = Connector(pool)
        self.app = App(connector=self.connector)
        self.jobs = self.app.job_manager

    async def add(
        self, db: Connection, run_id: str, *, urgent: bool = False, lock: str | None = None
    ) -> None:
        """An `urgent` run goes before new ones. Runs that share a `lock` go one at a time."""
        task = self.app.configure_task(
            TASK, queue=QUEUE, priority=int(urgent), lock=lock, connection=db
        )
        job = await task.defer_async(run_id=run_id)
        await fetch(db, "UPDATE tally_runs SET job = %s WHERE id = %s", job, run_id)

    async def cancel(self, db: Connection, run_id: str, stopped: RunStopped) -> None:
        await force_stop(db, run_id, stopped)
        for (job,) in await fetch(db, "SELECT job FROM tally_runs WHERE id = %s", run_id):
            await self.jobs.cancel_job_by_id_async(job, abort=True, delete_job=True, connection=db)
