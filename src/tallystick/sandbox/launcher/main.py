"""The launcher's entry point: it waits for the agent's requests, and forks to serve each.

A request is three descriptors, sent on standard input: the channel (a socket that carries the
plan in and the report out), and the script's output and error streams.
"""

import marshal
import os
import signal
import socket
import sys

from .plan import Plan
from .script import exec_script, fork, report
from .supervisor import supervise

if sys.platform == "linux":
    from . import linux


def main() -> None:
    agent = socket.socket(fileno=0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel collects the children.
    while request := socket.recv_fds(agent, 1, 3)[1]:
        try:
            fork(lambda: _serve(*request), request[0])
        except OSError as error:
            report(request[0], f"failed {error}")
        for descriptor in request:
            os.close(descriptor)
    os._exit(0)


def _serve(channel: int, stdout: int, stderr: int) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.set_inheritable(channel, False)
    for number, descriptor in enumerate((os.open(os.devnull, os.O_RDONLY), stdout, stderr)):
        os.dup2(descriptor, number)
        os.close(descriptor)
    with open(channel, "rb", closefd=False) as incoming:
        plan = Plan(**marshal.load(incoming))
    try:
        _run(plan, channel)
    finally:
        _remove_tree(plan.scratch)


def _run(plan: Plan, channel: int) -> None:
    # The agent can't check this itself: it may be suspended just afterwards.
    if plan.token and not os.path.isdir(plan.token):
        return report(channel, "failed another process has taken over the workspace")
    if sys.platform == "linux":
        if plan.tier == "A":
            return linux.run_namespaced(plan, channel)
        if plan.tier == "B":
            return linux.run_brokered(plan, channel)
        linux.adopt_orphans_if_possible()
    return supervise(plan, channel, fork(lambda: exec_script(plan), channel))


def _remove_tree(top: str) -> None:
    """Remove a folder whose modes a script may have changed, even if the agent has gone."""
    folders = [top]
    try:
        for folder in folders:
            os.chmod(folder, 0o700)
            for entry in list(os.scandir(folder)):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    os.unlink(entry.path)
        for folder in reversed(folders):
            os.rmdir(folder)
    except OSError:  # What is left lies in the system's temporary folder, which is swept.
        return
