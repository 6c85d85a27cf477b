"""A snapshot of a whole workspace, and the changes between two of them.

Each folder's entries stay encoded, under a signature of their status, so that a folder in which
nothing changed costs one listing and one comparison.
"""

from collections.abc import Iterator

import msgspec
from msgspec import Raw, Struct

from tallystick.core.files import Change, FileState
from tallystick.workspace.names import ancestors, join
from tallystick.workspace.states import state_from

Status = tuple[int, int, int, int, int]
"""Mode, size, mtime and ctime in nanoseconds, and inode."""

_GIT_HOUSEKEEPING = {".git/index", ".git/index.lock", ".git/FETCH_HEAD"}
"""Files that an open editor may rewrite at any moment."""


class Entry(Struct, array_like=True, gc=False):
    """`content` is a digest or link target. If `settled`, it is valid until `status` changes."""

    status: Status
    content: str | None = None
    settled: bool = False

    @property
    def size(self) -> int:
        return self.status[1]

    @property
    def state(self) -> FileState:
        mode, size, mtime_ns, _, inode = self.status
        return state_from(mode, size, mtime_ns, inode, self.content)


class Listing(Struct, array_like=True, gc=False):
    """Without a `signature`, the folder is looked at afresh next time."""

    encoded: Raw
    signature: str = ""
    kept_bytes: int = 0
    readable: bool = True


Tree = dict[str, Listing]

_entries = msgspec.json.Decoder(dict[str, Entry])


def entries_of(listing: Listing | None) -> dict[str, Entry]:
    return _entries.decode(listing.encoded) if listing else {}


def digests_in(tree: Tree) -> Iterator[str]:
    for listing in tree.values():
        yield from (entry.content for entry in entries_of(listing).values() if entry.content)


def changes_between(before: Tree, after: Tree) -> list[Change]:
    # A folder that either scan couldn't read is skipped, or its files would seem new or deleted.
    unread = {path for tree in (before, after) for path, each in tree.items() if not each.readable}
    changes = []
    for folder in before.keys() | after.keys():
        if before.get(folder) == after.get(folder):
            continue
        if unread and not unread.isdisjoint([".", *ancestors(folder), folder]):
            continue
        old, new = entries_of(before.get(folder)), entries_of(after.get(folder))
        for name in old.keys() | new.keys():
            was, now = old.get(name), new.get(name)
            if was != now:
                states = was.state if was else None, now.state if now else None
                change = Change(join(folder, name), *states)
                if change.before != change.after:
                    changes.append(change)
    if ".git" in before and ".git" in after:
        changes = [change for change in changes if change.path not in _GIT_HOUSEKEEPING]
    return sorted(changes, key=lambda change: change.path)


def newly_unreadable(before: Tree, after: Tree) -> list[str]:
    return [path for path, now in after.items() if not now.readable and before.get(path) != now]
