"""Making a refresh's calls, and recording them as a model's would be."""

import asyncio
from dataclasses import replace as with_fields

from msgspec.structs import replace

from tallystick.agent.approval import refusal_of
from tallystick.agent.calls import invoke
from tallystick.core import events
from tallystick.core.facts import Authored
from tallystick.core.files import FileWritten
from tallystick.core.journal import Lease
from tallystick.core.messages import Call, FinishedCall, Outcome, Reply, Usage
from tallystick.core.redaction import Redactor
from tallystick.core.state import RunState
from tallystick.core.tool import HARMLESS, Effect, ToolContext
from tallystick.runtime.refresh.recipe import TOOLS
from tallystick.workspace.ledger import WorkspaceLedger

_CARRIED = "\n[Not done again. This is the earlier result.]"


class Recorder:
    """With no lease, as in a dry run, the events reach only `state`."""

    def __init__(
        self,
        state: RunState,
        lease: Lease | None,
        context: ToolContext,
        ledger: WorkspaceLedger,
        redact: Redactor,
    ) -> None:
        self.state = state
        self._lease = lease
        # With no reads on record, no overwrite is refused. `Plan` protects the user's edits.
        self._context = with_fields(context, facts=())
        self._ledger = ledger
        self._redact = redact

    async def perform(self, call: Call) -> FinishedCall:
        tool, context = TOOLS[call.name], self._context
        risk = await asyncio.to_thread(tool.risk, context) if tool.risk else None
        if refusal := refusal_of(tool, call.args, risk):
            await self._start(call, None)
            return await self._finish(call, Outcome.failure(refusal))
        await self._start(call, tool.effect)
        if tool.effect in HARMLESS:
            return await self._finish(call, await invoke(tool, context, call.args, self._redact))
        outcome = await self._ledger.transact(
            self.state.run_id or "dry-run",
            call.id,
            tool.path_in(call.args),
            lambda: invoke(tool, context, call.args, self._redact),
        )
        return await self._finish(call, outcome)

    async def carry(self, call: Call, outcome: Outcome, *, is_source: bool = False) -> FinishedCall:
        """Records an earlier result, so that the numbers which came from it keep their source.

        The text of a write is kept if it `is_source` of something that the refresh runs or shows.
        """
        dropped = (FileWritten,) if is_source else (FileWritten, Authored)
        facts = tuple(fact for fact in outcome.facts if not isinstance(fact, dropped))
        text = outcome.text.removesuffix(_CARRIED) + _CARRIED
        await self._start(call, "read")
        return await self._finish(call, replace(outcome, text=text, facts=facts, changes=()))

    async def add(self, event: events.Event) -> None:
        if self._lease:
            await self._lease.append(event)
        self.state.apply(event)

    async def _start(self, call: Call, effect: Effect | None) -> None:
        await self.add(events.ModelReplied(Reply(calls=(call,), usage=Usage(cost_usd=0.0))))
        await self.add(events.ToolStarted(call, effect))

    async def _finish(self, call: Call, outcome: Outcome) -> FinishedCall:
        await self.add(events.ToolFinished(call.id, call.name, outcome))
        return FinishedCall(call, outcome)
