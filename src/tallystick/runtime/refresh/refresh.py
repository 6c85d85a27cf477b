"""A refresh as a run: journalled, and all or nothing."""

import asyncio
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from dataclasses import replace as with_fields
from pathlib import Path

from msgspec.structs import replace

from tallystick.agent.run import record
from tallystick.core.cancellation import in_thread, uncancellable
from tallystick.core.errors import RunBusy
from tallystick.core.events import NO_MODEL_REFRESH, Options, RunStarted, RunStopped
from tallystick.core.journal import Journal, Lease
from tallystick.core.redaction import Redactor
from tallystick.core.state import RunState
from tallystick.core.tool import ToolContext
from tallystick.receipts.replay.sources.scratch import Scratch
from tallystick.receipts.replay.sources.scripts import script_of
from tallystick.runtime.loading import load_run
from tallystick.runtime.recorder import Recorder
from tallystick.runtime.refresh.plan import Plan
from tallystick.runtime.refresh.refresh_history import load_family
from tallystick.runtime.refresh.request import Request
from tallystick.runtime.refresh.rerun import RefreshFailed, Rerun
from tallystick.workspace.ledger import WorkspaceLedger
from tallystick.workspace.paths import Workspace
from tallystick.workspace.undo import undo


@dataclass(frozen=True, slots=True)
class Refresher:
    """`tool_context` returns the context in which a run's calls are made."""

    journal: Journal
    home: Path
    redact: Redactor
    tool_context: Callable[[RunState], ToolContext]

    async def refresh(self, run_id: str, request: Request) -> RunState:
        """A dry run is not stored, and has no id."""
        family = await load_family(self.journal, self.home, run_id)
        # Claiming the root run keeps a second refresh of it from running at the same time.
        async with self.journal.claim(family.root.run_id):
            if family.unfinished and not request.dry_run:
                for state in family.unfinished:
                    async with self.journal.claim(state.run_id) as lease:
                        await self.abandon(state.run_id, lease)
                family = await load_family(self.journal, self.home, run_id)
            plan = await asyncio.to_thread(Plan, family, self.home, request.swaps)
            confirm = request.confirm if plan.has_work and plan.protected else None
            if request.include_edited or (confirm and confirm(sorted(plan.protected))):
                plan.include_edited()
            started = _started(plan, request)
            if request.dry_run:
                return await self._rehearse(plan, RunState("", started))
            state = RunState(await self.journal.create(started), started)
            try:
                return await self._carry_out(plan, state)
            except RunBusy:
                # On PostgreSQL a cancel takes the lease away, but the changes must be taken back.
                async with self.journal.claim(state.run_id) as lease:
                    return await uncancellable(self.abandon(state.run_id, lease))

    async def abandon(
        self, run_id: str, lease: Lease, cause: str = "The refresh was interrupted."
    ) -> RunState:
        """Takes back what an unfinished refresh has changed, and stores it as failed."""
        state = await load_run(self.journal, run_id)
        report = await undo(state, lease, self.home)
        left = [each.path for each in (*report.conflicts, *report.unrestorable)]
        files = (
            f"These could not be put back: {', '.join(left)}." if left else "No file was changed."
        )
        if state.stopped is None:
            await record(state, lease, RunStopped.failure("refresh_failed", f"{cause}\n{files}"))
        return state

    def _context(self, plan: Plan, state: RunState) -> ToolContext:
        # With no reads on record, no overwrite is refused. `Plan` protects the user's edits.
        return with_fields(self.tool_context(state), facts=(), swaps=tuple(plan.swaps.items()))

    async def _carry_out(self, plan: Plan, state: RunState) -> RunState:
        context = self._context(plan, state)
        ledger = WorkspaceLedger.for_tools(context)
        async with self.journal.claim(state.run_id) as lease:
            # A worker may have seen the run before this claim, and ended it as interrupted.
            if await self.journal.entries(state.run_id, after=1):
                return await load_run(self.journal, state.run_id)
            recorder = Recorder(state, lease, context, ledger, self.redact)
            try:
                await recorder.add(await Rerun(plan, recorder, Workspace.of(context)).run())
            except RefreshFailed as error:
                return await uncancellable(self.abandon(state.run_id, lease, str(error)))
            except BaseException:
                await uncancellable(self.abandon(state.run_id, lease))
                raise
        return state

    async def _rehearse(self, plan: Plan, state: RunState) -> RunState:
        """Do a dry run in a scratch copy with its own snapshots. Read-only work needs no copy."""
        context = self._context(plan, state)
        calls = plan.recipe.calls
        with tempfile.TemporaryDirectory(prefix="tally-", ignore_cleanup_errors=True) as folder:
            scratch = await asyncio.to_thread(Path(folder).resolve)
            copy, snapshots = scratch / "copy", scratch / "snapshots"
            if plan.has_work and any(each.outputs or script_of(each.done) for each in calls):
                copy.mkdir()
                await in_thread(Scratch(context.workspace, context.home, copy).copy_all)
                context = with_fields(context, workspace=copy, original=context.workspace)
            ledger = WorkspaceLedger(snapshots, context.workspace)
            recorder = Recorder(state, None, context, ledger, self.redact)
            try:
                stopped = await Rerun(plan, recorder, Workspace.of(context)).run()
            except RefreshFailed as error:
                stopped = RunStopped.failure("refresh_failed", str(error))
            state.apply(stopped)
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
