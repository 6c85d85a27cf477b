"""Everything that can be done with a run. Each front end parses, calls this, and renders."""

from asyncio import to_thread
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tallystick.agent.output import OutputCheck, check_schema
from tallystick.agent.run import Approver, Listener, Run, no_listener, record
from tallystick.core.errors import DamagedRun, RunNotFound, TallyError, UsageError
from tallystick.core.events import (
    NO_MODEL,
    ApprovalDecided,
    ApprovalsWithdrawn,
    Options,
    RunStarted,
    RunStopped,
)
from tallystick.core.journal import Journal, RunRow
from tallystick.core.messages import Call
from tallystick.core.model import Confirm, Model, StillRunning
from tallystick.core.redaction import Redactor
from tallystick.core.state import RunState
from tallystick.core.tool import Tool, ToolContext
from tallystick.runtime import loading
from tallystick.runtime.deleting import delete_runs
from tallystick.runtime.instructions import read_instructions
from tallystick.runtime.journals import open_journal
from tallystick.runtime.refresh.request import Request
from tallystick.runtime.resuming import Resume, WrongStatus
from tallystick.runtime.shared_resources import SharedResources
from tallystick.runtime.workspaces import check_workspace
from tallystick.settings import Settings
from tallystick.tables.changes import compare_tables
from tallystick.tools import commands
from tallystick.workspace.identity import former_places
from tallystick.workspace.ledger import WorkspaceLedger
from tallystick.workspace.undo import UndoReport, undo

if TYPE_CHECKING:
    from tallystick.receipts.explain.results import Why
    from tallystick.receipts.replay.verify import VerifyReport
    from tallystick.runtime.refresh.refresh import Refresher

MAX_GOAL_CHARS = 1_000_000
_OUTPUT_CHARS = 200

INTERRUPTED = RunStopped("cancelled", error="interrupted", error_message="Interrupted.")
CANCELLED = RunStopped("cancelled", error="cancelled", error_message="Cancelled.")


