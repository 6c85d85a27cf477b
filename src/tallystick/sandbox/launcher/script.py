"""The steps that every tier shares: forking, becoming the script, and reporting."""

import os
import resource
import signal
import sys
from collections.abc import Callable

from .plan import Plan


def fork(work: Callable[[], None], channel: int) -> int:
    """Do `work` in a child, which reports its failure and never returns to the caller's code."""
    if child := os.fork():
        return child
    try:
        work()
    except BaseException as error:
        report(channel, f"failed {error}")
    os._exit(0)


def report(channel: int, ending: str) -> None:
    """Tell the agent how the script ended. The first report counts."""
    try:
        os.write(channel, ending.encode(errors="replace") + b"\0")
    except OSError:  # The agent has gone.
        return


def exec_script(plan: Plan) -> None:
    os.setsid()
    os.chdir(plan.folder)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        inherited = resource.getrlimit(resource.RLIMIT_DATA)[0]
        limit = plan.memory if inherited < 0 else min(inherited, plan.memory)
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
    # Python ignores these, and a shell's pipeline would inherit that and never end.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execve(plan.command[0], plan.command, plan.environment)
