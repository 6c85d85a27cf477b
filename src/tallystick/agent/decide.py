"""What a run does next, as a pure function of its state."""

from msgspec import Struct

from tallystick.agent.compaction import compact_near_limit
from tallystick.core.events import HistoryCompacted
from tallystick.core.messages import Reply
from tallystick.core.state import RunState

STOP_AT_REPEAT = 5


class AskModel(Struct, frozen=True):
    pass


class RunCalls(Struct, frozen=True):
    pass


class RunCheck(Struct, frozen=True):
    pass


class Conclude(Struct, frozen=True):
    reply: Reply


class Stop(Struct, frozen=True):
    code: str
    message: str


Action = AskModel | RunCalls | RunCheck | HistoryCompacted | Conclude | Stop


def decide(state: RunState, context_limit: int) -> Action:
    if state.open_calls:
        return RunCheck() if state.caller == "check" else RunCalls()
    if state.started.is_command:
        return Conclude(Reply())
    action = _after_calls(state, context_limit)
    is_due = state.options.check and not state.is_checked and isinstance(action, Conclude | Stop)
    return RunCheck() if is_due else action


def _after_calls(state: RunState, context_limit: int) -> Action:
    if state.final_reply:
        return Conclude(state.final_reply)
    if state.repeats >= STOP_AT_REPEAT:
        return Stop(
            "loop_detected",
            f"The model made the same call, with the same result, {state.repeats} times running.",
        )
    return spent_budget(state) or compact_near_limit(state, context_limit) or AskModel()


def spent_budget(state: RunState) -> Stop | None:
    options = state.options
    if state.steps >= options.max_steps:
        return Stop("max_iterations_reached", f"Maximum iterations ({options.max_steps}) reached.")
    if state.known_cost >= options.max_cost:
        return Stop(
            "max_cost_reached",
            f"The run has cost ${state.known_cost:.4f}, and its cap is ${options.max_cost:g}.",
        )
    return None
