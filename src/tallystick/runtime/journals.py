"""Choosing the journal that the settings ask for."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from tallystick.core.errors import UsageError
from tallystick.core.journal import Journal
from tallystick.journal.sqlite import SqliteJournal
from tallystick.settings import Settings


def require_database(settings: Settings) -> str:
    """The database's URL, once it is known that the code for it can be imported."""
    if not settings.database_url:
        raise UsageError(
            "this needs PostgreSQL: set TALLY_DATABASE_URL in the environment, "
            "such as postgresql://USER:PASSWORD@HOST/DATABASE"
        )
    if not (find_spec("psycopg") and find_spec("procrastinate")):
        raise UsageError(
            "TALLY_DATABASE_URL needs the `cluster` extra: in a clone, pip install '.[cluster]'"
        )
    return settings.database_url


@asynccontextmanager
async def open_journal(settings: Settings) -> AsyncIterator[Journal]:
    journal: Journal
    if settings.database_url:
        url = require_database(settings)
        from tallystick.journal.postgres import PostgresJournal

        journal = await PostgresJournal.open(url)
    else:
        journal = SqliteJournal(settings.home)
    try:
        yield journal
    finally:
        await journal.close()
