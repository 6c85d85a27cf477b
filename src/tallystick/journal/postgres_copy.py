"""Copying a SQLite journal into PostgreSQL: all of it or none, and never a run twice."""

import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

from msgspec import Struct

from tallystick.core.errors import JournalError, RunBusy
from tallystick.journal.liveness import is_alive
from tallystick.journal.postgres import PostgresJournal
from tallystick.journal.postgres_pool import Connection, fetch
from tallystick.journal.sqlite_schema import connect

_COLUMNS = "id, workspace, owner, parent, status, created_at, idempotency_key"
_STAGE = f"""
    CREATE TEMP TABLE new_runs ON COMMIT DROP AS SELECT n, {_COLUMNS} FROM tally_runs LIMIT 0;
    CREATE TEMP TABLE new_events (LIKE tally_events) ON COMMIT DROP"""
_ADD_RUNS = f"""
    INSERT INTO tally_runs ({_COLUMNS}, seq) SELECT {_COLUMNS}, 0 FROM new_runs
    WHERE NOT EXISTS (SELECT FROM tally_runs WHERE id = new_runs.id) ORDER BY n"""
_ARRIVING = "new_events e JOIN new_runs ON new_runs.n = e.run JOIN tally_runs r USING (id)"
_DIVERGED = f"""
    SELECT id FROM {_ARRIVING} JOIN tally_events old ON (old.run, old.seq) = (r.n, e.seq)
    WHERE old.body <> e.body LIMIT 1"""
_ADD_EVENTS = f"""
    WITH added AS (
        INSERT INTO tally_events SELECT r.n, e.seq, e.at, e.body FROM {_ARRIVING}
        WHERE e.seq > r.seq RETURNING run, seq
    ), grown AS (SELECT run, max(seq) AS seq, count(*) FROM added GROUP BY run)
    UPDATE tally_runs r SET seq = grown.seq, status = new_runs.status, epoch = epoch + 1
    FROM grown, new_runs WHERE r.n = grown.run AND r.id = new_runs.id RETURNING count"""


class Copied(Struct, frozen=True):
    """`unchanged` runs were in PostgreSQL already, with all their events."""

    runs: int
    events: int
    unchanged: int


async def copy_journal(path: Path, url: str) -> Copied:
    """A run that was copied before, and has continued in SQLite since, gets its later events."""
    journal = await PostgresJournal.open(url)
    try:
        with closing(connect(path)) as source:
            source.execute("BEGIN")
            for run_id, driver in source.execute("SELECT id, driver FROM runs WHERE driver > ''"):
                if is_alive(path.parent / "drivers", driver):
                    raise RunBusy(f"run {run_id} is being driven; stop that process first")
            return await journal.pool.transact(partial(_copy, source))
    except (sqlite3.Error, OSError) as error:
        raise JournalError(f"can't read the journal {path}: {error}") from error
    finally:
        await journal.close()


async def _copy(source: sqlite3.Connection, db: Connection) -> Copied:
    await db.execute(_STAGE)
    for table, columns in (("runs", f"n, {_COLUMNS}"), ("events", "run, seq, at, body")):
        async with db.cursor().copy(f"COPY new_{table} FROM STDIN") as copy:
            for row in source.execute(f"SELECT {columns} FROM {table}"):
                await copy.write_row(row)
    await db.execute(f"{_ADD_RUNS}; ANALYZE new_runs, new_events, tally_runs")
    if diverged := await fetch(db, _DIVERGED):
        raise JournalError(
            f"run {diverged[0][0]} has gone on differently in the two journals, so nothing was "
            "copied. Delete it from one of them, and try again."
        )
    counts = [count for (count,) in await fetch(db, _ADD_EVENTS)]
    (total,) = source.execute("SELECT count(*) FROM runs").fetchone()
    return Copied(len(counts), sum(counts), total - len(counts))
