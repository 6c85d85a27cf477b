"""The result object."""

from copy import deepcopy
from typing import Any

from msgspec import Struct

from tallystick.core.checks import Check, check_of
from tallystick.core.events import ApprovalRequested, Status
from tallystick.core.files import ChangeKind
from tallystick.core.messages import Json
from tallystick.core.numbers import Number
from tallystick.core.refreshing import Review, Update
from tallystick.core.state import RunState
from tallystick.views.receipt import receipt_of


class Step(Struct, frozen=True):
    """One call. The name is released; elsewhere in the code a step is one reply of the model."""

    tool: str
    args: Json
    result: str
    is_error: bool


class Spend(Struct, frozen=True):
    """`cost_usd` is None when the model has no known price."""

    input_tokens: int
    output_tokens: int
    cost_usd: float | None


class FileChange(Struct, frozen=True):
    path: str
    kind: ChangeKind


class PendingApproval(Struct, frozen=True):
    call_id: str
    tool: str
    args: Json
    preview: str
    risk: str | None

    @classmethod
    def of(cls, asked: ApprovalRequested) -> "PendingApproval":
        call = asked.call
        return cls(call.id, call.name, deepcopy(call.args), asked.preview, asked.risk)


class Result(Struct, frozen=True):
    """What a run came to. `error` is a stable code, and `error_message` words for people."""

    answer: str | None
    steps: list[Step]
    partial: bool
    error: str | None
    run_id: str
    status: Status
    usage: Spend
    changes: list[FileChange]
    numbers: list[Number]
    output: Any
    error_message: str | None
    goal: str
    model: str
    parent_run_id: str | None
    undone: bool
    approval: PendingApproval | None
    refreshed_from: str | None = None
    updates: list[Update] = []
    review: list[Review] = []
    checks: list[Check] = []
    warnings: list[str] = []
    not_undone: list[str] = []


def result_of(state: RunState) -> Result:
    ending = state.ending
    receipt = receipt_of(state)
    asked = state.waiting_for if ending.status == "paused" else None
    return Result(
        answer=ending.answer,
        steps=[
            Step(done.call.name, done.call.args, done.outcome.text, done.outcome.is_error)
            for done in state.calls
        ],
        partial=ending.status == "partial",
        error=ending.error,
        run_id=state.run_id,
        status=ending.status,
        usage=spend_of(state),
        changes=[FileChange(change.path, change.kind) for change in receipt.files],
        numbers=list(receipt.numbers),
        output=ending.output,
        error_message=ending.error_message,
        goal=state.started.goal,
        model=state.options.model,
        parent_run_id=state.started.parent,
        undone=state.is_undone,
        approval=PendingApproval.of(asked) if asked else None,
        refreshed_from=state.started.refresh.source if state.started.refresh else None,
        updates=list(ending.updates),
        review=list(ending.review),
        not_undone=receipt.not_undone,
        checks=list(map(check_of, state.checks)),
        warnings=[each.text for each in receipt.checks if each.is_warning] + receipt.about_files,
    )


def spend_of(state: RunState) -> Spend:
    usage = state.usage
    cost = None if usage.cost_usd is None else round(usage.cost_usd, 10)
    return Spend(usage.input_tokens, usage.output_tokens, cost)
