"""Observing one path: what state it is in, and whether that is the state expected."""

import os
import stat
from collections.abc import Iterable, Iterator

from tallystick.core.files import Change, FileState
from tallystick.workspace.names import portable
from tallystick.workspace.paths import Workspace
from tallystick.workspace.store import Store
from tallystick.workspace.versions import digest_of

HAS_EXECUTE_BITS = os.name != "nt"
"""Windows infers execute bits from a name such as `run.bat`, and omits them for an open file."""


def state_from(mode: int, size: int, mtime_ns: int, inode: int, content: str | None) -> FileState:
    """`content` is a link's target, or the digest of a file that was kept."""
    permissions = stat.S_IMODE(mode)
    if stat.S_ISDIR(mode):
        return FileState("dir", permissions)
    if stat.S_ISLNK(mode):
        return FileState("link", target=content)
    if not stat.S_ISREG(mode):
        return FileState("special", permissions)
    if not HAS_EXECUTE_BITS:
        permissions &= ~0o111
    if content:
        return FileState("file", permissions, size, content)
    # A listing on Windows has no inode numbers.
    stamp = f"{inode if os.name == 'posix' else 0}:{size}@{mtime_ns}"
    return FileState("file", permissions, size, stamp=stamp)


def observe(workspace: Workspace, path: str) -> FileState | None:
    """The state without a file's content: `with_content` adds that."""
    info = workspace.stat(path)
    if info is None:
        return None
    target = None
    if stat.S_ISLNK(info.st_mode):
        with workspace.parent_of(path) as (folder, name):
            target = portable(folder.read_link(name))
    return state_from(info.st_mode, info.st_size, info.st_mtime_ns, info.st_ino, target)


def with_content(
    workspace: Workspace, path: str, state: FileState, keep_in: Store | None, *, sync: bool = False
) -> FileState:
    if state.kind != "file":
        return state
    with workspace.open(path) as file:
        digest = keep_in.keep(file, sync=sync) if keep_in else digest_of(file)
        return FileState("file", state.mode, file.tell(), digest)


def first_match(workspace: Workspace, path: str, *expected: FileState | None) -> int | None:
    """The index of the first state that the path is in. Content is read only if it matters."""
    found = observe(workspace, path)
    hashed = None
    for index, state in enumerate(expected):
        if state == found:
            return index
        if (
            state
            and found
            and state.digest
            and (state.size, state.mode) == (found.size, found.mode)
        ):
            hashed = hashed or with_content(workspace, path, found, None)
            if state == hashed:
                return index
    return None


def is_dir(state: FileState | None) -> bool:
    return state is not None and state.kind == "dir"


def reversal(change: Change) -> Change:
    return Change(change.path, change.after, change.before, change.disputed)


def digests(changes: Iterable[Change]) -> Iterator[str]:
    for change in changes:
        yield from (
            state.digest for state in (change.before, change.after) if state and state.digest
        )
