"""Running an MCP client's calls in a workspace, through the same stages as a model's.

The client takes the model's place. Its writes and scripts are stored as a run, which is stopped
between calls, so `tally undo` works while the client is connected. Reads are not stored.
"""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from tallystick.agent.approval import unattended_refusal
from tallystick.agent.calls import invoke
from tallystick.agent.replies import without_keys
from tallystick.core import events
from tallystick.core.errors import RunNotFound
from tallystick.core.facts import Fact
from tallystick.core.messages import Call, Json, Outcome
from tallystick.core.state import RunState
from tallystick.core.tool import HARMLESS, Tool
from tallystick.runtime.recorder import Recorder
from tallystick.runtime.runs import CANCELLED, Runs
from tallystick.runtime.script_options import check_script_options
from tallystick.runtime.tools import WORKSPACE_TOOLS
from tallystick.workspace.ledger import WorkspaceLedger

GOAL = "Changes made by an MCP client"
IDLE_SECONDS = 600
"""A pause this long starts a new run, so that one undo can't take back days of a client's work."""


class ClientCalls:
    def __init__(self, runs: Runs, workspace: Path, options: events.Options) -> None:
        options = msgspec.structs.replace(options, model=events.NO_MODEL, numbers="off")
        check_script_options(options, runs.settings)
        self.tools = [
            tool for tool in WORKSPACE_TOOLS if tool.effect in HARMLESS or not options.read_only
        ]
        self._runs = runs
        self._started = events.RunStarted(GOAL, str(workspace), options)
        self._facts: list[Fact] = []
        self._context = replace(runs.tool_context(RunState("", self._started)), facts=self._facts)
        self._ledger = WorkspaceLedger.for_tools(self._context)
        self._one_change = asyncio.Lock()
        self._under_way: set[asyncio.Task[Outcome]] = set()
        self._run_id: str | None = None
        self._last_change = 0.0

    async def perform(self, tool: Tool, args: Json) -> Outcome:
        # The SDK cancels a handler again at every await, which would cut a script's clean-up short.
        task = asyncio.create_task(self._perform(tool, without_keys(args, self._runs.redact)))
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)
        try:
            return await asyncio.shield(task)
        finally:
            task.cancel()

    async def aclose(self) -> None:
        await asyncio.gather(*self._under_way, return_exceptions=True)

    async def _perform(self, tool: Tool, args: Json) -> Outcome:
        if refusal := await unattended_refusal(tool, self._context, args):
            return Outcome.failure(refusal)
        if tool.effect in HARMLESS:
            outcome = await invoke(tool, self._context, args, self._runs.redact)
        else:
            async with self._one_change:
                outcome = await self._change(tool, args)
                self._last_change = time.time()
        self._facts += outcome.facts
        return outcome

    async def _change(self, tool: Tool, args: Json) -> Outcome:
        state = await self._current_run()
        call = Call(tool.name, args, id=f"call_{state.steps + 1}")
        async with self._runs.journal.claim(state.run_id) as lease:
            recorder = Recorder(state, lease, self._context, self._ledger, self._runs.redact)
            if state.steps:
                await recorder.add(events.RunResumed(self._started.options))
            try:
                done = await recorder.perform(call, tool)
            except asyncio.CancelledError:
                await recorder.add(CANCELLED)
                raise
            await recorder.add(events.RunStopped("completed"))
        return done.outcome

    async def _current_run(self) -> RunState:
        """The run to append to, which must be the one that `tally undo` would choose."""
        with suppress(RunNotFound):
            latest = await self._runs.find(None, self._context.workspace)
            if latest.id == self._run_id and time.time() - self._last_change < IDLE_SECONDS:
                state = await self._runs.state(latest.id)
                if state.status == "completed" and state.undone is None:
                    return state
        self._run_id = await self._runs.journal.create(self._started)
        return RunState(self._run_id, self._started)
