"""Whether a call may run: at once, after a person agrees, or not at all."""

import asyncio

from msgspec import Struct, json
from msgspec.structs import replace

from tallystick.agent.run import Run
from tallystick.core.errors import ToolError
from tallystick.core.events import ApprovalRequested
from tallystick.core.messages import Call, Json
from tallystick.core.redaction import HIDDEN
from tallystick.core.tool import HARMLESS, Tool, ToolContext


class Clearance(Struct, frozen=True):
    """With neither field set, the call may run."""

    waiting: bool = False
    refusal: str = ""


def _refuse_hidden_key(tool: Tool, args: Json) -> str:
    if tool.effect not in HARMLESS and HIDDEN in str(args):
        return (
            f"the call was not run, because {HIDDEN} in its arguments stands for a secret "
            "that you can't see or write. Leave it out, or change only the text around it."
        )
    return ""


async def unattended_refusal(tool: Tool, context: ToolContext, args: Json) -> str:
    """Why a call may not run when there is nobody to approve it. Empty if it may run."""
    risk = await asyncio.to_thread(tool.risk, context) if tool.risk else None
    return _refuse_hidden_key(tool, args) or ((risk.refusal or risk.reason) if risk else "")


async def seek_clearance(run: Run, call: Call, tool: Tool) -> Clearance:
    state = run.state
    if refusal := _refuse_hidden_key(tool, call.args):
        return Clearance(refusal=refusal)
    if call.id not in state.approvals:
        if call.name in state.always_allowed:
            return Clearance()
        risk = await asyncio.to_thread(tool.risk, run.context) if tool.risk else None
        is_asked = state.options.ask and state.caller == "model"
        if not risk and (tool.effect in HARMLESS or not is_asked):
            return Clearance()
        if risk and risk.refusal and not (run.approver or state.options.ask):
            return Clearance(refusal=risk.refusal)
        preview = await asyncio.to_thread(_preview, run, call, tool)
        await run.record(
            ApprovalRequested(call, run.redact(preview), risk.reason if risk else None)
        )
    if call.id not in state.decisions:
        if run.approver is None:
            return Clearance(waiting=True)
        decided = await run.approver(state.approvals[call.id])
        await run.record(replace(decided, reason=run.redact(decided.reason)))
    decision = state.decisions[call.id]
    if decision.allowed:
        return Clearance()
    reason = f" Their reason: {decision.reason}" if decision.reason else ""
    return Clearance(refusal=f"the user denied this call, so it was not run.{reason}")


def _preview(run: Run, call: Call, tool: Tool) -> str:
    arguments = json.format(json.encode(call.args)).decode()
    try:
        return tool.preview(run.context, call.args) if tool.preview else arguments
    except (ToolError, OSError) as error:
        return f"{arguments}\n\nThere is no preview: {error}"
