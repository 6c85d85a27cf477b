"""One call as a transaction: snapshot, mark as pending, then commit, or recover after a crash.

All of this blocks, and needs the workspace's lock.
"""

import errno
import os
import threading
import time
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from tallystick.core.disk_reserve import hold_reserve
from tallystick.core.files import Change, FileState
from tallystick.core.messages import Outcome
from tallystick.workspace.byproducts import ignored_among, outside_caches
from tallystick.workspace.call_warnings import lost_among, unknown_outcome, warnings_about
from tallystick.workspace.identity import record_identity
from tallystick.workspace.names import ancestors, is_temporary, join, split
from tallystick.workspace.paths import PathRefused, Workspace
from tallystick.workspace.plan import make_plan
from tallystick.workspace.pruning import prune_if_over_cap
from tallystick.workspace.quota import growth, size_of
from tallystick.workspace.restore import restore
from tallystick.workspace.scan import Scan
from tallystick.workspace.states import observe, reversal, with_content
from tallystick.workspace.store import OPEN_CALLS, Limits, Record, SnapshotError, Store, record_name
from tallystick.workspace.tree import Tree, changes_between, newly_unreadable

HEARTBEAT_SECONDS = 0.025
"""How often the pending record is touched, so that its mtime tells when its process died."""

_GRACE_SECONDS = 0.2
"""What changed later than this after the last heartbeat may be someone else's work."""

_BAD_PATH_ERRNOS = (
    errno.EACCES,
    errno.EPERM,
    errno.EINVAL,
    errno.EILSEQ,
    errno.ELOOP,
    errno.ENAMETOOLONG,
)


class Pending(Struct, frozen=True):
    """`before` has the state of each path that may change. For a script it is None: see `tree`.

    `seconds` is a script's time limit. In version 0.1.0 that was always 30.
    """

    run_id: str
    call_id: str
    before: dict[str, FileState | None] | None
    seconds: float = 30


