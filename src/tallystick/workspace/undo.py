"""Undoing a run's changes to its workspace, and taking an undo back."""

import asyncio
import os
import uuid
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from tallystick.core.cancellation import in_thread, uncancellable
from tallystick.core.errors import UsageError
from tallystick.core.events import RunUndone
from tallystick.core.files import Change, ChangeKind
from tallystick.core.journal import Lease
from tallystick.core.messages import Outcome
from tallystick.core.state import RunState
from tallystick.workspace.applied_changes import applied_and_undone
from tallystick.workspace.byproducts import without_caches
from tallystick.workspace.diff import CompareTables, file_diffs
from tallystick.workspace.ledger import WorkspaceLedger
from tallystick.workspace.paths import Workspace
from tallystick.workspace.plan import Plan, make_plan
from tallystick.workspace.restore import restore
from tallystick.workspace.states import reversal
from tallystick.workspace.store import Limits, Record, Store, record_name


class Restored(Struct, frozen=True):
    """`kind` is what the undo did: a file that the run created is `deleted`."""

    path: str
    kind: ChangeKind


class LeftAlone(Struct, frozen=True):
    path: str
    reason: str


class UndoReport(Struct, frozen=True):
    """What was done, or for a dry run what would be. `diff` leads from the files as they were.

    `caches` are folders that the run changed, and that their tools will bring up to date.
    """

    run_id: str
    dry_run: bool = False
    redo: bool = False
    restored: tuple[Restored, ...] = ()
    conflicts: tuple[LeftAlone, ...] = ()
    unrestorable: tuple[LeftAlone, ...] = ()
    diff: str = ""
    caches: tuple[str, ...] = ()

    @property
    def is_complete(self) -> bool:
        return not self.conflicts and not self.unrestorable


async def undo(
    state: RunState,
    lease: Lease,
    home: Path,
    *,
    dry_run: bool = False,
    redo: bool = False,
    force: bool = False,
    moved_to: Path | None = None,
    compare: CompareTables | None = None,
) -> UndoReport:
    """Restore what can be restored without destroying later work, and report the rest.

    An undo may be repeated, and then deals with what is left. `state` is brought up to date. With
    `force`, later work is replaced too, once a copy of it is kept for a redo.
    """
    root = Path(state.started.workspace)
    applied, undone = applied_and_undone(state.timeline)
    if not state.unobserved_calls and not (undone if redo else applied):
        return UndoReport(state.run_id, dry_run, redo)
    if not await asyncio.to_thread(os.path.isdir, moved_to or root):
        raise UsageError(
            f"the run's workspace, {root}, is no longer there. If it was moved, name its new "
            f"place: tally undo {state.run_id[:8]} -w DIR"
        )
    ledger = WorkspaceLedger(home, root, moved_to=moved_to)
    most = ledger.limits.file_bytes if force else None
    async with AsyncExitStack() as stack:
        if moved_to:
            await stack.enter_async_context(WorkspaceLedger(home, moved_to).exclusive())
        workspace, store = await stack.enter_async_context(ledger.exclusive())
        plan = await in_thread(partial(_plan, state, workspace, store, redo, most))
        if not dry_run:
            await lease.check()
            carry_out = partial(_carry_out, state.run_id, workspace, store, ledger.limits, plan)

            async def carry_out_and_record() -> None:
                if changes := await in_thread(carry_out):
                    state.apply((await lease.append(RunUndone(changes, redo))).event)

            await uncancellable(carry_out_and_record())
    changes = [change for _, change in sorted(plan.changes.items())]
    diffs = await asyncio.to_thread(file_diffs, home, root, changes, compare)
    return UndoReport(
        state.run_id,
        dry_run,
        redo,
        tuple(Restored(change.path, change.kind) for change in changes),
        tuple(LeftAlone(*each) for each in sorted(plan.conflicts.items())),
        tuple(LeftAlone(*each) for each in sorted(plan.unrestorable.items())),
        "".join(each.diff for each in diffs),
        tuple(plan.caches),
    )


def _plan(
    state: RunState, workspace: Workspace, store: Store, redo: bool, force_up_to: int | None
) -> Plan:
    timeline = list(state.timeline)
    # An unfinished call comes after the finished ones, and before any undo since.
    position = max(
        (n + 1 for n, each in enumerate(timeline) if isinstance(each, Outcome)), default=0
    )
    records = (
        store.read(record_name(state.run_id, each), Record) for each in state.unobserved_calls
    )
    timeline[position:position] = [record.outcome for record in records if record]
    applied, undone = applied_and_undone(timeline)
    wanted, caches = without_caches(workspace, list(map(reversal, undone if redo else applied)))
    # Restoring a deleted file destroys nothing, so it doesn't matter who deleted it.
    wanted = [each if each.before else replace(each, disputed=False) for each in wanted]
    plan = make_plan(workspace, store, wanted, force_up_to=force_up_to)
    plan.caches = caches
    return plan


def _carry_out(
    run_id: str, workspace: Workspace, store: Store, limits: Limits, plan: Plan
) -> tuple[Change, ...]:
    restore(workspace, store, limits, plan)
    # A path that is already in the wanted state may be the work of an undo that was killed.
    changes = tuple(sorted([*plan.changes.values(), *plan.done], key=lambda change: change.path))
    if changes:
        # This makes the contents count as recently used, so that they last for a redo.
        store.write_using_reserve(
            record_name(run_id, uuid.uuid4().hex), Record(Outcome("", changes=changes))
        )
    store.count_added()
    return changes
