"""A script's time, memory and output are capped, and its processes end with it."""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tallystick.core.errors import RunBusy
from tallystick.sandbox.limits import Limits
from tallystick.workspace.fencing import holding, take_token
from tests.sandbox.conftest import UNCONFINED

fcntl = pytest.importorskip("fcntl")

# A grandchild in a session of its own holds a lock, which is free only when it has died.
DAEMON = """
import fcntl, os, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        lock = open("lock", "w")
        fcntl.flock(lock, fcntl.LOCK_EX)
        open("scratch", "w").write(os.environ["TMPDIR"])
        os.mkdir("ready")
        time.sleep(60)
    os._exit(0)
while not os.path.exists("ready"):
    time.sleep(0.01)
print("started")
"""
WAITING_DAEMON = DAEMON + "while not os.path.exists('go'): time.sleep(0.01)"

AGENT = """
import asyncio, pathlib, sys
from tallystick.sandbox.scripts import run_script
from tallystick.sandbox.tiers import Sandbox
folder, home = map(pathlib.Path, sys.argv[1:3])
sandbox = Sandbox(sys.argv[3], int(sys.argv[4]))
asyncio.run(run_script("script.py", folder=folder, home=home, sandbox=sandbox))
"""


def daemon_lives(site):
    with (site.workspace / "lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def scratch_exists(site):
    return Path((site.workspace / "scratch").read_text()).parent.exists()


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.01)


async def started(site, sandbox):
    task = asyncio.create_task(site.run(sandbox, WAITING_DAEMON))
    await until((site.workspace / "ready").exists)
    assert daemon_lives(site)
    return task


async def test_processes_and_the_private_folder_end_with_the_script(site, any_tier):
    task = await started(site, any_tier)
    assert scratch_exists(site)
    site.put("go")
    assert (await task).exit_code == 0
    assert not daemon_lives(site)
    assert not scratch_exists(site)


async def test_cancelling_ends_every_process_before_it_returns(site, any_tier):
    task = await started(site, any_tier)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
    assert not daemon_lives(site)


async def test_cancelling_again_and_again_still_ends_every_process(site, any_tier):
    task = await started(site, any_tier)
    while task.cancel():
        await asyncio.sleep(0)
    await until(lambda: not daemon_lives(site))


async def test_killing_the_agent_ends_every_process_and_removes_the_private_folder(site, any_tier):
    site.put("script.py", WAITING_DAEMON)
    arguments = map(str, (site.workspace, site.home, any_tier.tier, any_tier.abi))
    with subprocess.Popen([sys.executable, "-c", AGENT, *arguments]) as agent:
        await until((site.workspace / "ready").exists)
        assert daemon_lives(site)
        agent.kill()
    await until(lambda: not daemon_lives(site) and not scratch_exists(site))


async def test_a_time_out_keeps_the_output_so_far_and_ends_every_process(site, any_tier):
    for seconds in (0.5, 3, 20):  # On a busy machine, a script can take long to start.
        shutil.rmtree(site.workspace / "ready", ignore_errors=True)
        result = await site.run(any_tier, WAITING_DAEMON, limits=Limits(seconds=seconds))
        if result.stdout.endswith("\n"):
            break
    assert result.exit_code is None
    assert result.text == (
        f"Error: executing Python file: timed out after {seconds} seconds\nSTDOUT:\nstarted\n"
    )
    assert not daemon_lives(site)


async def test_one_process_can_not_allocate_past_the_cap(site, any_tier):
    source = "a = bytearray(20 << 20); print('small'); b = bytearray(300 << 20)"
    result = await site.run(any_tier, source, limits=Limits(memory=200 << 20))
    assert result.stdout == "small\n"
    assert result.stderr.endswith("MemoryError\n")


async def test_several_processes_share_the_memory_cap(site, sandbox):
    source = "import os, time; os.fork(); os.fork(); a = b'x' * (40 << 20); time.sleep(20)"
    result = await site.run(sandbox, source, limits=Limits(memory=100 << 20))
    assert result.stopped == "stopped for using over 100 MB of memory"


async def test_pages_that_processes_share_are_counted_once(site, sandbox):
    source = "import os, time; a = b'x' * (40 << 20); os.fork(); os.fork(); time.sleep(0.5)"
    assert (await site.run(sandbox, source, limits=Limits(memory=100 << 20))).exit_code == 0


async def test_the_number_of_processes_is_capped(site, sandbox):
    source = "import os, time; os.fork(); os.fork(); os.fork(); time.sleep(20)"
    result = await site.run(sandbox, source, limits=Limits(processes=5))
    assert result.stopped == "stopped for running over 5 processes"


async def test_endless_output_stops_the_script(site, any_tier):
    result = await site.run(
        any_tier, "while True: print('x' * 9999)", limits=Limits(output_bytes=1 << 20)
    )
    assert (result.stopped, result.truncated) == ("stopped for printing over 1 MB", True)
    assert len(result.text) < 10_200


async def test_long_output_keeps_whole_lines_from_both_ends(site, sandbox):
    source = "import sys; print(*range(1000, 9000), sep='\\n'); sys.exit('the verdict')"
    result = await site.run(sandbox, source, limits=Limits(chars=40))
    assert result.truncated
    assert result.text == (
        "STDOUT:\n1000\n1001\n[...output truncated: the middle of 40000 bytes is left out...]\n"
        "8998\n8999\n\nSTDERR:\nthe verdict\n\nProcess exited with code 1"
    )


async def test_a_script_that_kills_its_own_process_group_harms_only_itself(site, any_tier):
    result = await site.run(any_tier, "import os; os.killpg(0, 9)")
    assert result.exit_code == -9


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
async def test_a_launcher_that_was_killed_is_replaced(site):
    source = "import os; print(open(f'/proc/{os.getppid()}/stat').read().split()[3])"
    first = int(await site.output(UNCONFINED, source))
    assert Path(f"/proc/{first}/stat").read_text().split()[3] == str(os.getpid())
    os.kill(first, 9)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert int(await site.output(UNCONFINED, source)) != first


async def test_no_script_starts_once_the_workspace_has_been_taken_over(site, any_tier):
    store = str(site.root / "store")
    with pytest.raises(RunBusy), holding(take_token(store)):
        await site.output(any_tier, "open('first', 'w')")
        take_token(store)
        await site.run(any_tier, "open('second', 'w')")
    assert sorted(os.listdir(site.workspace)) == ["first", "script.py"]


async def test_no_descriptor_is_left_open(site, sandbox):
    await site.run(sandbox, "")
    before = len(os.listdir("/proc/self/fd"))
    await asyncio.gather(*(site.run(sandbox, "") for _ in range(3)))
    assert len(os.listdir("/proc/self/fd")) <= before