class Transaction:
    def __init__(self, workspace: Workspace, store: Store, limits: Limits) -> None:
        self.stop = threading.Event()
        self._workspace = workspace
        self._store = store
        self._limits = limits
        self._pending: Pending | None = None
        self._tree: Tree = {}
        self._later_tree: Tree | None = None
        self._temporary_files: list[str] = []

    def begin(self, run_id: str, call_id: str, path: str | None) -> Outcome | None:
        """The outcome that the call already has, or None once it may be performed."""
        recover(self._workspace, self._store, self._limits, roll_back=True)
        name = record_name(run_id, call_id)
        record = self._store.read(name, Record)
        if record and not record.cut_short:
            return record.outcome
        if record and not self._roll_back(name, record):
            self._store.write(name, Record(record.outcome))
            return record.outcome
        if self._store.unsaved:
            raise SnapshotError("there is no room to record what the last call changed")
        before = None
        try:
            if path is None:
                hold_reserve(self._store.home)
                self._snapshot_tree()
            else:
                before = self._snapshot_path(path)
        except (OSError, SnapshotError):
            self._store.discard_added()
            raise
        pending = Pending(run_id, call_id, before, self._limits.script_seconds)
        self._store.write("pending", pending)
        self._pending = pending
        return None

    def withdraw(self) -> None:
        """Clear the pending marker of a call that was not performed after all."""
        if self._pending:
            self._store.remove("pending")
            self._store.count_added()

    def beat(self) -> None:
        with suppress(OSError):
            os.utime(self._store.folder / "pending")

    def commit(self, outcome: Outcome) -> Outcome:
        try:
            changes = self._changes()
        except OSError as error:
            self._mark_ended()
            note = f"\n[Changes to files could not be recorded: {error.strerror}.]"
            return replace(outcome, text=outcome.text + note, is_unobserved=True)
        if refusal := self._enforce_quota(changes):
            outcome, changes = Outcome.failure(refusal), self._changes()
        outcome = self._with_changes(outcome, changes)
        self._close(Record(outcome))
        return outcome

    def cut_short(self) -> None:
        """Leave a cancelled call's work where it is, for a resume to roll back or for an undo."""
        with suppress(OSError):
            self._close(self._cut_short_record(self._changes()))

    def _with_changes(self, outcome: Outcome, changes: list[Change]) -> Outcome:
        lost = lost_among(outside_caches(self._workspace, changes))
        notes = warnings_about(changes, lost, newly_unreadable(self._tree, self._later_tree or {}))
        ignored = ignored_among(self._workspace, changes) if changes and self._later_tree else ()
        return replace(
            outcome, text=outcome.text + notes, changes=tuple(changes), ignored=ignored, lost=lost
        )

    def _cut_short_record(self, changes: list[Change]) -> Record | None:
        if not changes:
            return None
        return Record(self._with_changes(unknown_outcome(changes), changes), cut_short=True)

    def _enforce_quota(self, changes: list[Change]) -> str:
        """Roll back a call that took the workspace past its quota, and return the error message."""
        quota = self._limits.quota_bytes
        if quota is None or growth(changes) <= 0 or size_of(self._workspace) <= quota:
            return ""
        plan = make_plan(self._workspace, self._store, map(reversal, changes))
        restore(self._workspace, self._store, self._limits, plan)
        extent = "taken back" if plan.is_complete else "taken back where that could be done"
        return (
            f"this call took the workspace past its quota of {quota >> 20} MB, so it was {extent}."
        )

    def _snapshot_path(self, given: str) -> dict[str, FileState | None]:
        try:
            path = self._workspace.resolve(given, writing=True)
            before = {each: observe(self._workspace, each) for each in [*ancestors(path), path]}
        except (PathRefused, OSError) as error:
            if isinstance(error, OSError) and error.errno not in _BAD_PATH_ERRNOS:
                raise
            return {}  # The tool will fail on the same path, and say why.
        if state := before[path]:
            if state.size > self._limits.file_bytes:
                limit = self._limits.file_bytes // 2**20
                raise SnapshotError(f'"{path}" is over the {limit} MB that undo keeps of one file')
            before[path] = with_content(self._workspace, path, state, self._store, sync=True)
        return before

    def _snapshot_tree(self) -> None:
        previous = self._store.read("tree", Tree)
        scan = Scan(self._workspace, self._store, self._limits, previous or {}, stop=self.stop)
        self._tree = scan.run()
        if self._tree != previous:
            self._store.write("tree", self._tree)

    def _changes(self) -> list[Change]:
        assert self._pending
        if self._pending.before is None:
            scan = Scan(self._workspace, self._store, self._limits, self._tree, after_script=True)
            self._later_tree, self._temporary_files = scan.run(), scan.temporary_files
            return changes_between(self._tree, self._later_tree)
        changes = []
        for path, before in self._pending.before.items():
            after = observe(self._workspace, path)
            if after and after.size <= self._limits.file_bytes:
                try:
                    after = with_content(self._workspace, path, after, self._store)
                except OSError:
                    after = with_content(self._workspace, path, after, None)
            if before != after:
                changes.append(Change(path, before, after))
        return changes

    def _close(self, record: Record | None, marker: str = "pending") -> None:
        assert self._pending
        name = record_name(self._pending.run_id, self._pending.call_id)
        if record and not self._store.write_using_reserve(name, record):
            self._store.unsaved[name] = record
            if marker == "pending" and not record.cut_short:
                self._mark_ended()
            return
        # With its record in place, a marker that stays behind is removed by the next holder.
        with suppress(OSError):
            now = self._store.now()
            self._store.remove(marker)
            record_identity(self._workspace, self._store)
            if self._later_tree is not None and self._later_tree != self._tree:
                self._store.write("tree", self._later_tree)
            elif self._later_tree is not None:
                os.utime(self._store.folder / "tree")
            prune_if_over_cap(self._store, self._limits, spare_since=now)

    def _mark_ended(self) -> None:
        """The journal may yet get the outcome, so the call must not be rolled back or repeated.

        The snapshot from before the call stays, and the next holder works out the changes from it.
        """
        for _ in range(2):
            with suppress(OSError):
                self.beat()
                self._store.rename("pending", "ended")
                return

    def _roll_back(self, name: str, record: Record) -> bool:
        """All or nothing: a partial rollback would leave a state that never existed."""
        plan = make_plan(self._workspace, self._store, map(reversal, record.outcome.changes))
        if plan.is_complete:
            restore(self._workspace, self._store, self._limits, plan)
        if plan.is_complete:
            self._store.remove(name)
        return plan.is_complete

    def _recover(self, pending: Pending, marker: str, *, roll_back: bool) -> None:
        name = record_name(pending.run_id, pending.call_id)
        died_by = os.stat(self._store.folder / marker).st_mtime_ns + int(_GRACE_SECONDS * 1e9)
        if self._store.read(name, Record):
            self._store.remove(marker)
            return
        self._pending = pending
        try:
            record = self._cut_short_record(self._changes_after_crash(pending, died_by))
        except OSError:
            # Trying again at every call would lock everyone out of the workspace.
            record = Record(replace(unknown_outcome([]), is_unobserved=True))
        if marker == "ended":
            record = Record(record.outcome if record else unknown_outcome([]))
        self._remove_temporary_files(pending)
        self._close(record, marker)
        if roll_back and record and record.cut_short and not self._store.unsaved:
            self._roll_back(name, record)

    def _changes_after_crash(self, pending: Pending, died_by: int) -> list[Change]:
        if pending.before is None:
            # A script outlives its killed parent by a moment.
            time.sleep(min(_GRACE_SECONDS, max(0, (died_by - self._store.now()) / 1e9)))
            tree = self._store.read("tree", Tree)
            if tree is None:
                raise FileNotFoundError
            self._tree = tree
        return [
            replace(change, disputed=self._changed_at(change.path) > died_by)
            for change in self._changes()
        ]

    def _changed_at(self, path: str) -> int:
        """When a path last changed or, if it is gone, when its nearest remaining folder did."""
        infos = map(self._workspace.stat, [path, *reversed(ancestors(path)), "."])
        info = next(info for info in infos if info)
        return info.st_ctime_ns if os.name == "posix" else info.st_mtime_ns

    def _remove_temporary_files(self, pending: Pending) -> None:
        """Remove the half-written file that a killed write leaves."""
        with suppress(OSError):
            if pending.before:
                *_, written = pending.before
                parent = split(written)[0]
                with self._workspace.folder(parent) as folder:
                    names = [name for name, _ in folder.scan() if is_temporary(name)]
                self._temporary_files += [join(parent, name) for name in names]
            for path in self._temporary_files:
                with self._workspace.parent_of(path) as (folder, name):
                    folder.remove(name)


def recover(workspace: Workspace, store: Store, limits: Limits, *, roll_back: bool) -> None:
    """Record what a holder that died had done, before later changes get mixed up with it."""
    for marker in OPEN_CALLS:
        if pending := store.read(marker, Pending):
            Transaction(workspace, store, limits)._recover(pending, marker, roll_back=roll_back)
