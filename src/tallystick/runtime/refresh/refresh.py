"""A refresh as a run: journalled, and all or nothing."""

import asyncio
import tempfile
from dataclasses import replace as with_fields
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tallystick.agent.run import record
from tallystick.core.errors import RunBusy
from tallystick.core.events import NO_MODEL_REFRESH, Options, RunStarted, RunStopped
from tallystick.core.journal import Lease
from tallystick.core.state import RunState
from tallystick.core.tool import ToolContext
from tallystick.receipts.replay.scratch import Scratch
from tallystick.receipts.replay.scripts import script_of
from tallystick.runtime.loading import load_run
from tallystick.runtime.refresh.family import load_family
from tallystick.runtime.refresh.plan import Plan
from tallystick.runtime.refresh.recorder import Recorder
from tallystick.runtime.refresh.request import Request
from tallystick.runtime.refresh.rerun import RefreshFailed, Rerun
from tallystick.workspace.ledger import WorkspaceLedger
from tallystick.workspace.lock import in_thread, uncancellable
from tallystick.workspace.paths import Workspace
from tallystick.workspace.undo import undo

if TYPE_CHECKING:
    from tallystick.runtime.runs import Runs


async def refresh(runs: "Runs", run_id: str, request: Request) -> RunState:
    """A dry run is not stored, and has no id."""
    family = await load_family(runs, run_id)
    # Holding the root keeps a second refresh of it from running at the same time.
    async with runs.journal.claim(family.root.run_id):
        if family.unfinished and not request.dry_run:
            for state in family.unfinished:
                async with runs.journal.claim(state.run_id) as lease:
                    await abandon(runs, state.run_id, lease)
            family = await load_family(runs, run_id)
        plan = await asyncio.to_thread(Plan, family, runs.settings.home, request.swaps)
        confirm = request.confirm if plan.has_work and plan.protected else None
        if request.include_edited or (confirm and confirm(sorted(plan.protected))):
            plan.include_edited()
        started = _started(plan, request)
        if request.dry_run:
            return await _rehearse(runs, plan, RunState("", started))
        state = RunState(await runs.journal.create(started), started)
        try:
            return await _carry_out(runs, plan, state)
        except RunBusy:
            # On PostgreSQL a cancel takes the lease away, and the changes must still be taken back.
            async with runs.journal.claim(state.run_id) as lease:
                return await uncancellable(abandon(runs, state.run_id, lease))


async def abandon(
    runs: "Runs", run_id: str, lease: Lease, cause: str = "The refresh was interrupted."
) -> RunState:
    """Takes back what an unfinished refresh has changed, and stores it as failed."""
    state = await load_run(runs.journal, run_id)
    report = await undo(state, lease, runs.settings.home)
    left = [each.path for each in (*report.conflicts, *report.unrestorable)]
    files = f"These could not be put back: {', '.join(left)}." if left else "No file was changed."
    if state.stopped is None:
        await record(state, lease, RunStopped.failure("refresh_failed", f"{cause}\n{files}"))
    return state


def _started(plan: Plan, request: Request) -> RunStarted:
    """The user's earlier turns go into the instructions, since a number may come from one."""
    root = plan.family.root
    options = Options(
        model=NO_MODEL_REFRESH,
        no_sandbox=request.no_sandbox,
        numbers="flag",
        timeout=root.options.timeout,
        python=root.options.python,
        allow_read=root.options.allow_read,
        env=root.options.env,
        output_schema=root.options.output_schema,
    )
    said = "\n\n".join(filter(None, [root.started.instructions, *root.said[:-1]]))
    return replace(
        root.started,
        options=options,
        instructions=said,
        calls=(),
        is_command=False,
        parent=None,
        parent_seq=0,
        refresh=plan.record,
    )


def _context(runs: "Runs", plan: Plan, state: RunState) -> ToolContext:
    # With no reads on record, no overwrite is refused. `Plan` protects the user's edits.
    return with_fields(runs.tool_context(state), facts=(), swaps=tuple(plan.swaps.items()))


async def _carry_out(runs: "Runs", plan: Plan, state: RunState) -> RunState:
    context = _context(runs, plan, state)
    ledger = WorkspaceLedger.for_tools(context)
    async with runs.journal.claim(state.run_id) as lease:
        # Before this claim, a worker may have seen the run unclaimed and ended it as interrupted.
        if await runs.journal.entries(state.run_id, after=1):
            return await load_run(runs.journal, state.run_id)
        recorder = Recorder(state, lease, context, ledger, runs.redact)
        try:
            await recorder.add(await Rerun(plan, recorder, Workspace.of(context)).run())
        except RefreshFailed as error:
            return await uncancellable(abandon(runs, state.run_id, lease, str(error)))
        except BaseException:
            await uncancellable(abandon(runs, state.run_id, lease))
            raise
    return state


async def _rehearse(runs: "Runs", plan: Plan, state: RunState) -> RunState:
    """In a scratch copy, with snapshots of its own. Work that only reads needs no copy."""
    context = _context(runs, plan, state)
    calls = plan.recipe.calls
    with tempfile.TemporaryDirectory(prefix="tally-", ignore_cleanup_errors=True) as folder:
        scratch = await asyncio.to_thread(Path(folder).resolve)
        copy, snapshots = scratch / "copy", scratch / "snapshots"
        if plan.has_work and any(each.outputs or script_of(each.done) for each in calls):
            copy.mkdir()
            await in_thread(Scratch(context.workspace, context.home, copy).copy_all)
            context = with_fields(context, workspace=copy, original=context.workspace)
        ledger = WorkspaceLedger(snapshots, context.workspace)
        recorder = Recorder(state, None, context, ledger, runs.redact)
        try:
            stopped = await Rerun(plan, recorder, Workspace.of(context)).run()
        except RefreshFailed as error:
            stopped = RunStopped.failure("refresh_failed", str(error))
        state.apply(stopped)
    return state
