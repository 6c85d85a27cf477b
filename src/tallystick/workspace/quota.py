"""How much room a workspace's files take. These functions block."""

import stat
from collections.abc import Iterable
from contextlib import suppress

from tallystick.core.files import Change
from tallystick.workspace.names import join
from tallystick.workspace.paths import Workspace

ENTRY_BYTES = 1024
"""Counted for every name, since empty files fill a disk too."""


def size_of(workspace: Workspace) -> int:
    total, folders = 0, ["."]
    while folders:
        folder = folders.pop()
        with suppress(OSError):
            for name, info in workspace.entries(folder):
                total += ENTRY_BYTES + info.st_size * stat.S_ISREG(info.st_mode)
                folders += [join(folder, name)] * stat.S_ISDIR(info.st_mode)
    return total


def growth(changes: Iterable[Change]) -> int:
    signed = ((sign, state) for c in changes for sign, state in ((1, c.after), (-1, c.before)))
    return sum(sign * (ENTRY_BYTES + state.size) for sign, state in signed if state)
