"""The summary that replaces a conversation's older turns.

It is put together from the record, not written by a model: it costs no request, can't fail, and
can't invent progress or numbers.
"""

from collections.abc import Iterator

from tallystick.core.files import net_changes
from tallystick.core.messages import Reply, Turn, UserTurn
from tallystick.core.shortening import clip, clip_to_a_line
from tallystick.core.state import RunState
from tallystick.core.wording import first_few

_WIDTHS = (400, 160, 60)
_MAX_PATHS = 30


def summarise(state: RunState, turns: list[Turn], budget: int) -> str:
    """The goal whole, then as much of what happened as fits in `budget` characters."""
    for width in _WIDTHS:
        lines = [line for turn in turns for line in _describe(turn, width)]
        if sum(map(len, lines)) <= budget:
            break
    recent = _tail(lines, budget)
    if left_out := len(lines) - len(recent):
        recent.insert(0, f"({left_out} earlier entries are left out.)")
    parts = ["[The conversation so far is shortened to this record. Don't repeat finished work.]"]
    if len(state.said) > 1:
        parts.append(f"The user's first request: {clip(state.said[0], 1000)}")
    parts.append("\n".join(recent))
    if changed := _changed_files(state):
        parts.append(f"Files changed so far: {changed}")
    parts.append(f"The goal now: {state.started.goal}")
    return "\n\n".join(parts)


def _describe(turn: Turn, width: int) -> Iterator[str]:
    if isinstance(turn, UserTurn):
        yield f"User: {clip_to_a_line(turn.text, 4 * width)}"
    elif isinstance(turn, Reply):
        if turn.text:
            yield f"You: {clip_to_a_line(turn.text, 2 * width)}"
    else:
        for done in turn.finished:
            args = ", ".join(
                clip_to_a_line(repr(value), width) for value in done.call.args.values()
            )
            yield f"- {done.call.name}({args}) → {clip_to_a_line(done.outcome.text, width)}"


def _tail(lines: list[str], budget: int) -> list[str]:
    start = len(lines)
    while start and (budget := budget - len(lines[start - 1])) >= 0:
        start -= 1
    return lines[start:]


def _changed_files(state: RunState) -> str:
    happened = state.earlier_timeline + state.timeline
    changes = net_changes([change for each in happened for change in each.changes])
    return first_few([f"{change.path} ({change.kind})" for change in changes], _MAX_PATHS)
