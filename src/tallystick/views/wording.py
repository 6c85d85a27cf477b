"""What a receipt says, in the terminal and on the page alike."""

from collections import Counter
from collections.abc import Iterable

from tallystick.core.facts import Queried, ScriptRan
from tallystick.core.files import Change, is_prose
from tallystick.core.numbers import Source
from tallystick.core.state import RunState
from tallystick.core.tool import HARMLESS

_MCP_MARK = "__"
"""An MCP server's tool is named SERVER__TOOL."""


def changed_files(state: RunState) -> list[Change]:
    return [change for change in state.changes if not change.is_folder]


def scripts(state: RunState) -> list[ScriptRan]:
    facts = (fact for done in state.calls for fact in done.outcome.facts)
    return [fact for fact in facts if isinstance(fact, ScriptRan)]


def queries(state: RunState) -> list[Queried]:
    """Those that a number came from or that made a file, or else the last one."""
    cited = {n.source.step for n in (state.stopped.numbers if state.stopped else ()) if n.source}
    found = [
        (step, done, fact)
        for step, done in enumerate(state.calls)
        for fact in done.outcome.facts
        if isinstance(fact, Queried)
    ]
    chosen = [fact for step, done, fact in found if step in cited or done.outcome.changes]
    return list(dict.fromkeys(chosen or [fact for _, _, fact in found[-1:]]))


def tables_read(query: Queried) -> list[str]:
    """Each table with its rows, and then how it was read."""
    lines = [
        f"{use.name}: {use.rows_read:,} rows"
        + ("" if use.rows_used in (None, use.rows_read) else f", {use.rows_used:,} of them used")
        for use in query.tables
    ]
    return lines + list(query.notes)


def command(ran: ScriptRan) -> str:
    return " ".join((ran.path, *ran.args))


def is_routine(ran: ScriptRan) -> bool:
    return ran.exit_code == 0 and ran.sandbox != "none"


def ending(ran: ScriptRan) -> str:
    status = "stopped at a limit" if ran.exit_code is None else f"exit {ran.exit_code}"
    return f"{status}, ran unconfined" if ran.sandbox == "none" else status


def external(state: RunState) -> list[str]:
    """The tools that were called and may have acted outside the workspace."""
    calls = (done.call for done in state.calls)
    return _counted(call.name for call in calls if state.effects.get(call.id) == "external")


def outside(state: RunState) -> list[tuple[str, bool]]:
    """The tools that ran outside the sandbox, and whether each may have changed something."""
    calls = (done.call for done in state.calls if state.effects.get(done.call.id) in HARMLESS)
    readers = _counted(call.name for call in calls if _MCP_MARK in call.name)
    return [
        *((f"{calls}: undo can't reach this", True) for calls in external(state)),
        *((f"{calls}: read-only, its MCP server says", False) for calls in readers),
    ]


def _counted(names: Iterable[str]) -> list[str]:
    return [name if count == 1 else f"{name} ×{count}" for name, count in Counter(names).items()]


def source(origin: Source) -> str:
    if origin.kind == "goal":
        return "your request"
    text = origin.locator or origin.detail
    if origin.kind == "script":
        text = f"output of {origin.detail}"
    elif origin.kind == "query":
        text = f"{origin.locator} of {origin.detail}" if origin.locator else origin.detail
    return f"{text}, in an earlier run" if origin.step is None else text


def not_traced(state: RunState) -> list[str]:
    """A script's files never pass through the journal, so tracing saw its fixed text at most."""
    if state.options.numbers == "off":
        return []
    by_scripts = {
        change.path
        for done in state.calls
        if any(isinstance(fact, ScriptRan) for fact in done.outcome.facts)
        for change in done.outcome.changes
    }
    kept = (change.path for change in changed_files(state) if change.after)
    return [
        f"not traced: what a script worked out for {path}"
        for path in kept
        if path in by_scripts and is_prose(path)
    ]


def usage(state: RunState) -> str:
    spent = state.usage
    return f"{spent.input_tokens:,} tokens in, {spent.output_tokens:,} out, {_cost(state)}"


def _cost(state: RunState) -> str:
    cost = state.usage.cost_usd
    if cost is not None:
        return _dollars(cost) if cost else "no cost"
    if state.known_cost:
        return f"at least {_dollars(state.known_cost)} (one model has no known price)"
    if state.steps == 0 or state.options.model.partition(":")[0] == "local":
        return "no cost"
    return f"no known price for {state.options.model}"


def _dollars(cost: float) -> str:
    if cost < 0.0001:
        return "under $0.0001"
    return f"${cost:.2f}" if cost >= 1 else f"${cost:.4f}"
