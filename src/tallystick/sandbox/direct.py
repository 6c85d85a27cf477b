"""Running a script with no launcher, where there is no `fork`. Time and output are capped."""

import asyncio
import os
import subprocess

from tallystick.sandbox.launcher.plan import Plan
from tallystick.sandbox.output import Output


class _Script(asyncio.SubprocessProtocol):
    def __init__(self, output: Output) -> None:
        self.over, self.drained = asyncio.Event(), asyncio.Event()
        self._output = output

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        (self._output.stdout if fd == 1 else self._output.stderr).add(data)
        if self._output.flooded:
            self.over.set()

    def process_exited(self) -> None:
        self.over.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def launch_directly(plan: Plan, output: Output) -> str:
    """Reports as the launcher does."""
    transport, script = await asyncio.get_running_loop().subprocess_exec(
        lambda: _Script(output),
        *plan.command,
        stdin=subprocess.DEVNULL,
        cwd=plan.folder,
        env=plan.environment,
    )
    try:
        if not await _within(plan.seconds, script.over):
            return "limit time"
        await _within(1, script.drained)
        return f"exit {transport.get_returncode()}"
    finally:
        _end(transport)
        await _within(1, script.drained)


def _end(transport: asyncio.SubprocessTransport) -> None:
    if os.name == "nt" and transport.get_returncode() is None:
        tree = ["taskkill", "/F", "/T", "/PID", str(transport.get_pid())]
        subprocess.run(tree, capture_output=True, check=False)
    transport.close()


async def _within(seconds: float, event: asyncio.Event) -> bool:
    try:
        return await asyncio.wait_for(event.wait(), seconds)
    except TimeoutError:
        return False
