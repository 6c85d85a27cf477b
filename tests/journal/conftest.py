import pytest

from tallystick.journal.sqlite import SqliteJournal
from tests.journal.server import PostgresServer, find_programs, sql


@pytest.fixture(scope="session")
def postgres():
    if not find_programs():
        pytest.skip("PostgreSQL is not installed")
    with PostgresServer() as server:
        yield server


@pytest.fixture
def database(postgres, monkeypatch):
    """The URL of an empty database, with the environment pointing at it."""
    url = postgres.url("postgres")
    sql(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    monkeypatch.setenv("TALLY_DATABASE_URL", url)
    return url


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue("database") if request.param == "postgres" else None


@pytest.fixture
async def open_journal(home, url):
    """Opens the one store again each time, as another process would."""
    opened = []

    async def another():
        if url:
            from tallystick.journal.postgres import PostgresJournal

        opened.append(await PostgresJournal.open(url) if url else SqliteJournal(home))
        return opened[-1]

    yield another
    for journal in opened:
        await journal.close()


@pytest.fixture
async def journal(open_journal):
    return await open_journal()
