"""Showing changes, from the contents in the snapshot store. These functions block."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from tallystick.core import suffixes
from tallystick.core.files import Change, ChangeKind, FileState, worth_listing
from tallystick.core.table_changes import TableDiff
from tallystick.workspace.names import is_secret
from tallystick.workspace.plan import keeps_content
from tallystick.workspace.states import digests
from tallystick.workspace.store import Store
from tallystick.workspace.text import text_of
from tallystick.workspace.unified_diff import counts_if_cut, unified_diff

MAX_COMPARED_BYTES = 8 * 2**20
MAX_TOTAL_CHARS = 2_000_000
_MOST_TABLE_LINES = 200
_TABLES = suffixes.DELIMITED + suffixes.WORKBOOK

CompareTables = Callable[[str, bytes | None, bytes | None], TableDiff | None]


class FileDiff(Struct, frozen=True, omit_defaults=True):
    """`diff` is a unified diff, or a line that says what happened where lines can't be shown.

    A CSV file or a workbook also has `table`. That is put in words as its `diff`, unless its lines
    make a short one. One that was cut has the `counts` of lines added and removed.
    """

    path: str
    kind: ChangeKind
    diff: str
    table: TableDiff | None = None
    counts: tuple[int, int] | None = None

    @property
    def shown(self) -> str:
        """What a person is shown."""
        is_table = self.table and self.table.sheets and self.kind == "modified"
        return self.table.as_text(self.path) if self.table and is_table else self.diff


def file_diffs(
    home: Path, workspace: Path, changes: Iterable[Change], compare: CompareTables | None = None
) -> list[FileDiff]:
    """A diff for each change that is worth listing."""
    store = Store.of(home, workspace)
    changes = list(changes)
    secrets = set(digests(each for each in changes if is_secret(each.path)))
    diffs = []
    room = MAX_TOTAL_CHARS
    for change in worth_listing(changes):
        table = counts = None
        if room <= 0:
            text = _omitted(change, "the diff is long already")
        elif not is_secret(change.path) and not secrets.isdisjoint(digests([change])):
            text = _omitted(change, "it has a secret file's content")
        else:
            table = _table(store, change, compare) if compare else None
            text, counts = _describe(store, change, table)
        room -= len(text)
        diffs.append(FileDiff(change.path, change.kind, text, table, counts))
    return diffs


def stored_text(home: Path, workspace: Path, path: str, state: FileState | None) -> str | None:
    """One version of a file, with its line ends as they were.

    None if it is absent, secret, binary, over `MAX_COMPARED_BYTES`, or not in the store.
    """
    data = stored_bytes(home, workspace, path, state)
    return None if data is None else text_of(data)


def stored_bytes(home: Path, workspace: Path, path: str, state: FileState | None) -> bytes | None:
    """As `stored_text`, for a file of any kind."""
    try:
        return None if state is None else _content(Store.of(home, workspace), path, state)
    except _NotShown:
        return None


def open_stored(home: Path, workspace: Path, path: str, state: FileState) -> BinaryIO | None:
    """Open a file's stored copy. None if the file is secret, or no copy is kept."""
    if is_secret(path) or state.digest is None:
        return None
    with suppress(OSError):
        return Store.of(home, workspace).open(state.digest)
    return None


class _NotShown(Exception):
    pass


def _table(store: Store, change: Change, compare: CompareTables) -> TableDiff | None:
    states = (change.before, change.after)
    are_files = all(state.kind == "file" for state in states if state)
    if not (are_files and change.path.lower().endswith(_TABLES)) or keeps_content(change):
        return None
    try:
        old, new = (_content(store, change.path, state) if state else None for state in states)
    except _NotShown:
        return None
    return compare(change.path, old, new)


def _describe(
    store: Store, change: Change, table: TableDiff | None
) -> tuple[str, tuple[int, int] | None]:
    before, after = change.before, change.after
    mode = ""
    if before and after and before.kind == after.kind and before.mode != after.mode:
        mode = f"{change.path}: mode {before.mode:o} -> {after.mode:o}\n"
        if keeps_content(change):
            return mode, None
    if any(state and state.kind != "file" for state in (before, after)):
        return f"{change.path}: {_noun(before)} -> {_noun(after)}\n", None
    try:
        old, new = _text(store, change.path, before), _text(store, change.path, after)
    except _NotShown as reason:
        return mode + (table.as_text(change.path) if table else _omitted(change, str(reason))), None
    if old == new:
        return mode + _omitted(change, "only its encoding differs"), None
    lines = unified_diff(change.path, old, new)
    if table and lines.count("\n") > _MOST_TABLE_LINES:
        return mode + table.as_text(change.path), None
    return mode + lines, counts_if_cut(lines, old, new)


def _text(store: Store, path: str, state: FileState | None) -> str | None:
    if state is None:
        return None
    if (text := text_of(_content(store, path, state))) is None:
        raise _NotShown("it is binary")
    return text


def _content(store: Store, path: str, state: FileState) -> bytes:
    if is_secret(path):
        raise _NotShown("it may hold secrets")
    if state.size > MAX_COMPARED_BYTES:
        raise _NotShown(f"it is over {MAX_COMPARED_BYTES // 2**20} MB")
    if state.digest is None:
        raise _NotShown("no copy was kept")
    try:
        with store.open(state.digest) as file:
            return file.read()
    except OSError:
        raise _NotShown("its saved copy is gone") from None


def _omitted(change: Change, reason: str) -> str:
    return f"{change.path}: {change.kind} (not shown: {reason})\n"


def _noun(state: FileState | None) -> str:
    if state is None:
        return "absent"
    nouns = {"dir": "folder", "link": f"link to {state.target}", "special": "special file"}
    return nouns.get(state.kind, "file")
