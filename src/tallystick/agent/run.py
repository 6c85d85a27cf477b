"""A run while it is being driven: its state, and the parts that the loop works with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from tallystick.agent.output import OutputCheck
from tallystick.agent.toolbox import Toolbox
from tallystick.core.events import ApprovalDecided, ApprovalRequested, Event
from tallystick.core.journal import Entry, Lease
from tallystick.core.messages import Call, Outcome
from tallystick.core.model import Live, Model
from tallystick.core.redaction import Redactor
from tallystick.core.state import RunState
from tallystick.core.tool import Tool, ToolContext
from tallystick.workspace.ledger import WorkspaceLedger

Listener = Callable[[RunState, Entry | Live], None]
"""Called with each event once it is stored and applied, and with each live one. Never blocks."""

Approver = Callable[[ApprovalRequested], Awaitable[ApprovalDecided]]

AroundCall = Callable[[Call, Callable[[], Awaitable[Outcome]]], Awaitable[Outcome]]
"""Wraps a call that is allowed to run, in order to trace it."""


def no_listener(state: RunState, item: Entry | Live) -> None:
    pass


async def record(
    state: RunState, lease: Lease, event: Event, listener: Listener = no_listener
) -> None:
    """Store an event, apply it, and only then notify the listener."""
    entry = await lease.append(event)
    state.apply(event)
    listener(state, entry)


@dataclass(frozen=True, slots=True)
class Run:
    state: RunState
    lease: Lease
    model: Model
    toolbox: Toolbox
    ledger: WorkspaceLedger
    context: ToolContext
    redact: Redactor
    listener: Listener
    approver: Approver | None
    check_output: OutputCheck | None = None
    around_call: AroundCall | None = None
    checker: Tool | None = None

    async def record(self, event: Event) -> None:
        await record(self.state, self.lease, event, self.listener)

    def notify(self, live: Live) -> None:
        self.listener(self.state, live)
