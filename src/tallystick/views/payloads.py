"""Events as `--events`, SSE and `Agent.stream` give them: one JSON object for each."""

from typing import assert_never

import msgspec

from tallystick.core.events import (
    AnswerReturned,
    ApprovalDecided,
    ApprovalRequested,
    ApprovalsWithdrawn,
    AttachmentsDropped,
    Event,
    HistoryCompacted,
    ModelReplied,
    RunResumed,
    RunStarted,
    RunStopped,
    RunUndone,
    ToolFinished,
    ToolStarted,
)
from tallystick.core.journal import Entry
from tallystick.core.messages import Json
from tallystick.core.model import Live, Notice, Retrying, StillRunning, TextDelta
from tallystick.core.state import RunState
from tallystick.views.result import result_of, spend_of

_CLASSIC_TYPES = frozenset({"thinking", "tool_call", "tool_result", "answer", "error"})
_CLASSIC_KEYS = dict.fromkeys(("message", "tool", "args", "result", "content"))
"""Clients of the five classic types expect all of these keys on each, null where unused."""


def payload_of(state: RunState, item: Entry | Live, *, last: bool = True) -> Json:
    """`state` already includes `item`. A stop that isn't the `last` event is `run_stopped`."""
    kind, fields = _stored(state, item.event, last) if isinstance(item, Entry) else _live(item)
    blanks = _CLASSIC_KEYS if kind in _CLASSIC_TYPES else {}
    return {"type": kind, **blanks, "run_id": state.run_id, **msgspec.to_builtins(fields)}


def unstored_error(run_id: str, state: RunState | None, code: str, message: str) -> Json:
    """A last event for a stream that failed. It is not journalled, as the run may go on."""
    run = msgspec.to_builtins(result_of(state)) if state else None
    fields = {"run_id": run_id, "message": code, "error_message": message, "run": run}
    return {"type": "error", **_CLASSIC_KEYS, **fields}


def _live(live: Live) -> tuple[str, Json]:
    match live:
        case TextDelta():
            return "text_delta", {"text": live.text}
        case Retrying():
            delay = round(live.delay, 2)
            return "retrying", {"message": live.message, "attempt": live.attempt, "delay": delay}
        case StillRunning():
            return "still_running", {"seconds": live.seconds, "output": live.output}
        case Notice():
            return "notice", {"message": live.message, "progress": live.progress}
        case _:
            assert_never(live)


def _stored(state: RunState, event: Event, last: bool) -> tuple[str, Json]:
    match event:
        case RunStarted(goal=goal, options=options, parent=parent):
            return "run_started", {"goal": goal, "model": options.model, "parent_run_id": parent}
        case RunResumed(options=options):
            return "run_resumed", {"model": options.model}
        case ModelReplied(reply=reply):
            return "thinking", {
                "message": reply.thought
                or f"Iteration {state.steps}: reasoning about next step...",
                "step": state.steps,
                "text": reply.text if reply.calls else "",
                "usage": spend_of(state),
            }
        case ToolStarted(call=call):
            return "tool_call", {"tool": call.name, "args": call.args, "call_id": call.id}
        case ToolFinished(outcome=outcome):
            return "tool_result", {
                "tool": event.tool,
                "result": outcome.text,
                "call_id": event.call_id,
                "is_error": outcome.is_error,
            }
        case AnswerReturned():
            return "repairing", {"check": event.check, "message": event.feedback}
        case ApprovalRequested(call=call):
            return "approval_required", {
                "call_id": call.id,
                "tool": call.name,
                "args": call.args,
                "preview": event.preview,
                "risk": event.risk,
            }
        case ApprovalDecided():
            return "approval_decided", msgspec.structs.asdict(event)
        case ApprovalsWithdrawn():
            return "approvals_withdrawn", {}
        case HistoryCompacted():
            return "compacted", {"summarised": event.summary is not None}
        case AttachmentsDropped(refusal=refusal):
            return "attachments_dropped", {"message": refusal}
        case RunStopped() if not last:
            return "run_stopped", {"status": event.status, "error": event.error}
        case RunStopped(status="completed"):
            return "answer", {"content": event.answer, "run": result_of(state)}
        case RunStopped():
            return "error", {
                "message": event.error,
                "error_message": event.error_message,
                "run": result_of(state),
            }
        case RunUndone():
            return "run_undone", {"redo": event.redo}
        case _:
            assert_never(event)
