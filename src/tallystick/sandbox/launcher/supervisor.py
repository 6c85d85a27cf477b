"""Watching a script: its time, its memory, its processes, and whether the agent is still there."""

from __future__ import annotations

import os
import select
import signal
import sys
import time

from .plan import Plan
from .script import report

TYPE_CHECKING = False  # Without importing `typing`. The broker loads only on Linux.
if TYPE_CHECKING:
    from .broker import Broker

_CHECK_SECONDS = 0.2


def supervise(plan: Plan, channel: int, script: int, broker: Broker | None = None) -> None:
    """Wait until the script exits or must be stopped, end its processes, and report how it ended.

    The agent holds the other end of `channel`, so it closes however the agent ends.
    """
    try:
        ending = _watch(plan, channel, script, broker)
    finally:
        _end_all(script)
    report(channel, ending)


def _watch(plan: Plan, channel: int, script: int, broker: Broker | None) -> str:
    child_ended = _wake_when_a_child_ends()
    sources = [channel, child_ended, *([broker.fileno()] if broker else [])]
    deadline = time.monotonic() + plan.seconds
    next_check = time.monotonic() + _CHECK_SECONDS
    while True:
        if (code := _reap(script)) is not None:
            return f"exit {code}"
        now = time.monotonic()
        if now >= deadline:
            return "limit time"
        if now >= next_check:
            if exceeded := _exceeded_limit(plan):
                return f"limit {exceeded}"
            next_check = time.monotonic() + _CHECK_SECONDS
        ready = select.select(sources, [], [], min(deadline, next_check) - now)[0]
        if channel in ready:
            return "abandoned"
        if child_ended in ready:
            os.read(child_ended, 4096)
        elif broker and ready:
            broker.serve_one()


def _wake_when_a_child_ends() -> int:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    return reader


def _reap(script: int) -> int | None:
    """Collect the children that have ended, adopted ones too. Returns the script's exit code."""
    while True:
        child, status = os.waitpid(-1, os.WNOHANG)
        if child == script:
            return os.waitstatus_to_exitcode(status)
        if child == 0:
            return None


def _exceeded_limit(plan: Plan) -> str | None:
    resident = _descendants()
    if len(resident) > plan.processes:
        return "processes"
    # Resident sizes count shared pages many times over, but the exact PSS is slow to read.
    if sum(resident.values()) > plan.memory and sum(map(_pss, resident)) > plan.memory:
        return "memory"
    return None


def _end_all(script: int) -> None:
    _kill(-script)
    try:
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for process in _descendants():
                    _kill(process)
                time.sleep(0.001)
    except ChildProcessError:
        return


def _kill(process: int) -> None:
    try:
        os.kill(process, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        return


def _descendants() -> dict[int, int]:
    """The resident bytes of each process below this one. Only Linux can tell."""
    if sys.platform != "linux":
        return {}
    children: dict[int, list[tuple[int, int]]] = {}
    page = os.sysconf("SC_PAGE_SIZE")
    for name in filter(str.isdecimal, os.listdir("/proc")):
        if fields := _read(f"/proc/{name}/stat").rpartition(b")")[2].split():
            children.setdefault(int(fields[1]), []).append((int(name), int(fields[21]) * page))
    found = children.pop(os.getpid(), [])
    for process, _ in found:
        found += children.pop(process, [])
    return dict(found)


def _pss(process: int) -> int:
    kilobytes = _read(f"/proc/{process}/smaps_rollup").partition(b"\nPss:")[2].split()
    return int(kilobytes[0]) * 1024 if kilobytes else 0


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:  # The process has ended.
        return b""
