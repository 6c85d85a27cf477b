"""The loop: ask `decide` for the next action, perform it, and record what happened."""

from asyncio import to_thread
from typing import assert_never

from tallystick.agent.calls import run_calls, run_check
from tallystick.agent.decide import AskModel, Conclude, RunCalls, RunCheck, Stop, decide
from tallystick.agent.ending import conclude, is_quick_to_conclude, stop
from tallystick.agent.recovery import recovery
from tallystick.agent.replies import next_reply
from tallystick.agent.run import Run
from tallystick.core.errors import ModelError
from tallystick.core.events import HistoryCompacted, ModelReplied


async def drive(run: Run) -> None:
    """Continue the run from its last recorded event until it stops.

    Cancelling records nothing: the run stays as a crash would leave it. Ending a run traces its
    numbers, which can stall other runs, so that is done in a thread unless there is little to
    trace.
    """
    while run.state.status == "running":
        match action := decide(run.state, run.model.context_tokens):
            case AskModel():
                await _ask_model(run)
            case RunCalls():
                await run_calls(run)
            case RunCheck():
                await run_check(run)
            case HistoryCompacted():
                await run.record(action)
            case Conclude(reply=reply) if is_quick_to_conclude(run.state, reply):
                await run.record(conclude(run.state, reply, run.check_output))
            case Conclude(reply=reply):
                await run.record(await to_thread(conclude, run.state, reply, run.check_output))
            case Stop(code=code, message=message):
                await run.record(await to_thread(stop, run.state, code, message))
            case _:
                assert_never(action)


async def _ask_model(run: Run) -> None:
    state = run.state
    try:
        reply = await next_reply(run)
    except ModelError as error:
        message = run.redact(str(error))
        mended = recovery(run, error)
        await run.record(mended or await to_thread(stop, state, error.code, message, error.usage))
    else:
        await run.record(ModelReplied(reply))
