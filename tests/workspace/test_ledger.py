import asyncio
import os
import signal
import stat
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest

from tallystick.core.errors import RunBusy, TallyError
from tallystick.core.messages import Outcome
from tallystick.workspace.ledger import WorkspaceLedger
from tallystick.workspace.store import Limits
from tests.workspace import appender
from tests.workspace.appender import appending
from tests.workspace.runs import Run, fill, kinds, no_room_for_files_over, paths, picture

both_kinds = pytest.mark.parametrize("path", ["log", None], ids=["write", "script"])


@pytest.fixture
def log(folder):
    fill(folder, {"log": ""})
    return folder / "log"


def spawn(home, folder, run_id, path, death="never", count=1):
    args = [home, folder, run_id, "write" if path else "script", death, str(count)]
    return subprocess.Popen([sys.executable, appender.__file__, *args])


def killed_run(home, folder, path, death):
    run = Run(folder, home, run_id="killed")
    assert run.open_call("write" if path else "execute") == "call-0"
    assert spawn(home, folder, "killed", path, death).wait() == -signal.SIGKILL
    return run


async def cancelled_script(run, folder):
    started = asyncio.Event()

    async def action():
        await appending(folder, "half")()
        started.set()
        await asyncio.Future()

    task = asyncio.create_task(run.transact(run.open_call("execute"), None, action))
    await started.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


@both_kinds
@pytest.mark.parametrize("death", ["before", "after", "late", "committed"])
async def test_a_killed_call_takes_effect_once(home, folder, log, path, death):
    run = killed_run(home, folder, path, death)
    for _ in range(2):
        outcome = await run.transact("call-0", path, appending(folder, "killed"))
        assert (outcome.text, kinds(outcome)) == ("appended killed", {"log": "modified"})
    assert log.read_text() == "killed\n"
    assert os.listdir(folder) == ["log"]


@both_kinds
async def test_another_run_settles_a_killed_call_before_it_writes(run, home, folder, log, path):
    killed = killed_run(home, folder, path, "after")
    await run.call("write_file", file_path="log", content="other\n", append=True)
    await killed.transact("call-0", path, appending(folder, "killed"))
    assert log.read_text() == "other\nkilled\n"


@both_kinds
async def test_an_edit_made_after_the_kill_is_never_rolled_back(home, folder, log, path):
    run = killed_run(home, folder, path, "after")
    time.sleep(0.4)
    log.write_text("killed\nmine\n")
    outcome = run.finish("call-0", await run.transact("call-0", path, appending(folder, "again")))
    assert "outcome is unknown" in outcome.text
    assert kinds(outcome) == {"log": "modified"}
    assert paths((await run.undo()).conflicts) == ["log"]
    assert log.read_text() == "killed\nmine\n"


async def test_a_file_that_is_missing_after_a_kill_is_brought_back_by_undo(home, folder, log):
    fill(folder, {"mine/a": "a"})
    run = killed_run(home, folder, None, "after")
    time.sleep(0.4)
    (folder / "mine/a").unlink()
    assert "unknown" in (await run.transact("call-0", None, appending(folder, "again"))).text
    assert log.read_text() == "killed\n"
    report = await run.undo()
    assert (paths(report.restored), paths(report.conflicts)) == (["log", "mine/a"], [])


@both_kinds
@pytest.mark.parametrize("death", ["after", "committed"])
async def test_a_killed_run_is_undone_without_being_resumed(home, folder, log, path, death):
    run = killed_run(home, folder, path, death)
    assert paths((await run.undo()).restored) == ["log"]
    assert log.read_text() == ""
    await run.undo(redo=True)
    assert log.read_text() == "killed\n"


async def test_a_dry_run_after_a_kill_changes_nothing(home, folder, log):
    run = killed_run(home, folder, None, "after")
    assert "-killed" in (await run.undo(dry_run=True)).diff
    assert log.read_text() == "killed\n"


async def test_a_cancelled_script_is_rolled_back_when_it_is_resumed(run, folder, log):
    await cancelled_script(run, folder)
    await run.transact("call-0", None, appending(folder, "whole"))
    assert log.read_text() == "whole\n"


async def test_a_cancelled_script_that_was_built_upon_is_not_repeated(run, folder, log):
    await cancelled_script(run, folder)
    log.write_text("half\nmine\n")
    assert "unknown" in (await run.transact("call-0", None, appending(folder, "whole"))).text
    assert log.read_text() == "half\nmine\n"


async def test_a_cancelled_script_can_be_undone(run, folder, log):
    await cancelled_script(run, folder)
    assert paths((await run.undo()).restored) == ["log"]
    assert log.read_text() == ""


