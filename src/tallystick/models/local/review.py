"""Checking a step against what was observed, before it is acted on.

A small model says that it saved files that it never wrote, answers about files that it never
opened, edits them unseen or unasked, does sums in its head, and repeats itself.
"""

import ast
import re
import warnings

from tallystick.core.messages import Call, FinishedCall
from tallystick.models.local.progress import (
    WRITERS,
    Progress,
    is_test,
    script_failed,
    unique_lines,
)
from tallystick.models.local.step import Steer, Step

_READERS = frozenset({"get_files_info", "get_file_content", "search_files", "calculator"})

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_CLAIMS_A_CHANGE = re.compile(
    r"\b(?:I|I've|I have|ha(?:s|ve) been|is|are|was|were)\s+(?:\w+ly |now |also )?"
    r"(?:saved|wrote|written|created|appended|added|replaced|renamed|edited|updated|changed|fixed"
    r"|corrected|removed|deleted|stored|recorded|copied|noted|set|made)\b",
    re.IGNORECASE,
)


def objection(step: Step, progress: Progress) -> Steer | None:
    """Why the step must be written again, if it must."""
    if step.call is None:
        return (
            _change_not_made(step.answer, progress)
            or _file_not_used(progress)
            or _sum_not_calculated(step.answer, progress)
        )
    if earlier := _same_call(step.call, progress.recent):
        if earlier.outcome.is_error:
            return Steer("That failed before, so I must do it differently:")
        if progress.asks_only_to_be_told and len(progress.recent) > 1:
            return Steer("I have that result already, so I answer.", barred=progress.tools)
        thought = "I already did that, and have its result. I go on to what is left."
        return Steer(thought, barred={step.call.name})
    if step.call.name not in WRITERS:
        return None
    path = str(step.call.args.get("file_path"))
    is_new = path not in progress.listing.files or path in progress.paths("write_file")
    if progress.asks_only_to_be_told and not (is_new and path.endswith(".py")):
        return Steer(f"The goal does not ask me to write to {path}.", barred=WRITERS)
    if progress.asks_for_a_repair and is_test(path) and not is_new and path not in progress.goal:
        thought = "The tests are right. I read the code that they test."
        return Steer(thought, barred=WRITERS, may_answer=False)
    return _edit_that_misses(step.thought, step.call, progress)


def caveat(answer: str, progress: Progress) -> str:
    """What the user should know of an answer that the record does not bear out."""
    if not progress.asks_for_a_change:
        return ""
    if not any(map(_is_a_change, progress.calls)):
        return "\n\nNote: no file was changed." if _CLAIMS_A_CHANGE.search(answer) else ""
    if progress.asks_for_a_repair and progress.recent and script_failed(progress.recent[-1]):
        return "\n\nNote: the last script that was run failed."
    return ""


def _edit_that_misses(thought: str, call: Call, progress: Progress) -> Steer | None:
    """Text that is not in the file, broken Python, or a repair that would leave only a scrap."""
    path = str(call.args.get("file_path"))
    text = progress.text_of(path)
    if call.name == "edit_file":
        old, new = call.args.get("old", ""), call.args.get("new", "")
        edited = text.replace(old, new)
        if path.endswith(".py") and _parses(text) and not _parses(edited):
            return Steer("My first idea would break the syntax, so instead", may_answer=False)
        misses = old not in text
    else:
        is_a_scrap = len(call.args.get("content", "")) < len(text) / 2
        misses = progress.asks_for_a_repair and is_a_scrap and not call.args.get("append")
    if not (misses and "edit_file" in progress.tools and (lines := unique_lines(text))):
        return None
    arguments = {"file_path": {"const": path}, "old": {"enum": lines}}
    return Steer(f"{thought} I copy the line exactly.", only=("edit_file", arguments))


def _parses(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _change_not_made(answer: str, progress: Progress) -> Steer | None:
    if not progress.asks_for_a_change or any(map(_is_refused, progress.recent)):
        return None
    claims = _CLAIMS_A_CHANGE.search(answer) is not None
    if not any(map(_is_a_change, progress.recent)):
        read, unread = progress.paths("get_file_content"), progress.unread_code
        if progress.asks_for_a_repair and not progress.named and unread and len(read) < 4:
            thought = "I have not found the fault yet, so I read more of the code."
            return Steer(thought, only=("get_file_content", {"file_path": {"enum": unread}}))
        if claims and not any(map(_is_a_change, progress.calls)):
            return Steer("No file has changed yet, so I do that now.", may_answer=False)
        return Steer("No file has changed yet. If the goal asks for that, I do it now.")
    touched = {change.path for done in progress.recent for change in done.outcome.changes}
    touched |= progress.paths("get_file_content", "run_python_file", *WRITERS)
    written = " ".join(str(done.call.args) for done in progress.recent if done.call.name in WRITERS)
    for name in progress.named:
        if not (progress.listing.meant_by(name) or name in touched or name in written):
            return Steer(f"There is no {name} yet. If the goal asks for it, I write it now.")
    return None


def _file_not_used(progress: Progress) -> Steer | None:
    if "get_file_content" in progress.tools and not progress.recent and (unused := progress.unused):
        return Steer(f"I have not used {unused[0]} yet, so I do that now.")
    return None


def _sum_not_calculated(answer: str, progress: Progress) -> Steer | None:
    given = set(_NUMBER.findall(progress.goal))
    if progress.calls or len(given) < 2 or "calculator" not in progress.tools:
        return None
    if set(_NUMBER.findall(answer)) <= given:
        return None
    return Steer("I must not do sums in my head. The calculator takes", only=("calculator", {}))


def _same_call(call: Call, recent: list[FinishedCall]) -> FinishedCall | None:
    """A call is worth making again once something else may have changed its result."""
    if call.name not in _READERS | WRITERS | {"run_python_file"}:
        return None
    for done in reversed(recent):
        if (done.call.name, done.call.args) == (call.name, call.args):
            return None if "…shortened…" in done.outcome.text else done
        if done.outcome.changes or done.call.name not in _READERS | WRITERS:
            return None
    return None


def _is_a_change(done: FinishedCall) -> bool:
    """A write that left the file as it was counts too."""
    return bool(done.outcome.changes) or (done.call.name in WRITERS and not done.outcome.is_error)


def _is_refused(done: FinishedCall) -> bool:
    refusal = re.search(r"\b(?:denied|declined|Cannot write)\b", done.outcome.text)
    return done.call.name in WRITERS and done.outcome.is_error and refusal is not None
