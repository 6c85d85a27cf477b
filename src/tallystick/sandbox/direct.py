"""Running a script with no launcher, where there is no `fork`. Time and output are capped.

Its pipes are read by threads, as the event loop that PostgreSQL needs on Windows can't read them.
"""

import asyncio
import os
import subprocess
import threading
import time
from collections.abc import Callable
from typing import IO

from tallystick.sandbox.launcher.plan import Plan
from tallystick.sandbox.output import Output

_POLL_SECONDS = 0.01
_DRAIN_SECONDS = 1


async def launch_directly(plan: Plan, output: Output) -> str:
    """Returns a report in the same form as the launcher's."""
    script = subprocess.Popen(  # noqa: ASYNC220
        plan.command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        cwd=plan.folder,
        env=plan.environment,
    )
    readers = [
        threading.Thread(target=_copy, args=(pipe, stream.add), daemon=True)
        for pipe, stream in ((script.stdout, output.stdout), (script.stderr, output.stderr))
    ]
    for reader in readers:
        reader.start()
    try:
        has_ended = await _wait_until(
            plan.seconds, lambda: script.poll() is not None or output.is_over_limit
        )
    finally:
        _kill_tree(script)
        await _wait_until(_DRAIN_SECONDS, lambda: not any(each.is_alive() for each in readers))
    return f"exit {script.returncode}" if has_ended else "limit time"


def _copy(pipe: IO[bytes], add: Callable[[bytes], None]) -> None:
    with pipe:
        while data := pipe.read(2**16):
            add(data)


def _kill_tree(script: subprocess.Popen[bytes]) -> None:
    if os.name == "nt" and script.poll() is None:
        tree = ["taskkill", "/F", "/T", "/PID", str(script.pid)]
        subprocess.run(tree, capture_output=True, check=False)
    script.kill()
    script.wait()


async def _wait_until(seconds: float, is_done: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while not is_done():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(_POLL_SECONDS)
    return True
