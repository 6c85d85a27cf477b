"""Checking a step against what was observed, before it is acted on. All of it is pure.

A small model says that it saved files that it never wrote, answers about files that it never
opened, edits them unseen, and repeats itself.
"""

import json
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass

from tallystick.core.messages import Call, FinishedCall, Results, Turn, UserTurn
from tallystick.models.local.listing import FILE_NAME, Listing
from tallystick.models.local.step import Step

_WRITERS = frozenset({"write_file", "edit_file"})
_READERS = frozenset({"get_files_info", "get_file_content", "search_files", "calculator"})

_CYCLE_CHARS = 100
_CYCLES = 4

_AN_ORDER = r"(?:^|[.,;:!?]\s+|\n|\b(?:and|then|please|also|now|you)\s+)"
_ASKS_FOR_A_CHANGE = re.compile(
    _AN_ORDER + r"(?:(?:fix|repair|save|append|replace|rename|edit|update|change|correct|remove)\b"
    rf"|(?:write|put|add|create|make|store|record|copy|set|note)\b.{{0,200}}?{FILE_NAME.pattern})",
    re.IGNORECASE,
)
_CLAIMS_A_CHANGE = re.compile(
    r"\b(?:I|I've|I have|ha(?:s|ve) been|is|are|was|were)\s+(?:\w+ly |now |also )?"
    r"(?:saved|wrote|written|created|appended|added|replaced|renamed|edited|updated|changed|fixed"
    r"|corrected|removed|stored|recorded|copied|noted|set|made)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Objection:
    """The step is written again, with this thought, and without the choices that are barred."""

    thought: str
    barred_tool: str | None = None
    may_answer: bool = True


def review(
    step: Step, turns: Sequence[Turn], tools: Set[str], listing: Listing | None
) -> Objection | Step:
    """The step to take, which is usually the one given, or why another must be written."""
    if step.call is None:
        return _unfinished(step.answer, turns, tools, listing) or step
    if _is_repeat(step.call, _since_goal(turns)):
        thought = "I already did that, and have its result. I go on to what is left."
        return Objection(thought, barred_tool=step.call.name)
    path = step.call.args.get("file_path")
    destroys = step.call.name in _WRITERS and not step.call.args.get("append")
    exists = listing is not None and path in listing.files
    if destroys and exists and "get_file_content" in tools and path not in _opened(turns):
        return Step("I read it before I change it.", Call("get_file_content", {"file_path": path}))
    return step


def is_rambling(text: str, turns: Sequence[Turn]) -> bool:
    """Whether the text has fallen into a cycle, which greedy decoding never leaves."""
    if len(text) < _CYCLE_CHARS * _CYCLES:
        return False
    tail = text[-_CYCLE_CHARS:]
    period = len(text) - _CYCLE_CHARS - text.rfind(tail, 0, -1)
    cycles = text[-_CYCLES * max(period, _CYCLE_CHARS) :]
    if len(cycles) < _CYCLES * period or cycles[period:] != cycles[:-period]:
        return False
    # It may be copying something that really does repeat, with JSON's escapes or without.
    sources = [turn.text for turn in turns if isinstance(turn, UserTurn)]
    sources += [done.outcome.text for done in _calls(turns)]
    return not any(
        cycles in each or cycles in json.dumps(each, ensure_ascii=False) for each in sources
    )


def _unfinished(
    answer: str, turns: Sequence[Turn], tools: Set[str], listing: Listing | None
) -> Objection | None:
    goal = next(turn.text for turn in reversed(turns) if isinstance(turn, UserTurn))
    if goal.startswith("["):
        return None  # The loop's summary of earlier turns, whose calls can no longer be seen.
    recent = _since_goal(turns)
    if tools & _WRITERS and _ASKS_FOR_A_CHANGE.search(goal) and not _changed_or_denied(recent):
        if _CLAIMS_A_CHANGE.search(answer) and not _changed_or_denied(_calls(turns)):
            return Objection("No file has changed yet, so I do that now.", may_answer=False)
        return Objection("No file has changed yet. If the goal asks for that, I do it now.")
    if listing and not recent and "get_file_content" in tools:
        opened = _opened(turns)
        for name in FILE_NAME.findall(goal):
            if (meant := listing.meant_by(name)) and not opened.intersection(meant):
                return Objection(f"I have not used {meant[0]} yet, so I do that now.")
    return None


def _is_repeat(call: Call, recent: list[FinishedCall]) -> bool:
    """A call is worth making again once something else may have changed its result."""
    if call.name not in _READERS | _WRITERS | {"run_python_file"}:
        return False
    for done in reversed(recent):
        if (done.call.name, done.call.args) == (call.name, call.args):
            return "…shortened…" not in done.outcome.text
        if done.outcome.changes or done.call.name not in _READERS | _WRITERS:
            return False
    return False


def _changed_or_denied(calls: list[FinishedCall]) -> bool:
    return any(done.outcome.changes or _is_settled(done) for done in calls)


def _is_settled(done: FinishedCall) -> bool:
    """A write that left the file as it was, or that a person refused, is not to be pressed."""
    refused = re.search(r"\b(?:denied|declined|Cannot write)\b", done.outcome.text)
    return done.call.name in _WRITERS and (not done.outcome.is_error or refused is not None)


def _opened(turns: Sequence[Turn]) -> set[str]:
    return {
        str(done.call.args.get("file_path")).removeprefix("./")
        for done in _calls(turns)
        if done.call.name in ("get_file_content", "write_file")
    }


def _since_goal(turns: Sequence[Turn]) -> list[FinishedCall]:
    start = max(index for index, turn in enumerate(turns) if isinstance(turn, UserTurn))
    return _calls(turns[start:])


def _calls(turns: Sequence[Turn]) -> list[FinishedCall]:
    return [done for turn in turns if isinstance(turn, Results) for done in turn.finished]
