"""Bringing a database to the current format, Procrastinate's tables included."""

from importlib.util import find_spec
from pathlib import Path

from tallystick.core.errors import JournalError
from tallystick.journal.postgres_pool import Connection, fetch

MIGRATIONS = (
    """
    CREATE TABLE tally_runs (
        n bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        id text COLLATE "C" NOT NULL UNIQUE,
        workspace text NOT NULL,
        owner text,
        parent text,
        status text NOT NULL DEFAULT 'running',
        created_at float8 NOT NULL DEFAULT extract(epoch FROM clock_timestamp()),
        idempotency_key text,
        seq integer NOT NULL DEFAULT 1,       -- of the latest event
        epoch bigint NOT NULL DEFAULT 0,      -- of the one lease that may append
        job bigint,                           -- the latest that was queued for it
        crashes integer NOT NULL DEFAULT 0    -- workers lost since the latest event
    );
    CREATE INDEX ON tally_runs (created_at, n);
    CREATE INDEX ON tally_runs (workspace, created_at, n);
    CREATE INDEX ON tally_runs (owner, created_at, n);
    CREATE INDEX ON tally_runs (owner) WHERE status = 'running';
    CREATE UNIQUE INDEX ON tally_runs (idempotency_key, coalesce(owner, ''))
        WHERE idempotency_key IS NOT NULL;
    CREATE TABLE tally_events (
        run bigint NOT NULL REFERENCES tally_runs ON DELETE CASCADE,
        seq integer NOT NULL,
        at float8 NOT NULL,
        body text NOT NULL,                   -- jsonb would refuse NUL and reorder keys
        PRIMARY KEY (run, seq)
    );
    CREATE TABLE tally_folders (
        name text PRIMARY KEY,
        mark text NOT NULL,
        checked_at timestamptz NOT NULL DEFAULT now()
    )
    """,
)
"""The statements that lead to each format version from the one before. Only ever append."""

_OLDEST_SERVER = 14


async def migrate(db: Connection) -> None:
    """Call this in a transaction. If processes start together, one migrates and the rest wait."""
    encoding = db.info.parameter_status("server_encoding")
    if db.info.server_version < _OLDEST_SERVER * 10_000 or encoding not in ("UTF8", "SQL_ASCII"):
        raise JournalError(
            f"the journal needs PostgreSQL {_OLDEST_SERVER} or later and a UTF8 database; "
            f"this is {db.info.server_version // 10_000}, with {encoding}"
        )
    await db.execute("SELECT pg_advisory_xact_lock(hashtext('tally_format'), 0)")
    if await fetch(db, "SELECT WHERE to_regclass('tally_format') IS NULL"):
        await db.execute("CREATE TABLE tally_format AS SELECT 0 AS version, ''::text AS queue")
    ((version, queue),) = await fetch(db, "SELECT version, queue FROM tally_format")
    if version > len(MIGRATIONS):
        raise JournalError(
            f"the database was written by a newer version of Tallystick (format {version}; this "
            f"one reads up to {len(MIGRATIONS)}). Upgrade, or use another database."
        )
    queue_steps, queue = _queue_steps(queue)
    if steps := [*MIGRATIONS[version:], *queue_steps]:
        for step in steps:
            await db.execute(step)
        await fetch(db, "UPDATE tally_format SET version = %s, queue = %s", len(MIGRATIONS), queue)


def _queue_steps(applied: str) -> tuple[list[str], str]:
    """Procrastinate ships SQL files and leaves it to us to remember the last one applied."""
    package = find_spec("procrastinate")  # Not imported: most commands have no use for it.
    assert package and package.origin
    sql = Path(package.origin).parent / "sql"
    due = sorted(path for path in (sql / "migrations").glob("*.sql") if path.name > applied)
    files = due if applied else [sql / "schema.sql"]
    return [path.read_text("utf-8") for path in files], due[-1].name if due else applied
