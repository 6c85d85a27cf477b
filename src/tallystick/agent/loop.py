"""The loop: ask `decide` for the next action, perform it, and record what happened."""

from typing import assert_never

from msgspec.structs import replace

from tallystick.agent.calls import run_calls
from tallystick.agent.compaction import compact_after_overflow
from tallystick.agent.decide import AskModel, Conclude, RunCalls, Stop, decide
from tallystick.agent.ending import conclude, stop
from tallystick.agent.prompt import build_request
from tallystick.agent.run import Run
from tallystick.core.errors import ContextOverflow, ModelError
from tallystick.core.events import HistoryCompacted, ModelReplied


async def drive(run: Run) -> None:
    """Carry the run on from wherever its journal stands until it stops.

    Cancelling records nothing: the run stays as a crash would leave it.
    """
    while run.state.status == "running":
        match action := decide(run.state, run.model.context_tokens):
            case AskModel():
                await _ask_model(run)
            case RunCalls():
                await run_calls(run)
            case HistoryCompacted():
                await run.record(action)
            case Conclude(reply=reply):
                await run.record(conclude(run.state, reply, run.check_output))
            case Stop(code=code, message=message):
                await run.record(stop(run.state, code, message))
            case _:
                assert_never(action)


async def _ask_model(run: Run) -> None:
    state = run.state
    try:
        reply = await run.model.reply(build_request(run), run.notify)
    except ModelError as error:
        shorter = compact_after_overflow(state) if isinstance(error, ContextOverflow) else None
        await run.record(shorter or stop(state, error.code, run.redact(str(error)), error.usage))
        return
    first = len(state.earlier) + len(state.finished) + 1
    calls = tuple(replace(call, id=f"call_{n}") for n, call in enumerate(reply.calls, first))
    await run.record(ModelReplied(replace(reply, calls=calls)))