class Runs:
    """One instance serves all the runs of a process."""

    def __init__(self, settings: Settings, journal: Journal, resources: SharedResources) -> None:
        self.settings = settings
        self.journal = journal
        self.resources = resources
        self.redact = Redactor(settings.secrets)

    @property
    def quota(self) -> int | None:
        """The bytes that each user of the service may have."""
        return self.settings.quota_mb and self.settings.quota_mb * 2**20

    async def find(self, reference: str | None, workspace: Path) -> RunRow:
        """Find a run. If the workspace was moved and has no runs yet, search its old paths too."""
        try:
            return await loading.find_run(self.journal, reference, workspace)
        except RunNotFound:
            places = [] if reference else await self._former_places(workspace)
            rows = [row for at in places for row in await self.journal.runs(workspace=at, limit=1)]
            if not rows:
                raise
        return max(rows, key=lambda row: row.created_at)

    async def is_in(self, row: RunRow, workspace: Path) -> bool:
        """Whether this is the run's folder, perhaps moved since. A follow-up then works in it."""
        return row.workspace == str(workspace) or row.workspace in await self._former_places(
            workspace
        )

    async def _former_places(self, workspace: Path) -> list[str]:
        return await to_thread(former_places, self.settings.home, workspace)

    async def state(self, run_id: str, *, with_conversation: bool = False) -> RunState:
        load = loading.load_conversation if with_conversation else loading.load_run
        return await loading.as_shown(
            self.journal, self.settings.home, await load(self.journal, run_id)
        )

    async def listed_state(self, row: RunRow) -> RunState:
        """As `state`, but a run that can't be read is returned as a failed run."""
        try:
            return await self.state(row.id)
        except DamagedRun as error:
            state = RunState(
                row.id, RunStarted("(damaged)", row.workspace, Options(model=NO_MODEL))
            )
            state.apply(RunStopped.failure("damaged_run", str(error)))
            return state

    async def options_after(self, parent: str, options: Options) -> Options:
        """A follow-up keeps its parent's model, so that a local history isn't sent to a service."""
        state = await self.state(parent)
        if state.started.refresh:
            state = await self.state(state.started.refresh.root)
        model = state.options.model
        return options if model == NO_MODEL else replace(options, model=model)

    async def prepare(
        self, goal: str, workspace: Path, options: Options, *, parent: str | None = None
    ) -> RunStarted:
        """A new run's first event, checked but not stored. `workspace` is a real, absolute path."""
        goal = goal.strip()
        if not goal:
            raise UsageError("the goal must not be empty")
        if len(goal) > MAX_GOAL_CHARS:
            raise UsageError(
                f"the goal is over {MAX_GOAL_CHARS:,} characters; put the text in a file instead"
            )
        self.resources.check(options)
        if options.output_schema is not None:
            await to_thread(check_schema, options.output_schema)
        instructions = read_instructions(workspace, self.settings.home) if options.files else ""
        started = RunStarted(self.redact(goal), str(workspace), options, self.redact(instructions))
        if parent is None:
            return started
        async with self.journal.claim(parent):
            return replace(
                started, parent=parent, parent_seq=len(await self.journal.entries(parent))
            )

    async def start(
        self,
        goal: str,
        workspace: Path,
        options: Options,
        *,
        parent: str | None = None,
        calls: Sequence[Call] = (),
        is_command: bool = False,
    ) -> str:
        """Stores a new run, or a follow-up of `parent`, for `drive` to carry out.

        The user's own `calls` are made first. If `is_command`, no model is asked.
        """
        check_workspace(options, workspace)
        options = replace(options, check=None) if is_command else options
        started = await self.prepare(goal, workspace, options, parent=parent)
        own = tuple(map(self.redact.struct, calls))
        return await self.journal.create(replace(started, calls=own, is_command=is_command))

    def decision(self, state: RunState, allowed: bool, reason: str = "") -> ApprovalDecided:
        """The event that answers the pending approval."""
        if state.waiting_for is None:
            raise WrongStatus(f"run {state.run_id} is not waiting for an approval")
        return ApprovalDecided(state.waiting_for.call.id, allowed, self.redact(reason))

    async def withdraw_approvals(self, run_id: str) -> None:
        async with self.journal.claim(run_id) as lease:
            await lease.append(ApprovalsWithdrawn())

    async def drive(
        self,
        run_id: str,
        listener: Listener = no_listener,
        approver: Approver | None = None,
        *,
        resume: Resume | None = None,
        check_output: OutputCheck | None = None,
        is_attended: bool = True,
    ) -> RunState:
        """Drives a run until it stops. A stopped run stays stopped, unless `resume` is given.

        `listener` gets the events added from now on, and `RunStarted` if that is the only event. If
        this call is cancelled or fails, an attended run is stored as interrupted. An unattended run
        stays running, for its dispatcher to pick up again.
        """
        async with self.journal.claim(run_id, until_stop=True) as lease:
            state = await loading.load_conversation(self.journal, run_id)
            if state.started.refresh:
                # No model can carry a refresh on, and it is all or nothing.
                return state if state.stopped else await self._refresher().abandon(run_id, lease)
            events = resume.events(state) if resume else ()
            if state.status != "running" and not events:
                return state
            if state.is_undone:
                # It was killed and then undone, so the files are not as the model left them.
                await record(state, lease, INTERRUPTED, listener)
                return state
            options = (resume and resume.options) or state.options
            self.resources.check(options)
            if resume:
                check_workspace(options, Path(state.started.workspace))
            for event in events:
                await record(state, lease, event, listener)
            if (
                not (events or state.steps)
                and len(first := await self.journal.entries(run_id)) == 1
            ):
                listener(state, first[0])
            try:
                model = self.resources.model(options.model)
                toolbox = await self.resources.tools.toolbox(options, partial(listener, state))
                context = self.tool_context(state, sees=model.sees, listener=listener)
                ledger = WorkspaceLedger.for_tools(context)
                run = Run(
                    state,
                    lease,
                    model,
                    toolbox,
                    ledger,
                    context,
                    self.redact,
                    listener,
                    approver,
                    check_output,
                    checker=commands.check,
                )
                await self.resources.drive(run)
            except BaseException:
                if is_attended and state.status == "running":
                    with suppress(TallyError):
                        await lease.append(INTERRUPTED)
                raise
            return state

    def tool_context(
        self, state: RunState, *, sees: bool = False, listener: Listener = no_listener
    ) -> ToolContext:
        def on_output(seconds: int, line: str) -> None:
            listener(state, StillRunning(seconds, self.redact.split(line)[0][-_OUTPUT_CHARS:]))

        return ToolContext(
            workspace=Path(state.started.workspace),
            home=self.settings.home,
            said=state.said,
            facts=state.facts,
            max_chars=self.settings.max_chars,
            model_sees=sees,
            no_sandbox=state.options.no_sandbox,
            has_neighbours=state.started.has_neighbours,
            script_options=state.options.for_scripts,
            quota=self.quota if state.started.owner is not None else None,
            on_output=on_output,
        )

    async def stop(
        self, run_id: str, how: RunStopped, listener: Listener = no_listener
    ) -> RunState:
        """Stops a run that nobody drives, unless it has ended. It can still be resumed."""
        async with self.journal.claim(run_id) as lease:
            state = await loading.load_run(self.journal, run_id)
            if state.status not in ("running", "paused"):
                return await loading.with_all_changes(self.settings.home, state)
            how = await loading.with_changes_left(self.settings.home, state, how)
            await record(state, lease, how, listener)
            return state

    async def undo(
        self,
        run_id: str,
        *,
        dry_run: bool = False,
        redo: bool = False,
        force: bool = False,
        workspace: Path | None = None,
        is_named: bool = False,
    ) -> UndoReport:
        """The undo is made in `workspace` if the run's own folder was moved there.

        A move to another disk can't be recognised, so with `is_named` the workspace is trusted.
        """
        async with self.journal.claim(run_id) as lease:
            state = await loading.load_run(self.journal, run_id)
            report = await undo(
                state,
                lease,
                self.settings.home,
                dry_run=dry_run,
                redo=redo,
                force=force,
                moved_to=workspace and await self._moved_to(state, workspace, is_named),
                compare=compare_tables,
            )
        return replace(report, diff=self.redact(report.diff))

    async def _moved_to(self, state: RunState, workspace: Path, is_named: bool) -> Path | None:
        own = state.started.workspace
        if own == str(workspace):
            return None
        is_gone = is_named and not await to_thread(Path(own).is_dir)
        return workspace if is_gone or own in await self._former_places(workspace) else None

    async def verify(self, row: RunRow, *, no_sandbox: bool = False) -> "VerifyReport":
        # Imported late: it loads the tracer, sandbox and document readers, which few runs need.
        from tallystick.receipts.replay.verify import verify

        state, home = await self.state(row.id, with_conversation=True), self.settings.home
        report = await verify(state, home, started_at=row.created_at, no_sandbox=no_sandbox)
        return self.redact.struct(report)

    async def refresh(self, run_id: str, request: Request) -> RunState:
        return await self._refresher().refresh(run_id, request)

    def _refresher(self) -> "Refresher":
        # Imported late, because it loads as much as `verify` does.
        from tallystick.runtime.refresh.refresh import Refresher

        return Refresher(self.journal, self.settings.home, self.redact, self.tool_context)

    async def why(self, run_id: str, number: str) -> "Why":
        from tallystick.receipts.explain.why import explain

        state = await self.state(run_id, with_conversation=True)
        return self.redact.struct(await to_thread(explain, state, self.settings.home, number))

    async def rows_behind(self, run_id: str, number: str) -> tuple["Why", bytes]:
        """The number's explanation, and all the rows behind it as a CSV file."""
        from tallystick.receipts.explain.why import rows_as_csv

        state = await self.state(run_id, with_conversation=True)
        why, content = await to_thread(rows_as_csv, state, self.settings.home, number)
        return self.redact.struct(why), self.redact(content.decode()).encode()

    async def delete(self, doomed: Sequence[RunRow]) -> list[RunRow]:
        return await delete_runs(self.journal, self.settings.home, doomed)


@asynccontextmanager
async def open_runs(
    settings: Settings,
    *,
    models: Sequence[Model] = (),
    tools: Sequence[Tool] = (),
    confirm: Confirm | None = None,
) -> AsyncIterator[Runs]:
    async with (
        open_journal(settings) as journal,
        aclosing(SharedResources(settings, models, tools, confirm)) as resources,
    ):
        yield Runs(settings, journal, resources)
