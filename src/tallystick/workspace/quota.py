"""How much room a workspace's files take. These functions block."""

import stat
from collections.abc import Iterable

from tallystick.core.files import Change, FileState
from tallystick.workspace.paths import Workspace

ENTRY_BYTES = 1024
"""The size counted for each file or folder, since empty files fill a disk too."""


def size_of(workspace: Workspace) -> int:
    sizes = (info.st_size * stat.S_ISREG(info.st_mode) for _, info in workspace.walk())
    return sum(ENTRY_BYTES + size for size in sizes)


def growth(changes: Iterable[Change]) -> int:
    return sum(_size(change.after) - _size(change.before) for change in changes)


def _size(state: FileState | None) -> int:
    return ENTRY_BYTES + state.size if state else 0
