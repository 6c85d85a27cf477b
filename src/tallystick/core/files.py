"""What a run observed of the workspace's files. Stored, so new fields need defaults."""

from typing import Literal

from msgspec import Struct

from tallystick.core import suffixes

ChangeKind = Literal["created", "modified", "deleted"]

_PROSE = (".md", ".markdown", ".txt")
_DATA = suffixes.DELIMITED + suffixes.JSON + suffixes.WORKBOOK + suffixes.PARQUET
_SETTINGS = ("config", "settings", "package", "manifest", "schema", "rc.json", "lock")
_CODE = (
    ".py", ".js", ".ts", ".tsx", ".jsx", ".go", ".rs", ".java", ".c", ".h", ".cpp", ".rb", ".php",
    ".sh", ".css", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".conf",
)  # fmt: skip
_LISTS_FOR_PROGRAMS = ("requirements", "constraints", "cmakelists.txt", "robots.txt")


class FileRead(Struct, frozen=True, omit_defaults=True, tag="file_read"):
    """`version` is an opaque token that differs once the file's content does.

    `start` and `end` count characters, and a line end counts as one.
    """

    path: str
    version: str
    start: int = 0
    end: int = 0
    reached_end: bool = True


class FileWritten(Struct, frozen=True, omit_defaults=True, tag="file_written"):
    """`base` is the version that was edited or appended to; None if all of it was written."""

    path: str
    version: str
    base: str | None = None


class FileState(Struct, frozen=True, omit_defaults=True):
    """`digest` names a file's content in the snapshot store; without one it was not kept.

    A file that was not kept has a `stamp` instead, which changes on a write but not on a rename.
    """

    kind: Literal["file", "dir", "link", "special"]
    mode: int = 0
    size: int = 0
    digest: str | None = None
    target: str | None = None
    stamp: str | None = None


class Change(Struct, frozen=True, omit_defaults=True):
    """One path, relative to the workspace, before and after. None means absent.

    A `disputed` change may be partly someone else's work, so undo leaves the path alone.
    """

    path: str
    before: FileState | None = None
    after: FileState | None = None
    disputed: bool = False

    @property
    def kind(self) -> ChangeKind:
        if self.before is None:
            return "created"
        return "deleted" if self.after is None else "modified"

    @property
    def is_folder(self) -> bool:
        return all(state is None or state.kind == "dir" for state in (self.before, self.after))


def net_changes(changes: list[Change]) -> list[Change]:
    """Merge changes made one after another into one for each path, dropping what cancels out."""
    net: dict[str, Change] = {}
    for change in changes:
        first = net.get(change.path, change)
        disputed = first.disputed or change.disputed
        net[change.path] = Change(change.path, first.before, change.after, disputed)
    return [change for _, change in sorted(net.items()) if change.before != change.after]


def is_prose(path: str) -> bool:
    """Whether a file is written for people, so that a number in it is a claim."""
    name = path.rpartition("/")[2].lower()
    return name.endswith(_PROSE) and not name.startswith(_LISTS_FOR_PROGRAMS)


def is_data(path: str) -> bool:
    """Whether a file holds data. A JSON file of settings does not count."""
    name = path.rpartition("/")[2].lower()
    is_settings = name.endswith(".json") and any(word in name for word in _SETTINGS)
    return name.endswith(_DATA) and not is_settings


def is_code(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return name.endswith(_CODE) or name.startswith(_LISTS_FOR_PROGRAMS)


def worth_listing(changes: list[Change]) -> list[Change]:
    """The changes, except folders that were only created or deleted along with their contents."""
    holding = {change.path.rpartition("/")[0] for change in changes}
    return [c for c in changes if not (c.is_folder and c.kind != "modified" and c.path in holding)]
