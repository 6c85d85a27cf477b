"""Recognising a workspace after it was renamed or moved on its disk. These functions block."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from tallystick.workspace.names import native, portable
from tallystick.workspace.paths import Workspace
from tallystick.workspace.store import Store

_SAMPLED_ENTRIES = 8


class _Identity(Struct, frozen=True):
    """A deleted folder's inode is soon used again, so one of the `witnesses` must match too.

    Each witness is a name in the folder, with its inode and modification time.
    """

    path: str
    device: int
    inode: int
    witnesses: list[tuple[str, int, int]]


def record_identity(workspace: Workspace, store: Store) -> None:
    with workspace.folder() as folder:
        root, found = folder.stat("."), folder.scan(_SAMPLED_ENTRIES)
    assert root
    witnesses = [(portable(name), info.st_ino, info.st_mtime_ns) for name, info in found]
    identity = _Identity(portable(workspace.root), root.st_dev, root.st_ino, witnesses)
    if identity != store.read("identity", _Identity):
        store.write("identity", identity)


def former_places(home: Path, workspace: Path) -> list[str]:
    """The other paths that this folder had when runs changed it."""
    files = (home / "snapshots").glob("*/identity")
    known = filter(None, (Store(file.parent).read("identity", _Identity) for file in files))
    here = str(workspace)
    return [native(each.path) for each in known if native(each.path) != here and _is_at(each, here)]


def _is_at(known: _Identity, path: str) -> bool:
    root = os.stat(path)
    if (root.st_dev, root.st_ino) != (known.device, known.inode):
        return False
    for name, inode, modified in known.witnesses:
        with suppress(OSError):
            info = os.lstat(os.path.join(path, native(name)))
            if (info.st_ino, info.st_mtime_ns) == (inode, modified):
                return True
    return False
