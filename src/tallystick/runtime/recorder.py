"""Making the calls of a refresh or an MCP client, and recording them as a model's would be."""

from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from tallystick.agent.approval import unattended_refusal
from tallystick.agent.calls import invoke, perform
from tallystick.core import events
from tallystick.core.facts import Authored
from tallystick.core.files import FileWritten
from tallystick.core.journal import Lease
from tallystick.core.messages import Call, FinishedCall, Outcome, Reply, Usage
from tallystick.core.redaction import Redactor
from tallystick.core.state import RunState
from tallystick.core.tool import Effect, Tool, ToolContext
from tallystick.workspace.ledger import WorkspaceLedger

_REUSED = "\n[Not done again. This is the earlier result.]"


@dataclass(frozen=True, slots=True)
class Recorder:
    """With no lease, as in a dry run, the events reach only `state`."""

    state: RunState
    lease: Lease | None
    context: ToolContext
    ledger: WorkspaceLedger
    redact: Redactor

    async def perform(self, call: Call, tool: Tool) -> FinishedCall:
        refusal = await unattended_refusal(tool, self.context, call.args)
        await self._start(call, None if refusal else tool.effect)
        if refusal:
            return await self._finish(call, Outcome.failure(refusal))
        act = partial(invoke, tool, self.context, call.args, self.redact)
        run_id = self.state.run_id or "dry-run"
        return await self._finish(
            call, await perform(tool, call, act, run_id, self.ledger, self.lease)
        )

    async def reuse(self, call: Call, outcome: Outcome, *, is_source: bool = False) -> FinishedCall:
        """Records an earlier result, so that the numbers which came from it keep their source.

        With `is_source`, a write's text is kept, because the refresh runs or shows it.
        """
        dropped = (FileWritten,) if is_source else (FileWritten, Authored)
        facts = tuple(fact for fact in outcome.facts if not isinstance(fact, dropped))
        text = outcome.text.removesuffix(_REUSED) + _REUSED
        await self._start(call, "read")
        return await self._finish(call, replace(outcome, text=text, facts=facts, changes=()))

    async def add(self, event: events.Event) -> None:
        if self.lease:
            await self.lease.append(event)
        self.state.apply(event)

    async def _start(self, call: Call, effect: Effect | None) -> None:
        await self.add(events.ModelReplied(Reply(calls=(call,), usage=Usage(cost_usd=0.0))))
        await self.add(events.ToolStarted(call, effect))

    async def _finish(self, call: Call, outcome: Outcome) -> FinishedCall:
        await self.add(events.ToolFinished(call.id, call.name, outcome))
        return FinishedCall(call, outcome)
