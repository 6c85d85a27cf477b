"""The words for the parts of a receipt, in the terminal and on a page alike."""

from tallystick.core.events import NO_MODEL
from tallystick.core.facts import Queried, ScriptRan
from tallystick.core.messages import Usage
from tallystick.core.numbers import Source
from tallystick.core.state import RunState
from tallystick.core.wording import counted, listed


def tables_read(query: Queried) -> list[str]:
    """A line for each table with its row count, and then the notes on how they were read."""
    lines = [
        f"{use.name}: {counted(use.rows_read, 'row')}"
        + ("" if use.rows_used in (None, use.rows_read) else f", {use.rows_used:,} of them used")
        for use in query.tables
    ]
    return lines + list(query.notes)


def command(ran: ScriptRan) -> str:
    return " ".join((ran.path, *ran.args))


def is_routine(ran: ScriptRan) -> bool:
    return ran.exit_code == 0 and ran.sandbox != "none"


def exit_status(code: int | None) -> str:
    return "stopped at a limit" if code is None else f"exit {code}"


def ending(ran: ScriptRan) -> str:
    status = exit_status(ran.exit_code)
    return f"{status}, ran unconfined" if ran.sandbox == "none" else status


def source(origin: Source) -> str:
    if origin.kind == "goal":
        return "your request"
    text = origin.locator or origin.detail
    if origin.kind == "script":
        text = f"output of {origin.detail}" + f", {origin.locator}" * bool(origin.locator)
    elif origin.kind == "derived":
        return origin.detail
    elif origin.kind == "query":
        text = f"{origin.locator} of {origin.detail}" if origin.locator else origin.detail
    return f"{text}, in an earlier run" if origin.step is None else text


def place(where: str) -> str:
    return "the answer" if where == "answer" else where


def but_for(paths: list[str]) -> str:
    return f", but for {listed(paths)}" * bool(paths)


def usage(state: RunState) -> str:
    return f"{tokens(state.usage)}, {_cost(state)}"


def tokens(spent: Usage) -> str:
    return f"{spent.input_tokens:,} tokens in, {spent.output_tokens:,} out"


def _cost(state: RunState) -> str:
    cost = state.usage.cost_usd
    if cost is not None:
        return dollars(cost)
    if state.known_cost:
        return f"at least {dollars(state.known_cost)} (one model has no known price)"
    if state.steps == 0 or state.options.model.partition(":")[0] in ("local", NO_MODEL):
        return "no cost"
    return f"no known price for {state.options.model}"


def dollars(cost: float) -> str:
    if cost < 0.0001:
        return "under $0.0001" if cost else "no cost"
    return f"${cost:.2f}" if cost >= 1 else f"${cost:.4f}"