async def test_a_cancelled_write_finishes_and_is_not_repeated(run, folder, log):
    started, go_on = asyncio.Event(), threading.Event()

    async def action():
        started.set()
        await asyncio.to_thread(lambda: (go_on.wait(), log.write_text("once\n")))
        return Outcome("first")

    task = asyncio.create_task(run.transact("c", "log", action))
    await started.wait()
    task.cancel()
    await asyncio.sleep(0.01)
    go_on.set()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (await run.transact("c", "log", appending(folder, "twice"))).text == "first"
    assert log.read_text() == "once\n"


@both_kinds
async def test_a_call_cancelled_at_any_moment_takes_effect_once(run, folder, log, path):
    for turns in range(12):
        action = appending(folder, turns)
        task = asyncio.create_task(run.transact(f"c{turns}", path, action))
        for _ in range(turns):
            await asyncio.sleep(0.0002 * (turns % 2))
        task.cancel()
        await asyncio.wait([task])
        assert not (await run.transact(f"c{turns}", path, action)).is_error
    assert log.read_text().split() == [str(n) for n in range(12)]


@both_kinds
async def test_what_the_action_raises_propagates_and_leaves_the_call_open(run, folder, log, path):
    async def taken_over():
        raise RunBusy("taken over")

    with pytest.raises(RunBusy):
        await run.transact("c", path, taken_over)
    assert (await run.transact("c", path, appending(folder, "x"))).text == "appended x"


async def test_tasks_and_processes_write_one_at_a_time(run, home, folder, log):
    others = [spawn(home, folder, name, "log", count=40) for name in ("p", "q")]
    while not log.read_text():
        await asyncio.sleep(0.005)
    await asyncio.gather(*(run.transact(f"c{n}", "log", appending(folder, "t")) for n in range(80)))
    assert [process.wait() for process in others] == [0, 0]
    assert Counter(log.read_text().split()) == {"p": 40, "q": 40, "t": 80}


async def test_waiting_for_the_lock_takes_no_thread_and_can_be_cancelled(run, folder, log):
    async with run.ledger.exclusive():
        calls = [run.transact(f"c{n}", "log", appending(folder, n)) for n in range(100)]
        waiting = [asyncio.create_task(call) for call in calls]
        assert await asyncio.to_thread(log.read_text) == ""
        for task in waiting[:-1]:
            task.cancel()
    await waiting[-1]
    assert log.read_text() == "99\n"


@both_kinds
async def test_nothing_is_done_if_the_snapshot_fails(run, home, folder, path):
    fill(folder, {"log": "x" * 2**21, "small": "s"})
    before = picture(folder)
    with no_room_for_files_over(2**20):
        outcome = await run.transact("c", path, appending(folder, "x"))
    assert outcome == Outcome.failure(
        "nothing was done, because the snapshot for undo failed: File too large."
    )
    assert picture(folder) == before
    assert not list(home.glob("snapshots/*/objects/*/*"))
    assert not (await run.transact("c", path, appending(folder, "x"))).is_error


async def test_no_script_runs_in_a_workspace_of_too_many_files(folder, home):
    fill(folder, dict.fromkeys("abc", ""))
    outcome = await Run(folder, home, limits=Limits(entries=2)).script((folder / "a").unlink)
    assert "over 2 files" in outcome.text
    assert (folder / "a").exists()


async def test_a_store_from_a_newer_release_is_refused_and_left_alone(run, home):
    await run.call("write_file", file_path="a", content="a")
    (home / "snapshots/format").write_text("2\n")
    before = picture(home)
    assert "newer Tallystick" in await run.text("write_file", file_path="b", content="b")
    with pytest.raises(TallyError, match="newer Tallystick"):
        await run.undo()
    assert picture(home) == before


async def test_the_store_is_private_and_made_only_when_needed(home, folder):
    fill(folder, {".env": "KEY=1"})
    WorkspaceLedger(home, folder)
    assert not home.exists()
    await Run(folder, home).script(lambda: None)
    files = [path for path in home.rglob("*") if path.is_file()]
    assert any(path.read_bytes() == b"KEY=1" for path in files)
    assert not any(
        stat.S_IMODE(path.stat().st_mode) & 0o77 for path in [home / "snapshots", *files]
    )


async def test_a_kill_in_the_middle_of_a_rollback_leaves_no_half_written_file(home, folder, log):
    run = killed_run(home, folder, None, "after")
    assert spawn(home, folder, "killed", None, "restoring").wait() == -signal.SIGKILL
    assert len(list(folder.iterdir())) == 2

    await run.transact("call-0", None, appending(folder, "again"))
    assert list(folder.iterdir()) == [log]
    assert log.read_text() == "again\n"
