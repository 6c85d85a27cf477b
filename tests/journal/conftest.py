import pytest

from tallystick.journal.sqlite import SqliteJournal


@pytest.fixture
async def open_journal(home):
    """Opens the one store again each time, as another process would."""
    opened = []

    async def another():
        opened.append(SqliteJournal(home))
        return opened[-1]

    yield another
    for journal in opened:
        await journal.close()


@pytest.fixture
async def journal(open_journal):
    return await open_journal()
