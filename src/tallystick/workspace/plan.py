"""Deciding which of the wanted changes can be made without destroying anything."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from tallystick.core.files import Change, is_code
from tallystick.workspace.names import INSTALLED, ancestors, join
from tallystick.workspace.paths import Workspace
from tallystick.workspace.states import first_match, is_dir, observe
from tallystick.workspace.store import Store

_SMALLEST_ARCHIVE_BYTES = 32
_SQLITE_SUFFIX = re.compile(r"(?<=[^/])-(?:wal|shm|journal)$")


@dataclass(slots=True)
class Plan:
    """In each of the `changes` to make, `before` is what is there now and `after` what is to be.

    `moves` maps a path to the one that now holds its file. The `done` changes need no work.
    `conflicts` and `unrestorable` give the reason for each path that is left as it is. `caches` are
    folders that are also left alone, harmlessly. A `forced` change is made only after the file that
    it replaces has been copied.
    """

    changes: dict[str, Change] = field(default_factory=dict)
    moves: dict[str, str] = field(default_factory=dict)
    done: list[Change] = field(default_factory=list)
    conflicts: dict[str, str] = field(default_factory=dict)
    unrestorable: dict[str, str] = field(default_factory=dict)
    caches: list[str] = field(default_factory=list)
    forced: set[str] = field(default_factory=set)

    @property
    def is_complete(self) -> bool:
        return not self.conflicts and not self.unrestorable

    def mark_unrestorable(self, path: str, reason: str) -> None:
        self.changes.pop(path, None)
        self.unrestorable.setdefault(path, reason)

    def mark_conflict(self, path: str, reason: str) -> None:
        self.changes.pop(path, None)
        self.conflicts[path] = reason


def make_plan(
    workspace: Workspace, store: Store, wanted: Iterable[Change], *, force_up_to: int | None = None
) -> Plan:
    """Changes nothing. A conflict is overridden if its file has at most `force_up_to` bytes."""
    plan = Plan()
    wanted = list(wanted)
    for change in wanted:
        _check_state(workspace, plan, change)
        if force_up_to is not None and change.path in plan.conflicts:
            _override(workspace, plan, change, force_up_to)
    _check_folders_above(workspace, plan)
    _find_moves(plan)
    _check_contents(store, plan)
    _protect_last_copies(plan, wanted, force_up_to)
    _check_databases(workspace, plan)
    _check_emptied_folders(workspace, plan)
    return plan


def keeps_content(change: Change) -> bool:
    """Whether a change that leaves a file changes its mode alone."""
    before, after = change.before, change.after
    if before is None or after is None or before.kind != after.kind:
        return False
    return (before.digest, before.stamp, before.target) == (after.digest, after.stamp, after.target)


def _check_state(workspace: Workspace, plan: Plan, change: Change) -> None:
    try:
        match = first_match(workspace, change.path, change.after, change.before)
    except OSError as error:
        plan.mark_conflict(change.path, f"it can't be read: {error.strerror}")
        return
    if match == 0:
        plan.done.append(change)
    elif match is None:
        plan.mark_conflict(change.path, "it has changed since")
    elif change.disputed:
        plan.mark_conflict(change.path, "it may hold changes that the run did not make")
    else:
        plan.changes[change.path] = change


def _override(workspace: Workspace, plan: Plan, change: Change, most_bytes: int) -> None:
    with suppress(OSError):
        present = observe(workspace, change.path)
        if present and present.size > most_bytes:
            plan.mark_conflict(
                change.path, "it has changed since, and is too large to keep a copy of"
            )
        elif not (present and present.kind == "special"):
            del plan.conflicts[change.path]
            plan.changes[change.path] = Change(change.path, present, change.after)
            plan.forced.add(change.path)


def _check_databases(workspace: Workspace, plan: Plan) -> None:
    """A SQLite file and its log are one database. Restoring either alone corrupts it."""
    for base in {_SQLITE_SUFFIX.sub("", path) for path in plan.changes}:
        logs = [f"{base}-wal", f"{base}-shm", f"{base}-journal"]
        paths = [base, *logs]
        changes = [plan.changes[path] for path in paths if path in plan.changes]
        left = [p for p in paths if p in plan.conflicts or p in plan.unrestorable]
        is_likely = (
            len(changes) > 1 or base not in plan.changes or left or _may_be_database(changes[0])
        )
        if not (is_likely and _is_database(workspace, base)):
            continue
        logs_there = [path for path in logs if workspace.stat(path)]
        # A log is valid only for the version of the database that it was written with.
        if base in plan.changes:
            is_mismatched = any(path not in plan.changes for path in logs_there)
        else:
            is_mismatched = not plan.forced.isdisjoint(paths)
        # SQLite keeps this file while the database is open. The run's own may be removed.
        index = f"{base}-shm"
        is_removed = index in plan.changes and plan.changes[index].after is None
        if index in logs_there and (not is_removed or index in plan.forced):
            reason = f"another program has the database {base} open, or left it so"
        elif left or is_mismatched:
            reason = f"the database {base} can only be restored together with its log"
        else:
            continue
        for change in changes:
            plan.mark_conflict(change.path, reason)


def _may_be_database(change: Change) -> bool:
    """A SQLite file's size is a multiple of 512, so most files need not be opened."""
    return bool(change.before and change.before.size and change.before.size % 512 == 0)


