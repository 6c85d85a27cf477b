"""What is particular to the journal in PostgreSQL."""

import asyncio
import importlib.resources

import pytest

from tallystick.core.errors import JournalError, RunBusy, UsageError
from tallystick.core.events import Options, RunStarted, RunStopped
from tests.journal.server import PASSWORD, free_port, sql

pytest.importorskip("procrastinate")
from tallystick.journal.postgres import PostgresJournal

STARTED = RunStarted("Goal", "/w", Options(model="m"))
CUT = "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE application_name = %s"
LOCKS = """
    SELECT count(*) FROM pg_locks JOIN pg_database ON database = oid
    WHERE locktype = 'advisory' AND datname = current_database()"""


@pytest.fixture
def url(database):
    return database


async def test_processes_that_start_together_set_the_schema_up_once(open_journal, url):
    journals = await asyncio.gather(*(open_journal() for _ in range(8)))
    await asyncio.gather(*(each.create(STARTED) for each in journals))
    assert len(await journals[0].runs()) == 8
    assert sql(url, "SELECT version FROM tally_format") == [(1,)]


async def test_an_older_queue_is_migrated(open_journal, url):
    files = (importlib.resources.files("procrastinate.sql") / "migrations").glob("*.sql")
    *earlier, _, last = sorted(files)
    for path in earlier:
        sql(url, path.read_text())
    sql(url, f"CREATE TABLE tally_format AS SELECT 0 version, '{earlier[-1].name}' queue")
    await open_journal()
    assert sql(url, "SELECT queue FROM tally_format") == [(last.name,)]
    assert sql(url, "SELECT 1 FROM pg_proc WHERE proname = 'procrastinate_retry_job_v2'")


async def test_an_unsuitable_database_is_refused(journal, url, postgres):
    sql(url, "UPDATE tally_format SET version = 99")
    with pytest.raises(JournalError, match="newer version"):
        await PostgresJournal.open(url)
    assert sql(url, "SELECT version FROM tally_format") == [(99,)]
    with pytest.raises(JournalError, match="LATIN1"):
        await PostgresJournal.open(postgres.new_database("TEMPLATE template0 ENCODING 'LATIN1'"))


async def test_a_lease_that_was_taken_over_is_fenced(journal, url):
    run_id, lost = (
        await journal.create(STARTED),
        await PostgresJournal.open(url + "?application_name=lost"),
    )
    async with lost.claim(run_id) as stale:
        sql(url, CUT, "lost")
        async with journal.claim(run_id) as lease:
            await lease.append(RunStopped("failed"))
        for attempt in (stale.check(), stale.append(RunStopped("completed"))):
            with pytest.raises(RunBusy, match="taken over"):
                await attempt
    await lost.close()
    assert [entry.event for entry in await journal.entries(run_id)][1:] == [RunStopped("failed")]


async def test_a_lease_outlasts_its_connections(journal, open_journal, url):
    run_id = await journal.create(STARTED)
    async with journal.claim(run_id) as lease:
        sql(url, CUT, "tallystick")
        assert (await lease.append(RunStopped("running"))).seq == 2
        while sql(url, LOCKS) == [(0,)]:
            await asyncio.sleep(0.05)
        with pytest.raises(RunBusy):
            await (await open_journal()).delete(run_id)
    assert sql(url, LOCKS) == [(0,)]


async def test_cancelling_at_any_moment_leaves_no_lock_and_no_gap(journal, url):
    run_id = await journal.create(STARTED)

    async def drive():
        while True:
            async with journal.claim(run_id) as lease:
                await lease.append(RunStopped("paused"))

    for moment in range(60):
        task = asyncio.create_task(drive())
        await asyncio.sleep(moment / 10_000)
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled()
    async with journal.claim(run_id) as lease:
        last = await lease.append(RunStopped("completed"))
    assert [entry.seq for entry in await journal.entries(run_id)] == [*range(1, last.seq + 1)]
    assert sql(url, LOCKS) == [(0,)]


@pytest.mark.parametrize(
    "template",
    [
        "postgresql://u:se@cret@{}/db",
        "postgresql://u:se/cret@{}/db",
        "postgresql://u:se%cret@{}/db",
        "postgresql://u:secret@{}/db?nonsense=1",
        "postgresql+psycopg://u:secret@{}/db",
        "mysql://u:secret@{}/db",
        "u:secret@{}/db",
        "password=my secret {}",
    ],
)
async def test_a_malformed_url_is_not_quoted(template):
    with pytest.raises(UsageError, match="must look like") as raised:
        await PostgresJournal.open(template.format(f"127.0.0.1:{free_port()}"))
    assert "cret" not in str(raised.value)
    assert raised.value.__context__ is None


def test_a_failure_to_connect_names_the_cause_and_not_the_password(url, tally):
    closed = f"postgresql://tally:{PASSWORD}@127.0.0.1:{free_port()}/db"
    wrong = url.replace(PASSWORD, PASSWORD + "%40")
    for given, cause in ((closed, "refused"), (wrong, "authentication"), (url + "x", "not exist")):
        done = tally("runs", env={"TALLY_DATABASE_URL": given, "LOG_LEVEL": "DEBUG"})
        assert (done.returncode, cause in done.stderr) == (1, True)
        assert PASSWORD not in done.stdout + done.stderr
