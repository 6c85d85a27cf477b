"""A writer that is suspended neither blocks the others nor does harm when it wakes."""

import asyncio
import itertools
import os
import signal
import subprocess
import sys

import pytest

from tallystick.core.errors import RunBusy
from tallystick.core.messages import Outcome
from tallystick.workspace.fencing import take_token
from tallystick.workspace.ledger import WorkspaceLedger
from tallystick.workspace.store import Store
from tests.workspace import sleeper
from tests.workspace.sleeper import LIMITS, append


async def suspend_at(home, folder, step, *, taken_over=True):
    """Gives how the sleeper's call ended, or None if it has fewer steps."""
    folder.mkdir()
    command = [sys.executable, sleeper.__file__, home, folder, str(step)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            if (where := process.stdout.readline()) == "done\n":
                return None
            os.waitpid(process.pid, os.WUNTRACED)
            for line in ("other", "slept", "last") if taken_over else ("other",):
                assert not (await append(home, folder, line)).is_error
            process.send_signal(signal.SIGCONT)
            ending = process.communicate()[0].strip()
        finally:
            process.kill()
    if ending == "displaced":
        assert not (await append(home, folder, "slept")).is_error
    lines = ["first", "other", "slept", *(["last"] if taken_over else [])]
    assert sorted((folder / "log").read_text().split()) == sorted(lines), where
    assert os.listdir(folder) == ["log"], where
    assert ending in ("done", "displaced"), where
    return where, ending


@pytest.mark.slow
@pytest.mark.parametrize("taken_over", [True, False])
async def test_a_suspension_before_any_file_operation_is_harmless(home, tmp_path, taken_over):
    endings = []
    for step in itertools.count():
        ending = await suspend_at(home, tmp_path / str(step), step, taken_over=taken_over)
        if ending is None:
            break
        endings.append(ending)
    replacing = [ending for where, ending in endings if where.startswith("os.rename .tally-")]
    assert replacing == ["displaced"]


async def test_a_suspended_writer_is_displaced(home, tmp_path):
    assert (await suspend_at(home, tmp_path / "folder", 20))[1] == "displaced"


async def test_a_slow_writer_that_is_alive_keeps_the_workspace(home, folder):
    code = (
        "import asyncio, sys, pathlib; from tallystick.workspace.ledger import WorkspaceLedger\n"
        "async def main(home, folder):\n"
        "    async with WorkspaceLedger(home, folder).exclusive():\n"
        "        print(flush=True); await asyncio.sleep(4); (folder / 'log').write_text('slow ')\n"
        "asyncio.run(main(*map(pathlib.Path, sys.argv[1:])))"
    )
    limits = type(LIMITS)(stall_seconds=3)
    with subprocess.Popen([sys.executable, "-c", code, home, folder], stdout=-1) as holder:
        holder.stdout.readline()
        async with WorkspaceLedger(home, folder, limits).exclusive():
            assert (folder / "log").read_text() == "slow "
    assert holder.returncode == 0


async def test_a_script_whose_token_was_taken_has_no_outcome(home, folder):
    async def action():
        await asyncio.to_thread(take_token, str(Store.of(home, folder).folder))
        return Outcome("Ran.")

    with pytest.raises(RunBusy, match="suspended"):
        await WorkspaceLedger(home, folder).transact("run", "call", None, action)