def _is_database(workspace: Workspace, path: str) -> bool:
    try:
        with workspace.open(path) as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


def _check_folders_above(workspace: Workspace, plan: Plan) -> None:
    usable: dict[str, bool] = {}
    for path, change in sorted(plan.changes.items()):
        for folder in ancestors(path) if change.after else ():
            if folder not in usable:
                coming = plan.changes.get(folder)
                state = coming.after if coming else observe(workspace, folder)
                usable[folder] = is_dir(state) or (state is None and coming is None)
            if not usable[folder]:
                plan.mark_conflict(path, f'"{folder}" is no longer a folder')
                break


def _find_moves(plan: Plan) -> None:
    """A file whose content was not kept can still be moved back."""
    holders = {
        change.before.stamp: path
        for path, change in plan.changes.items()
        if change.before and change.before.stamp and not keeps_content(change)
        if not (change.after and change.after.stamp)
    }
    for path, change in plan.changes.items():
        if change.after and change.after.stamp in holders and not keeps_content(change):
            plan.moves[path] = holders.pop(change.after.stamp)


def _check_contents(store: Store, plan: Plan) -> None:
    on_disk = {change.before.digest for change in plan.changes.values() if change.before}
    for path, change in list(plan.changes.items()):
        target = change.after
        if (
            not target
            or target.kind in ("dir", "link")
            or keeps_content(change)
            or path in plan.moves
        ):
            continue
        if target.digest is None:
            plan.mark_unrestorable(path, "no copy of it was kept")
        elif target.digest not in on_disk and not store.has(target.digest):
            plan.mark_unrestorable(
                path, "its saved copy is gone, as old snapshots make room for new ones"
            )


def _protect_last_copies(plan: Plan, wanted: list[Change], force_up_to: int | None) -> None:
    """Keep files that the run made or grew, if some other content can't be restored.

    Such a file, an archive for one, may hold the last copy of that content.
    """
    is_unkept_lost = any(
        change.after and change.after.stamp
        for change in wanted
        if change.path in plan.unrestorable or change.path in plan.conflicts
    )
    gone = (c.path for c in wanted if c.path in plan.unrestorable and c.after and c.after.size)
    lost = next(
        (path for path in gone if {".git", *INSTALLED}.isdisjoint(path.split("/")[:-1])), None
    )
    sources = set(plan.moves.values())
    for path, change in list(plan.changes.items()):
        present = change.before
        if not present or present.kind != "file" or keeps_content(change) or path in sources:
            continue
        growth = present.size - (change.after.size if change.after else 0)
        has_grown = growth >= _SMALLEST_ARCHIVE_BYTES and not is_code(path)
        if present.stamp and path.startswith(".git/") and ".git" not in plan.changes:
            plan.mark_unrestorable(path, "it is part of git's own records")
        elif not ((present.stamp and is_unkept_lost) or (lost and has_grown)):
            continue
        elif force_up_to is not None and present.size <= force_up_to:
            plan.forced.add(path)
        else:
            plan.mark_unrestorable(
                path, f"it may be the only copy of {lost or 'something'}, which can't be restored"
            )


def _check_emptied_folders(workspace: Workspace, plan: Plan) -> None:
    staying = plan.conflicts.keys() | plan.unrestorable.keys()
    for path, change in sorted(plan.changes.items(), reverse=True):
        if not is_dir(change.before) or is_dir(change.after):
            continue
        try:
            inside = {join(path, name) for name, _ in workspace.entries(path)}
        except PermissionError:
            continue
        left = {each for each in inside if each not in plan.changes}
        if not left:
            continue
        if left <= staying and change.after is None:
            del plan.changes[path]  # The files that remain in it are reported already.
        else:
            plan.mark_conflict(path, "it holds files that were not removed")
        staying.add(path)
