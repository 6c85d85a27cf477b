"""What a run observed of the workspace's files. Stored, so new fields need defaults."""

from typing import Literal

from msgspec import Struct


class FileRead(Struct, frozen=True, omit_defaults=True, tag="file_read"):
    """`version` is an opaque token that differs once the file's content does."""

    path: str
    version: str
    start: int = 0
    end: int = 0
    reached_end: bool = True


class FileWritten(Struct, frozen=True, omit_defaults=True, tag="file_written"):
    path: str
    version: str


class FileState(Struct, frozen=True, omit_defaults=True):
    """`digest` names a file's content in the snapshot store; without one it was not kept."""

    kind: Literal["file", "dir", "link"]
    mode: int = 0
    size: int = 0
    digest: str | None = None
    target: str | None = None


class Change(Struct, frozen=True, omit_defaults=True):
    """One path, relative to the workspace, before and after. None means absent."""

    path: str
    before: FileState | None = None
    after: FileState | None = None

    @property
    def kind(self) -> Literal["created", "modified", "deleted"]:
        if self.before is None:
            return "created"
        return "deleted" if self.after is None else "modified"


def net_changes(changes: list[Change]) -> list[Change]:
    """Merge changes made one after another into one for each path, dropping what cancels out."""
    net: dict[str, Change] = {}
    for change in changes:
        net[change.path] = Change(change.path, net.get(change.path, change).before, change.after)
    return [change for _, change in sorted(net.items()) if change.before != change.after]
