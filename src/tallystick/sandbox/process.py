"""Starting the launcher, collecting a script's output as it comes, and ending both."""

import asyncio
import marshal
import os
import socket
import subprocess
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from tallystick.sandbox.environment import inherited_environment
from tallystick.sandbox.launcher.plan import Plan

_BOOT = "import sys; sys.path.append(sys.argv[1]); from launcher.main import main; main()"
_GRACE_SECONDS = 5


class Capture:
    """Both ends of a stream, since a script's verdict comes last. The middle is only counted."""

    def __init__(self, keep: int) -> None:
        self.head = bytearray()
        self.tail = bytearray()
        self.size = 0
        self._keep = keep

    def add(self, data: bytes) -> None:
        self.size += len(data)
        room = self._keep - len(self.head)
        self.head += data[:room]
        self.tail += data[room:]
        del self.tail[: -self._keep]


class Output(asyncio.SubprocessProtocol):
    def __init__(self, keep: int, flood: int) -> None:
        self.stdout, self.stderr = Capture(keep), Capture(keep)
        self.exited, self.closed = asyncio.Event(), asyncio.Event()
        self.on_flood: Callable[[], None] = lambda: None
        self._flood = flood

    @property
    def flooded(self) -> bool:
        return self.stdout.size + self.stderr.size > self._flood

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        (self.stdout if fd == 1 else self.stderr).add(data)
        if self.flooded:
            self.on_flood()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport.close()
        self.closed.set()


async def launch(planning: Callable[[], Awaitable[Plan]], output: Output) -> str:
    """Returns the launcher's report: `exit CODE`, `limit NAME`, `failed WHY`, or nothing.

    The launcher starts up while the plan is made. When this returns or is cancelled, the
    script's processes have ended.
    """
    loop = asyncio.get_running_loop()
    line, theirs = socket.socketpair()
    line.setblocking(False)

    def hang_up() -> None:
        with suppress(OSError):
            line.shutdown(socket.SHUT_WR)

    with line:
        output.on_flood = hang_up
        with theirs:
            transport, _ = await loop.subprocess_exec(
                lambda: output,
                *(sys.executable, "-I", "-S", "-X", f"utf8={sys.flags.utf8_mode}"),
                *("-c", _BOOT, str(Path(__file__).parent)),
                stdin=theirs.fileno(),
                env=inherited_environment(),
                start_new_session=True,  # Ctrl-C is for the agent, which then hangs up.
            )
        try:
            plan = await planning()
            with suppress(ConnectionError):
                await loop.sock_sendall(line, marshal.dumps(vars(plan)))
            await _within(plan.seconds + _GRACE_SECONDS, output.exited)
        finally:
            hang_up()
            # Closing kills the launcher, so a second cancellation skips it: the launcher must
            # live to end the script's processes.
            await _within(_GRACE_SECONDS, output.exited)
            await _within(1, output.closed)
            transport.close()
        try:
            return line.recv(10_000).partition(b"\0")[0].decode(errors="replace")
        except OSError:
            return ""


async def launch_directly(planning: Callable[[], Awaitable[Plan]], output: Output) -> str:
    """For a system with no `fork`, and so no launcher. It has no limit but time and output."""
    plan = await planning()
    transport, _ = await asyncio.get_running_loop().subprocess_exec(
        lambda: output,
        *plan.command,
        stdin=subprocess.DEVNULL,
        cwd=plan.folder,
        env=plan.environment,
    )

    def end() -> None:
        if os.name == "nt" and not output.exited.is_set():
            tree = ["taskkill", "/F", "/T", "/PID", str(transport.get_pid())]
            subprocess.run(tree, capture_output=True, check=False)
        transport.close()

    output.on_flood = end
    try:
        if not await _within(plan.seconds, output.exited):
            return "limit time"
        await _within(1, output.closed)
        return f"exit {transport.get_returncode()}"
    finally:
        end()
        await _within(_GRACE_SECONDS, output.exited)


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
