"""Choosing the journal that the settings ask for."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tallystick.core.journal import Journal
from tallystick.journal.sqlite import SqliteJournal
from tallystick.settings import Settings


@asynccontextmanager
async def open_journal(settings: Settings) -> AsyncIterator[Journal]:
    journal: Journal = SqliteJournal(settings.home)
    try:
        yield journal
    finally:
        await journal.close()
