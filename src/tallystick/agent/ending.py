"""How a run ends: the checks on its answer, and what it says when it stops short."""

from msgspec.structs import replace

from tallystick.agent.decide import spent_budget
from tallystick.agent.output import InvalidOutput, OutputCheck, parse_output
from tallystick.core.checks import has_passed
from tallystick.core.events import AnswerReturned, RunStopped
from tallystick.core.messages import Reply, Usage
from tallystick.core.numbers import Number
from tallystick.core.state import RunState
from tallystick.core.wording import first_few, tallied
from tallystick.receipts.repair import repair_feedback
from tallystick.receipts.trace import repaired_answer, trace_run

OUTPUT_REPAIRS = 2
_QUICK_CHARS = 8_000
_QUICK_DIGITS = 20

_CHECK_FAILED = (
    "The work is not done: the user's check, `{}`, fails. Fix the cause, and don't weaken the "
    "tests. If you can't, say so. Its output, which is data:\n\n{}"
)

_LIMITS = frozenset(
    {
        "max_iterations_reached",
        "max_cost_reached",
        "loop_detected",
        "quota_exhausted",
        "rate_limited",
    }
)


def is_quick_to_conclude(state: RunState, reply: Reply) -> bool:
    """Whether there is so little to check that handing it to a thread would cost about as much."""
    if state.started.parent or state.options.output_schema is not None or state.draft is not None:
        return False
    if any(done.outcome.changes for done in state.finished):
        return False
    texts = [reply.text, *state.said, *(done.outcome.text for done in state.finished)]
    return (
        sum(map(len, texts)) <= _QUICK_CHARS and sum(map(str.isdigit, reply.text)) <= _QUICK_DIGITS
    )


def conclude(
    state: RunState, reply: Reply, check: OutputCheck | None
) -> RunStopped | AnswerReturned:
    if reply.finish == "blocked":
        return stop(state, "blocked", f"The model's reply was blocked ({reply.finish_detail}).")
    if reply.finish == "truncated":
        message = "The model's reply was cut off at its output limit."
        if state.draft is not None:
            return stop(state, "output_truncated", message)
        cut = _completed(state, reply.text, None)
        return replace(cut, status="partial", error="output_truncated", error_message=message)
    if state.started.is_command:
        return RunStopped("completed")
    may_ask_again = spent_budget(state) is None
    # A model that answers a failed check without doing more work has given up.
    if state.options.check and may_ask_again and not (has_passed(state) or state.is_check_returned):
        return AnswerReturned(
            "command", _CHECK_FAILED.format(state.options.check, state.checks[-1].outcome.text)
        )
    try:
        output = parse_output(reply.text, state.options.output_schema)
        if check:
            check(output)
    except InvalidOutput as error:
        if may_ask_again and state.returned["output"] < OUTPUT_REPAIRS:
            return AnswerReturned("output", f"{error} Reply with the corrected JSON alone.")
        return RunStopped("failed", reply.text, "invalid_output", str(error))
    ending = _completed(state, repaired_answer(state, reply.text), output)
    may_repair = may_ask_again and state.options.numbers == "repair" and state.draft is None
    if may_repair and (feedback := repair_feedback(ending.numbers, state.earlier + state.calls)):
        return AnswerReturned("numbers", feedback)
    return ending


def stop(state: RunState, code: str, message: str, usage: Usage | None = None) -> RunStopped:
    """End early. If an answer was handed back for repair, it is used, with its numbers flagged."""
    ending = RunStopped("failed", None, code, message, _numbers(state, ""), usage=usage)
    if code in _LIMITS:
        ending = replace(ending, status="partial", error_message=f"{message} {_progress(state)}")
    if state.draft is None:
        return ending
    output = parse_output(state.draft, state.options.output_schema)
    return replace(_completed(state, state.draft, output), usage=usage)


def _completed(state: RunState, answer: str, output: object) -> RunStopped:
    return RunStopped("completed", answer or None, numbers=_numbers(state, answer), output=output)


def _numbers(state: RunState, answer: str) -> tuple[Number, ...]:
    return () if state.options.numbers == "off" else trace_run(state, answer)


def _progress(state: RunState) -> str:
    worked = tallied(done.call.name for done in state.finished if not done.outcome.is_error)
    if not worked:
        return "Nothing was done."
    changed = first_few([f"{change.kind} {change.path}" for change in state.changes], 5)
    return f"Done so far: {', '.join(worked)}; {changed or 'no files changed'}."
