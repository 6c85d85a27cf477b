"""Running a reply's calls: harmless ones together, the others one at a time and in order."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import takewhile

from msgspec.structs import replace

from tallystick.agent.approval import seek_clearance
from tallystick.agent.run import Run
from tallystick.core.checks import CHECK
from tallystick.core.errors import ToolError
from tallystick.core.events import RunStopped, ToolFinished, ToolStarted
from tallystick.core.evidence import Span
from tallystick.core.journal import Lease
from tallystick.core.messages import Call, Json, Outcome
from tallystick.core.redaction import Redactor
from tallystick.core.spans import tool_evidence
from tallystick.core.tool import HARMLESS, Tool, ToolContext
from tallystick.workspace.ledger import WorkspaceLedger

MAX_CONCURRENT_CALLS = 16

_log = logging.getLogger(__name__)


async def run_calls(run: Run) -> None:
    """Advance the open calls by one call, or by one group of harmless ones."""
    calls = run.state.open_calls[:MAX_CONCURRENT_CALLS]
    harmless = list(takewhile(lambda call: _is_harmless(run, call), calls))
    if len(harmless) > 1:
        await _run_together(run, harmless)
    else:
        await _run_alone(run, calls[0])


async def run_check(run: Run) -> None:
    """The user chose this command, so it needs no approval."""
    state, tool = run.state, run.checker
    assert tool
    if not state.open_calls:
        call_id = f"{CHECK}_{len(state.checks) + 1}_{state.run_id[:8]}"
        call = Call(CHECK, {"command": state.options.check}, id=call_id)
        await run.record(ToolStarted(call, tool.effect, is_check=True))
    call = state.open_calls[0]
    await run.record(ToolFinished(call.id, call.name, await _perform(run, call, tool)))


def _is_harmless(run: Run, call: Call) -> bool:
    tool = run.toolbox.get(call.name)
    return tool is not None and tool.effect in HARMLESS and tool.risk is None


async def _run_together(run: Run, calls: list[Call]) -> None:
    tools = [tool for call in calls if (tool := run.toolbox.get(call.name))]
    for call, tool in zip(calls, tools, strict=True):
        await _start(run, call, tool)
    tasks = [asyncio.create_task(_invoke(run, *pair)) for pair in zip(calls, tools, strict=True)]
    try:
        for call, task in zip(calls, tasks, strict=True):
            await run.record(ToolFinished(call.id, call.name, await task))
    finally:
        for task in tasks:
            task.cancel()


async def _run_alone(run: Run, call: Call) -> None:
    if run.state.effects.get(call.id) == "external":
        outcome = Outcome.failure(
            "the run was interrupted during this call, so its outcome is unknown. "
            "Check whether it took effect before you repeat it."
        )
    elif (tool := run.toolbox.get(call.name)) is None:
        await _start(run, call, None)
        outcome = Outcome.failure(run.toolbox.refusal(call.name))
    elif (clearance := await seek_clearance(run, call, tool)).waiting:
        message = f"{call.name} is waiting for approval."
        await run.record(RunStopped("paused", error="approval_required", error_message=message))
        return
    elif clearance.refusal:
        await _start(run, call, None)
        outcome = Outcome.failure(clearance.refusal)
    else:
        await _start(run, call, tool)
        outcome = await _perform(run, call, tool)
    await run.record(ToolFinished(call.id, call.name, outcome))


async def _start(run: Run, call: Call, tool: Tool | None) -> None:
    """Record `ToolStarted`, unless that was done before a crash interrupted the call."""
    if call.id not in run.state.effects or (tool and run.state.effects[call.id] is None):
        await run.record(ToolStarted(call, tool.effect if tool else None))


async def _perform(run: Run, call: Call, tool: Tool) -> Outcome:
    act = partial(_invoke, run, call, tool)
    return await perform(tool, call, act, run.state.run_id, run.ledger, run.lease)


async def perform(
    tool: Tool,
    call: Call,
    act: Callable[[], Awaitable[Outcome]],
    run_id: str,
    ledger: WorkspaceLedger,
    lease: Lease | None,
) -> Outcome:
    """Does `act` as the tool's effect requires: a change to the workspace is a transaction."""
    if tool.effect in HARMLESS:
        return await act()

    async def act_if_still_ours() -> Outcome:
        # The run may have been taken over while this process waited for the workspace.
        if lease:
            await lease.check()
        return await act()

    if tool.effect == "external":
        return await act_if_still_ours()
    return await ledger.transact(run_id, call.id, tool.path_in(call.args), act_if_still_ours)


async def _invoke(run: Run, call: Call, tool: Tool) -> Outcome:
    act = partial(invoke, tool, run.context, call.args, run.redact)
    return await (run.around_call(call, act) if run.around_call else act())


async def invoke(tool: Tool, context: ToolContext, args: Json, redact: Redactor) -> Outcome:
    """Run a tool. Its outcome has evidence and holds no key, and a failure is an outcome too."""
    try:
        outcome = await tool.run(context, args)
    except ToolError as error:
        outcome = Outcome.failure(str(error))
    except Exception as error:
        # Tools include users' own functions, so any exception goes to the model to work around.
        _log.debug("%s raised", tool.name, exc_info=True)
        outcome = Outcome.failure(f"{tool.name} failed: {type(error).__name__}: {error}")
    if outcome.evidence is None:
        whole = tool_evidence(tool.name, args, [Span(0, len(outcome.text))])
        outcome = replace(outcome, evidence=() if outcome.is_error else (whole,))
    return redact.outcome(outcome)
