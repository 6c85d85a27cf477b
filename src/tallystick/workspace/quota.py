"""How much room a workspace's files take. These functions block."""

import stat
from collections.abc import Iterable
from contextlib import suppress

from tallystick.core.files import Change, FileState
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
                total += ENTRY_BYTES + (info.st_size if stat.S_ISREG(info.st_mode) else 0)
                if stat.S_ISDIR(info.st_mode):
                    folders.append(join(folder, name))
    return total


def growth(changes: Iterable[Change]) -> int:
    return sum(_size(change.after) - _size(change.before) for change in changes)


def _size(state: FileState | None) -> int:
    return ENTRY_BYTES + state.size if state else 0
