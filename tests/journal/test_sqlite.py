import asyncio
import sqlite3
import stat
import subprocess
import sys
from contextlib import AsyncExitStack, closing

import pytest
from msgspec.structs import replace

from tallystick.core.errors import JournalError, RunBusy
from tallystick.core.events import ApprovalsWithdrawn, Options, RunStarted, RunStopped
from tallystick.journal.sqlite import SqliteJournal

STARTED = RunStarted("Goal", "/w", Options(model="m"))
PRELUDE = """
import asyncio, pathlib, sys
from tallystick.core.events import *
from tallystick.journal.sqlite import SqliteJournal
async def main(home, run_id=None):
"""


def process(body, *args):
    code = f"{PRELUDE}{body}\nasyncio.run(main(pathlib.Path(sys.argv[1]), *sys.argv[2:]))"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", code, *args], text=True, **pipes)


@pytest.fixture
async def journal(home):
    opened = SqliteJournal(home)
    yield opened
    await opened.close()


async def test_it_is_private_versioned_and_in_wal_mode(journal, home):
    await journal.create(STARTED)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [home, *home.iterdir()]}
    assert modes == {"home": 0o700} | {
        f"journal.sqlite{end}": 0o600 for end in ("", "-wal", "-shm")
    }
    with closing(sqlite3.connect(journal.path)) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        assert db.execute("PRAGMA user_version").fetchone() == (1,)


