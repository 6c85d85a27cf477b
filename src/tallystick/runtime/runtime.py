"""Starting and driving runs. One runtime serves all the runs of a process."""

from asyncio import to_thread
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from tallystick.agent.output import OutputCheck, check_schema
from tallystick.agent.run import Approver, Listener, Run
from tallystick.core.errors import UsageError
from tallystick.core.events import Options, RunResumed, RunStarted
from tallystick.core.journal import Entry, Journal, Lease
from tallystick.core.model import Live, Model
from tallystick.core.redaction import Redactor
from tallystick.core.state import RunState
from tallystick.core.tool import Tool, ToolContext
from tallystick.runtime.instructions import read_instructions
from tallystick.runtime.journals import open_journal
from tallystick.runtime.models import Confirm, make_model
from tallystick.runtime.runs import load_state
from tallystick.runtime.tools import ToolSupply
from tallystick.runtime.tracing import drive_traced
from tallystick.settings import Settings
from tallystick.telemetry.export import Export
from tallystick.workspace.deferred import DeferredLedger

MAX_GOAL_CHARS = 1_000_000


def _ignore(state: RunState, item: Entry | Live) -> None:
    pass


class Runtime:
    """`models` stand in for those of the same name; `tools` add to the built-in ones."""

    def __init__(
        self,
        settings: Settings,
        journal: Journal,
        *,
        models: Sequence[Model] = (),
        tools: Sequence[Tool] = (),
        confirm: Confirm | None = None,
    ) -> None:
        self.settings = settings
        self.journal = journal
        self.redact = Redactor(settings.secrets)
        self.tools = ToolSupply(settings, tools)
        self._models = {model.name: model for model in models}
        self._confirm = confirm
        self._opened = AsyncExitStack()
        self._export = Export()
        self._opened.callback(self._export.close)
        self._opened.push_async_callback(self.tools.close)

    def model(self, name: str) -> Model:
        """Made once, so that connections stay open and the embedded model stays loaded."""
        if name not in self._models:
            self._models[name] = make_model(name, self.settings, self._confirm)
            self._opened.push_async_callback(self._models[name].close)
        return self._models[name]

    async def start(
        self,
        goal: str,
        workspace: Path,
        options: Options,
        *,
        parent: str | None = None,
        owner: str | None = None,
        idempotency_key: str | None = None,
    ) -> str:
        """Store a new run, for `drive` to carry out. `workspace` is a real, absolute path."""
        started = await self.prepare(goal, workspace, options, parent=parent, owner=owner)
        return await self.journal.create(started, idempotency_key=idempotency_key)

    async def prepare(
        self,
        goal: str,
        workspace: Path,
        options: Options,
        *,
        parent: str | None = None,
        owner: str | None = None,
    ) -> RunStarted:
        """A new run's first event, checked but not stored."""
        goal = goal.strip()
        if not goal:
            raise UsageError("the goal must not be empty")
        if len(goal) > MAX_GOAL_CHARS:
            raise UsageError(
                f"the goal is over {MAX_GOAL_CHARS:,} characters; put the text in a file instead"
            )
        self.model(options.model)
        self.tools.servers(options.mcp_config)
        if options.output_schema is not None:
            await to_thread(check_schema, options.output_schema)
        instructions = read_instructions(workspace, self.settings.home) if options.files else ""
        return RunStarted(
            self.redact(goal),
            str(workspace),
            options,
            instructions=self.redact(instructions),
            parent=parent,
            parent_seq=await self._length_at_rest(parent) if parent else 0,
            owner=owner,
        )

    async def _length_at_rest(self, run_id: str) -> int:
        async with self.journal.claim(run_id):
            return len(await self.journal.entries(run_id))

    async def drive(
        self,
        run_id: str,
        listener: Listener = _ignore,
        approver: Approver | None = None,
        *,
        resume_with: Options | None = None,
        check_output: OutputCheck | None = None,
    ) -> RunState:
        """Carry a run on until it stops. One that has stopped stays so, unless `resume_with`.

        `listener` hears of the events added from now on, and of `RunStarted` if it is the only one.
        """
        async with self.journal.claim(run_id) as lease:
            state = await load_state(self.journal, run_id)
            if resume_with and state.status != "completed":
                await self._resume(state, lease, resume_with, listener)
            elif state.status == "running" and not state.steps:
                entries = await self.journal.entries(run_id)
                if len(entries) == 1:
                    listener(state, entries[0])
            if state.status == "running":
                run = await self._assemble(state, lease, listener, approver)
                await drive_traced(replace(run, check_output=check_output), self._export)
            return state

    async def _resume(
        self, state: RunState, lease: Lease, options: Options, listener: Listener
    ) -> None:
        if state.is_undone:
            raise UsageError(
                f"run {state.run_id} was undone, so the files are not as the model left them; "
                "take that back with `tally undo --redo`, or give the goal again"
            )
        self.model(options.model)
        self.tools.servers(options.mcp_config)
        entry = await lease.append(RunResumed(options))
        state.apply(entry.event)
        listener(state, entry)

    async def _assemble(
        self, state: RunState, lease: Lease, listener: Listener, approver: Approver | None
    ) -> Run:
        options, settings = state.options, self.settings
        model, workspace = self.model(options.model), Path(state.started.workspace)
        context = ToolContext(
            workspace=workspace,
            home=settings.home,
            said=state.said,
            facts=state.facts,
            max_chars=settings.max_chars,
            model_sees=model.sees,
            no_sandbox=options.no_sandbox,
            has_neighbours=state.started.has_neighbours,
        )
        toolbox = await self.tools.toolbox(options, partial(listener, state))
        ledger = DeferredLedger(settings.home, workspace)
        return Run(state, lease, model, toolbox, ledger, context, self.redact, listener, approver)

    async def close(self) -> None:
        await self._opened.aclose()


@asynccontextmanager
async def open_runtime(
    settings: Settings,
    *,
    models: Sequence[Model] = (),
    tools: Sequence[Tool] = (),
    confirm: Confirm | None = None,
) -> AsyncIterator[Runtime]:
    async with open_journal(settings) as journal:
        runtime = Runtime(settings, journal, models=models, tools=tools, confirm=confirm)
        try:
            yield runtime
        finally:
            await runtime.close()
