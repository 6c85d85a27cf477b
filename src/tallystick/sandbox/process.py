"""Handing a plan to the launcher, collecting the script's output, and ending it."""

import asyncio
import atexit
import functools
import marshal
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tallystick.sandbox.environment import inherited_environment
from tallystick.sandbox.launcher.plan import Plan
from tallystick.sandbox.output import Capture, Output

_BOOT = "import sys; sys.path.append(sys.argv[1]); from launcher.main import main; main()"
_GRACE_SECONDS = 5
_REPORT_BYTES = 10_000


async def launch(plan: Plan, output: Output) -> str:
    """Returns the launcher's report: `exit CODE`, `limit NAME`, `failed WHY`, or nothing.

    When this returns or is cancelled, the script's processes have ended.
    """
    report = Capture(_REPORT_BYTES)

    def hang_up() -> None:
        with suppress(OSError):
            channel.shutdown(socket.SHUT_WR)

    def check_output_limit() -> None:
        if output.is_over_limit:
            hang_up()

    with ExitStack() as ours:
        with ExitStack() as theirs:
            channel, far_end = socket.socketpair()
            ours.enter_context(channel).setblocking(False)
            handed = [theirs.enter_context(far_end).fileno()]
            drained = []
            for capture in (output.stdout, output.stderr):
                reader, writer = os.pipe()
                ours.callback(os.close, reader)
                theirs.callback(os.close, writer)
                handed.append(writer)
                drained.append(ours.enter_context(_reading(reader, capture, check_output_limit)))
            _send_to_launcher(handed)
        ended = ours.enter_context(_reading(channel.fileno(), report, check_output_limit))
        try:
            with suppress(ConnectionError):
                await asyncio.get_running_loop().sock_sendall(channel, marshal.dumps(vars(plan)))
            await asyncio.wait([ended], timeout=plan.seconds + _GRACE_SECONDS)
        finally:
            hang_up()
            if not ended.done():
                await asyncio.wait([ended], timeout=_GRACE_SECONDS)
        await asyncio.wait(drained, timeout=1)
    return report.head.partition(b"\0")[0].decode(errors="replace")


@contextmanager
def _reading(
    descriptor: int, capture: Capture, after_each: Callable[[], None]
) -> Iterator[asyncio.Future[None]]:
    """The future is done once every writer has closed the descriptor."""
    loop = asyncio.get_running_loop()
    closed: asyncio.Future[None] = loop.create_future()

    def read() -> None:
        data = b""
        with suppress(ConnectionError):
            data = os.read(descriptor, 1 << 16)
        capture.add(data)
        after_each()
        if not data:
            loop.remove_reader(descriptor)
            closed.set_result(None)

    loop.add_reader(descriptor, read)
    try:
        yield closed
    finally:
        loop.remove_reader(descriptor)


def _send_to_launcher(descriptors: list[int]) -> None:
    try:
        socket.send_fds(_launcher(os.geteuid()), [b"."], descriptors)
    except ConnectionError:  # Something has killed the launcher.
        _launcher.cache_clear()
        socket.send_fds(_launcher(os.geteuid()), [b"."], descriptors)


@functools.cache
def _launcher(user: int) -> socket.socket:
    """One launcher serves all of a process's scripts, as it starts slower than an empty script.

    Cached per user id, so that a process which drops root also drops root's launcher.
    """
    ours, theirs = socket.socketpair()
    python = [sys.executable, "-I", "-S", "-X", f"utf8={sys.flags.utf8_mode}"]
    with theirs:
        process = subprocess.Popen(
            [*python, "-c", _BOOT, Path(__file__).resolve().parent],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=inherited_environment(),
            start_new_session=True,  # Ctrl-C is for the agent, which then hangs up.
        )

    def stop() -> None:
        ours.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)

    atexit.register(stop)
    return ours
