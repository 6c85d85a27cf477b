"""The launcher's entry point. Standard input is a socket: the plan comes in, a report leaves."""

import marshal
import os
import sys

from .plan import Plan
from .script import become_script, fork, report
from .supervisor import supervise

if sys.platform == "linux":
    from . import linux


def main() -> None:
    # The script inherits neither the line, which closes on exec, nor any input.
    line = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    try:
        with open(line, "rb", closefd=False) as incoming:
            plan = Plan(**marshal.load(incoming))
    except EOFError:  # The agent has given up.
        return
    try:
        _run(plan, line)
    except OSError as error:
        report(line, f"failed {error}")
    finally:
        remove_tree(plan.scratch)
    os._exit(0)


def _run(plan: Plan, line: int) -> None:
    if sys.platform == "linux":
        if plan.tier == "A":
            return linux.run_namespaced(plan, line)
        if plan.tier == "B":
            return linux.run_brokered(plan, line)
        linux.adopt_orphans_if_possible()
    return supervise(plan, line, fork(lambda: become_script(plan), line))


def remove_tree(top: str) -> None:
    """Remove a folder whose modes a script may have changed. `shutil` is slow to import."""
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