async def test_a_newer_journal_is_refused_and_left_untouched(home):
    await SqliteJournal(home).close()
    with closing(sqlite3.connect(home / "journal.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    before = {path: path.read_bytes() for path in home.iterdir()}
    with pytest.raises(JournalError, match="newer version"):
        SqliteJournal(home)
    assert {path: path.read_bytes() for path in home.iterdir()} == before


def test_a_damaged_journal_is_named(home):
    home.mkdir()
    (home / "journal.sqlite").write_bytes(b"not a database" * 99)
    with pytest.raises(JournalError, match=r"journal\.sqlite: file is not a database"):
        SqliteJournal(home)


async def test_a_live_process_keeps_its_run_and_a_dead_one_does_not(journal, home):
    run_id = await journal.create(STARTED)
    body = """
    async with SqliteJournal(home).claim(run_id):
        print("held", flush=True)
        input()"""
    with process(body, home, run_id) as holder:
        assert holder.stdout.readline() == "held\n"
        with pytest.raises(RunBusy):
            await journal.claim(run_id).__aenter__()
        holder.kill()
    async with journal.claim(run_id) as lease:
        assert (await lease.append(RunStopped("failed"))).seq == 2


async def test_processes_that_start_together_share_a_new_journal(home):
    body = """
    print("ready", flush=True)
    input()
    journal = SqliteJournal(home)
    for _ in range(40):
        run_id = await journal.create(RunStarted("Goal", "/w", Options(model="m")))
        async with journal.claim(run_id) as lease:
            await lease.append(RunStopped("completed"))
    await journal.close()"""
    writers = [process(body, home) for _ in range(6)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        print(file=writer.stdin, flush=True)
    for writer in writers:
        writer.communicate()
    assert [writer.returncode for writer in writers] == [0] * 6
    journal = SqliteJournal(home)
    assert len(await journal.runs(status="completed")) == 240
    await journal.close()


async def two_leases(journal, stack):
    ids = [await journal.create(STARTED) for _ in range(2)]
    return ids, [await stack.enter_async_context(journal.claim(each)) for each in ids]


async def test_another_process_can_read_each_event_of_a_group_once_it_is_appended(journal):
    async def append_and_count(lease):
        entry = await lease.append(ApprovalsWithdrawn())
        with closing(sqlite3.connect(journal.path)) as other:
            return entry.seq, other.execute("SELECT count(*) FROM events").fetchone()[0]

    async with AsyncExitStack() as stack:
        _, leases = await two_leases(journal, stack)
        assert await asyncio.gather(*map(append_and_count, leases)) == [(2, 4), (2, 4)]


@pytest.mark.parametrize("cancelled", [0, 1])
async def test_an_append_that_is_cancelled_in_its_group_leaves_the_lease_usable(journal, cancelled):
    async with AsyncExitStack() as stack:
        ids, leases = await two_leases(journal, stack)
        tasks = [asyncio.create_task(lease.append(ApprovalsWithdrawn())) for lease in leases]
        await asyncio.sleep(0)
        tasks[cancelled].cancel()
        await asyncio.wait(tasks)
        assert [task.cancelled() for task in tasks] == [at == cancelled for at in range(2)]
        for run_id, lease in zip(ids, leases, strict=True):
            await lease.append(RunStopped("cancelled"))
            assert [entry.seq for entry in await journal.entries(run_id)] == [1, 2, 3]


async def test_a_run_that_is_cancelled_while_it_is_stored_and_claimed_can_record_that(journal):
    made = []

    async def run():
        made.append(await journal.create(STARTED))
        async with journal.claim(made[0], until_stop=True) as lease:
            try:
                await asyncio.Event().wait()
            finally:
                await lease.append(RunStopped("cancelled"))

    async with AsyncExitStack() as stack:
        await two_leases(journal, stack)
        task = asyncio.create_task(run())
        await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
    assert (task.cancelled(), task.cancelling()) == (True, 1)
    assert [row.status for row in await journal.runs(prefix=made[0])] == ["cancelled"]
    assert await journal.driver(made[0]) == "none"


async def test_of_two_claims_in_one_group_only_one_is_granted(journal):
    async with AsyncExitStack() as stack:
        await two_leases(journal, stack)
        run_id = await journal.create(STARTED)
        claims = (
            stack.enter_async_context(journal.claim(run_id, until_stop=True)) for _ in range(2)
        )
        granted, refused = await asyncio.gather(*claims, return_exceptions=True)
        assert isinstance(refused, RunBusy)
        assert (await granted.append(ApprovalsWithdrawn())).seq == 2


async def test_a_stop_frees_its_run_in_the_same_commit(journal, home):
    async with AsyncExitStack() as stack:
        stack.push_async_callback((other := SqliteJournal(home)).close)
        await two_leases(journal, stack)
        run_id = await journal.create(STARTED)
        async with journal.claim(run_id, until_stop=True) as lease:
            await lease.append(RunStopped("completed"))
            await stack.enter_async_context(other.claim(run_id))
            with pytest.raises(RunBusy):
                await lease.append(ApprovalsWithdrawn())
        assert await journal.driver(run_id) == "alive"


async def test_brief_claims_of_one_run_do_not_stand_in_each_others_way(journal):
    async def follow_up(parent):
        async with journal.claim(parent):
            started = replace(STARTED, parent=parent)
        return await journal.create(started)

    async def followers(parent):
        return [row.id for row in await journal.runs() if row.parent == parent]

    async with AsyncExitStack() as stack:
        await two_leases(journal, stack)
        parent = await journal.create(STARTED)
        *made, seen = await asyncio.gather(follow_up(parent), follow_up(parent), followers(parent))
    assert seen == made[::-1]


async def test_a_task_that_is_cancelled_in_its_group_does_not_go_on(journal):
    went_on = []

    async def step(lease):
        await lease.append(ApprovalsWithdrawn())
        went_on.append(lease)

    async with AsyncExitStack() as stack:
        _, leases = await two_leases(journal, stack)
        tasks = [asyncio.create_task(step(lease)) for lease in leases]
        await asyncio.sleep(0)
        tasks[1].cancel()
        await asyncio.wait(tasks)
    assert went_on == leases[:1]


async def test_an_event_that_cannot_be_stored_does_not_fail_the_rest_of_its_group(journal):
    async with AsyncExitStack() as stack:
        ids, leases = await two_leases(journal, stack)
        with closing(sqlite3.connect(journal.path)) as other:
            other.execute(
                "CREATE TRIGGER refuse BEFORE INSERT ON events WHEN new.run = 1"
                " BEGIN SELECT raise(ABORT, 'no room'); END"
            )
        appends = (lease.append(ApprovalsWithdrawn()) for lease in leases)
        refused, stored = await asyncio.gather(*appends, return_exceptions=True)
        assert isinstance(refused, JournalError)
        assert (await journal.entries(ids[1]))[1:] == [stored]
