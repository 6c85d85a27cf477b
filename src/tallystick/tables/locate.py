"""From a table's name to the files that it means, under the workspace's rules."""

import fnmatch
import hashlib
import itertools
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal

from tallystick.core.errors import ToolError
from tallystick.core.evidence import FileVersion
from tallystick.core.wording import listed
from tallystick.tables.limits import MAX_GLOB_FILES
from tallystick.tables.names import format_of, nearest
from tallystick.workspace.names import is_hidden, join, split
from tallystick.workspace.paths import OutsideWorkspace, PathRefused, Workspace

_MAX_SUGGESTION_ENTRIES = 5000
_MAX_DEPTH = 32
_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")


def locate(name: str, workspace: Workspace) -> tuple[list[str], str]:
    """The resolved paths, and the part after `#`. A file name may itself contain `#` or `[`."""
    splits = [(name, "")]
    splits += [(name[:at], name[at + 1 :]) for at, sign in enumerate(name[:4096]) if sign == "#"]
    for path, part in splits:
        # macOS stores é as e and an accent (NFD), while people type it as one character (NFC).
        for form in dict.fromkeys((path, *(unicodedata.normalize(f, path) for f in _FORMS))):
            if _is_file(workspace, resolved := workspace.resolve(form)):
                return [resolved], part
    for path, part in reversed(splits):
        if is_pattern(path) and (found := glob(path, workspace)):
            return found, part
    raise ToolError(_not_found(splits[min(1, len(splits) - 1)][0], workspace))


def is_pattern(path: str) -> bool:
    return any(sign in path for sign in "*?[")


def glob(pattern: str, workspace: Workspace) -> list[str]:
    parts = pattern.split("/")
    fixed = list(itertools.takewhile(lambda part: not is_pattern(part), parts))
    start = workspace.resolve("/".join(fixed) + "/" if fixed else ".")
    if ".." in parts[len(fixed) :]:
        raise OutsideWorkspace("read", pattern)
    matches = _matches(workspace, start, parts[len(fixed) :], _MAX_DEPTH)
    found = list(itertools.islice(matches, MAX_GLOB_FILES + 1))
    if len(found) > MAX_GLOB_FILES:
        raise PathRefused("read", pattern, f"it matches more than {MAX_GLOB_FILES:,} files")
    if pattern.endswith("*"):
        found = [path for path in found if format_of(path)]
    # A link that leads outside raises an error. Skipping it would silently change a total.
    resolved = dict.fromkeys(workspace.resolve(path) for path in sorted(found))
    return [path for path in resolved if workspace.is_file(path)]


def listing_of(pattern: str, workspace: Workspace) -> FileVersion:
    """A hash of the paths that a glob matches, which changes once a file is added or removed."""
    paths: list[str] = []
    with suppress(ToolError, OSError):
        paths = glob(pattern, workspace)
    return FileVersion(pattern, hashlib.sha256(repr(paths).encode()).hexdigest()[:32])


def _matches(workspace: Workspace, folder: str, parts: list[str], depth: int) -> Iterator[str]:
    first, *rest = parts
    if first == "**":
        yield from _matches(workspace, folder, rest or ["*"], depth)
    for name, is_folder in _entries(workspace, folder):
        path = join(folder, name)
        if first == "**":
            if is_folder and depth:
                yield from _matches(workspace, path, parts, depth - 1)
        elif fnmatch.fnmatchcase(name.casefold(), first.casefold()) and is_folder == bool(rest):
            yield from _matches(workspace, path, rest, depth) if rest else [path]


def _entries(workspace: Workspace, folder: str) -> Iterator[tuple[str, bool]]:
    """Each name in a folder and whether it is a folder, without hidden files and Office's locks."""
    with suppress(FileNotFoundError, NotADirectoryError):
        for name, info in workspace.entries(folder):
            if not is_hidden(name):
                yield name, stat.S_ISDIR(info.st_mode)


def _table_files(workspace: Workspace) -> list[str]:
    """Files that may hold tables, from the top folder down. A huge tree is cut short."""
    entries = islice(
        workspace.walk(enters=lambda name: not is_hidden(name)), _MAX_SUGGESTION_ENTRIES
    )
    files = (path for path, info in entries if not stat.S_ISDIR(info.st_mode))
    return [path for path in files if format_of(path) and not is_hidden(split(path)[1])]


def _not_found(path: str, workspace: Workspace) -> str:
    problem = "No file matches" if is_pattern(path) else "There is no file"
    near = [f"'{each}'" for each in nearest(path, _table_files(workspace), 5)]
    hint = f"The nearest: {listed(near)}." if near else "This folder has no tables."
    return f"{problem} '{path}'. A table is named by its file's path, in single quotes. {hint}"


def _is_file(workspace: Workspace, path: str) -> bool:
    try:
        return workspace.is_file(path)
    except OSError as error:
        raise PathRefused.by_system("read", path, error) from error
