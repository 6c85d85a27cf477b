"""Running an MCP client's calls in a workspace as the agent's are run: confined and undoable.

The client stands where the model would. Its writes and scripts are stored as a run, which is at
rest between calls, so `tally undo` works while the client is connected. Reads are not stored.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from msgspec import json
from msgspec.structs import replace

from tallystick.core.errors import RunNotFound, ToolError
from tallystick.core.events import (
    ModelReplied,
    Options,
    RunResumed,
    RunStarted,
    RunStopped,
    ToolFinished,
    ToolStarted,
)
from tallystick.core.facts import Fact
from tallystick.core.journal import Journal
from tallystick.core.messages import Call, Json, Outcome, Reply
from tallystick.core.redaction import Redactor
from tallystick.core.tool import HARMLESS, Tool, ToolContext
from tallystick.runtime.journals import open_journal
from tallystick.runtime.runs import load_result_state
from tallystick.runtime.tools import WORKSPACE_TOOLS
from tallystick.settings import Settings
from tallystick.workspace.ledger import WorkspaceLedger

GOAL = "Changes made by an MCP client"
IDLE_SECONDS = 600
"""A desktop client stays connected for days, and one undo should not take all of them back."""


class Host:
    def __init__(
        self, settings: Settings, journal: Journal, workspace: Path, options: Options
    ) -> None:
        self.tools = [t for t in WORKSPACE_TOOLS if t.effect in HARMLESS or not options.read_only]
        self._journal = journal
        self._options = options
        self._redact = Redactor(settings.secrets)
        self._ledger = WorkspaceLedger(settings.home, workspace)
        self._facts: list[Fact] = []
        self._context = ToolContext(
            workspace=workspace,
            home=settings.home,
            facts=self._facts,
            max_chars=settings.max_chars,
            no_sandbox=options.no_sandbox,
        )
        self._turn = asyncio.Lock()
        self._under_way: set[asyncio.Task[Outcome]] = set()
        self._run_id: str | None = None
        self._last_change = 0.0

    async def perform(self, tool: Tool, args: Json) -> Outcome:
        # The SDK cancels a handler again at every await, which would cut a script's clean-up short.
        task = asyncio.create_task(self._perform(tool, args))
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)
        try:
            return await asyncio.shield(task)
        finally:
            task.cancel()

    async def finish(self) -> None:
        await asyncio.gather(*self._under_way, return_exceptions=True)

    async def _perform(self, tool: Tool, args: Json) -> Outcome:
        if tool.risk and (risk := await asyncio.to_thread(tool.risk, self._context)):
            return Outcome.failure(
                f"the script was not run. {risk} "
                "The user can start `tally mcp` with --no-sandbox to allow scripts."
            )
        if tool.effect in HARMLESS:
            outcome = await self._invoke(tool, args)
        else:
            async with self._turn:
                outcome = await self._change(tool, args)
                self._last_change = time.time()
        self._facts += outcome.facts
        return outcome

    async def _invoke(self, tool: Tool, args: Json) -> Outcome:
        try:
            outcome = await tool.run(self._context, args)
        except (ToolError, OSError) as error:
            outcome = Outcome.failure(str(error))
        return replace(outcome, text=self._redact(outcome.text))

    async def _change(self, tool: Tool, args: Json) -> Outcome:
        run_id, calls = await self._current_run()
        stored_args = json.decode(self._redact(json.encode(args).decode()))
        call = Call(id=f"call_{calls + 1}", name=tool.name, args=stored_args)
        path = args.get(tool.path_argument) if tool.path_argument else None
        async with self._journal.claim(run_id) as lease:
            if calls:
                await lease.append(RunResumed(self._options))
            await lease.append(ModelReplied(Reply("", calls=(call,))))
            await lease.append(ToolStarted(call, tool.effect))
            try:
                outcome = await self._ledger.transact(
                    run_id,
                    call.id,
                    path if isinstance(path, str) else None,
                    lambda: self._invoke(tool, args),
                )
            except asyncio.CancelledError:
                message = "The client cancelled the call."
                await lease.append(
                    RunStopped("cancelled", error="cancelled", error_message=message)
                )
                raise
            await lease.append(ToolFinished(call.id, call.name, outcome))
            await lease.append(RunStopped("completed"))
        return outcome

    async def _current_run(self) -> tuple[str, int]:
        """The run to add to, and how many calls it has. It must be the one `tally undo` takes."""
        workspace = str(self._context.workspace)
        latest = [row.id for row in await self._journal.runs(workspace=workspace, limit=1)]
        if latest == [self._run_id] and time.time() - self._last_change < IDLE_SECONDS:
            with suppress(RunNotFound):
                state = await load_result_state(self._journal, latest[0])
                if state.status == "completed" and state.undone is None:
                    return state.run_id, state.steps
        self._run_id = await self._journal.create(RunStarted(GOAL, workspace, self._options))
        return self._run_id, 0


@asynccontextmanager
async def open_host(
    settings: Settings, workspace: Path, *, read_only: bool, no_sandbox: bool
) -> AsyncIterator[Host]:
    options = Options(model="mcp", read_only=read_only, no_sandbox=no_sandbox, numbers="off")
    async with open_journal(settings) as journal:
        host = Host(settings, journal, workspace, options)
        try:
            yield host
        finally:
            await host.finish()
