"""Starting a script under each of Linux's tiers."""

import os
import socket

from . import landlock, namespaces, seccomp
from .broker import CALLS, Broker
from .kernel import Kernel
from .plan import ABI_MOVES_FILES, Plan
from .script import exec_script, fork
from .supervisor import supervise


def run_namespaced(plan: Plan, channel: int) -> None:
    """Tier A. The supervisor is process 1, so the kernel ends all the others when it ends."""
    kernel = Kernel()

    def confine(grants: dict[str, str]) -> None:
        # Landlock's first version forbids every move between folders; the mounts suffice alone.
        if plan.abi >= ABI_MOVES_FILES:
            landlock.restrict(kernel, plan.abi, grants)
        seccomp.filter_namespaced(kernel)
        exec_script(plan)

    def run_as_init() -> None:
        kernel.die_with_parent()
        grants = namespaces.enter_new_root(kernel, plan)
        kernel.drop_privileges()
        kernel.refuse_tracing()
        supervise(plan, channel, fork(lambda: confine(grants), channel))

    namespaces.unshare(kernel)
    os.waitpid(fork(run_as_init, channel), 0)


def run_brokered(plan: Plan, channel: int) -> None:
    """Tier B. The broker has no more privileges than the script, but is outside its sandbox."""
    kernel = Kernel()
    ours, theirs = socket.socketpair()

    def confine() -> None:
        kernel.die_with_parent()
        landlock.restrict(kernel, plan.abi, landlock.grants_around(plan.rules))
        listener = seccomp.filter_brokered(kernel, plan.abi, list(CALLS))
        socket.send_fds(theirs, [b"."], [listener])
        exec_script(plan)

    kernel.adopt_orphans()
    kernel.drop_privileges()
    script = fork(confine, channel)
    theirs.close()
    sent = socket.recv_fds(ours, 1, 1)[1]
    broker = Broker(kernel, plan, sent[0]) if sent else None
    supervise(plan, channel, script, broker)


def adopt_orphans_if_possible() -> None:
    """For unconfined scripts. If `Kernel` doesn't know the CPU, only the process group is ended."""
    try:
        Kernel().adopt_orphans()
    except OSError:
        return
