"""A process that appends one line with the real tool, and suspends itself on the way.

Arguments: home, workspace, and the number of the file operation before which it stops. It prints
that operation when it stops, and at the end what came of the call.
"""

import asyncio
import itertools
import os
import signal
import sys
from pathlib import Path

from tallystick.agent.calls import invoke
from tallystick.core.errors import RunBusy
from tallystick.core.redaction import Redactor
from tallystick.core.tool import ToolContext
from tallystick.tools.files import write_file
from tallystick.workspace.ledger import WorkspaceLedger
from tallystick.workspace.store import Limits

LIMITS = Limits(stall_seconds=0.3, script_seconds=1)
CHANGES = {"open", "os.rename", "os.remove", "os.mkdir", "os.listdir"}


async def append(home, folder, line):
    """The line is also the run's id, so that appending it again is a takeover."""
    args = {"file_path": "log", "content": f"{line}\n", "append": True}
    return await WorkspaceLedger(home, folder, LIMITS).transact(
        line, "call", "log", lambda: invoke(write_file, ToolContext(folder, home), args, Redactor())
    )


async def main(home, folder, stop_at):
    await append(home, folder, "first")  # So that what is imported late is not counted.
    count = itertools.count()

    def suspend(event, args):
        if event in CHANGES and next(count) == stop_at:
            print(event, args[0], flush=True)
            signal.raise_signal(signal.SIGSTOP)

    sys.addaudithook(suspend)
    try:
        print("error" if (await append(home, folder, "slept")).is_error else "done", flush=True)
    except RunBusy:
        print("displaced", flush=True)
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])))
