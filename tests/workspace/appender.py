"""A process that appends lines through the ledger, and may be killed on the way.

Arguments: home, workspace, run id, `script` or `write`, when to die, and how many lines.
"""

import asyncio
import os
import signal
import sys
from pathlib import Path

from tallystick.core.messages import Outcome
from tallystick.workspace.ledger import WorkspaceLedger
from tallystick.workspace.names import temporary_name
from tallystick.workspace.store import Store


def appending(folder, line):
    async def action():
        before = (folder / "log").read_text()
        await asyncio.sleep(0)
        (folder / "log").write_text(f"{before}{line}\n")
        return Outcome(f"appended {line}")

    return action


async def main(home, folder, run_id, kind, death, count):
    ledger, folder = WorkspaceLedger(Path(home), Path(folder)), Path(folder)

    def die_if(moment):
        if moment == death:
            os.kill(os.getpid(), signal.SIGKILL)

    copy_out = Store.copy_out
    Store.copy_out = lambda *args: die_if("restoring") or copy_out(*args)

    for number in range(int(count)):

        async def action(number=number):
            if death == "before":
                (folder / temporary_name()).write_text("half")
            die_if("before")
            if death == "late":
                await asyncio.sleep(0.7)
            outcome = await appending(folder, run_id)()
            die_if("after")
            die_if("late")
            return outcome

        await ledger.transact(run_id, f"call-{number}", "log" if kind == "write" else None, action)
        die_if("committed")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
