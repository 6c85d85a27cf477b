"""Rules that have a step written again, because it doesn't agree with what was observed."""

import re

from tallystick.core.messages import Call, FinishedCall
from tallystick.core.recognising_tests import is_python_test
from tallystick.core.shortening import is_clipped
from tallystick.models.local.step import Steer, Step
from tallystick.steering.progress import WRITERS, Progress

_READERS = frozenset({"get_files_info", "get_file_content", "search_files", "calculator"})
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def use_the_named_file(step: Step, progress: Progress) -> Steer | None:
    """The model answers about files that it never opened."""
    has_looked = any(done.call.name != "get_files_info" for done in progress.recent)
    if step.call or has_looked or "get_file_content" not in progress.tools:
        return None
    unused = progress.unused_files
    is_about_content = progress.recent and not progress.goal_has(r"\b(?:file|folder|director)")
    if is_about_content and len(progress.listing.files) == 1:
        unused = progress.listing.files
    return Steer(f"I have not used {unused[0]} yet, so I do that now.") if unused else None


def no_sums_in_the_head(step: Step, progress: Progress) -> Steer | None:
    """The model's own arithmetic is often wrong."""
    given = set(_NUMBER.findall(progress.goal))
    if step.call or progress.calls or len(given) < 2 or "calculator" not in progress.tools:
        return None
    if set(_NUMBER.findall(step.answer)) <= given:
        return None
    return Steer("I must not do sums in my head. The calculator takes", only=("calculator", {}))


def no_repeated_call(step: Step, progress: Progress) -> Steer | None:
    """The model makes the same call again and again."""
    earlier = step.call and _same_call(step.call, progress.recent)
    if not earlier:
        return None
    if earlier.outcome.is_error:
        return Steer("That failed before, so I must do it differently:")
    if progress.asks_only_to_be_told and len(progress.recent) > 1:
        return Steer("I have that result already, so I answer.", forbidden_tools=progress.tools)
    thought = "I already did that, and have its result. I go on to what is left."
    return Steer(thought, forbidden_tools={earlier.call.name})


def no_unasked_write(step: Step, progress: Progress) -> Steer | None:
    """The model changes files when it was only asked a question."""
    path = _written_path(step)
    # What follows the question may ask for the answer in a new file, in words of any kind.
    is_wanted = path.endswith(".py") or path in progress.goal.partition("?")[2]
    if path and progress.asks_only_to_be_told and not (is_wanted and _is_new(path, progress)):
        return Steer(f"The goal does not ask me to write to {path}.", forbidden_tools=WRITERS)
    return None


def leave_the_tests_alone(step: Step, progress: Progress) -> Steer | None:
    """The model makes a test pass by changing the test."""
    path = _written_path(step)
    is_given_test = (
        is_python_test(path) and not _is_new(path, progress) and path not in progress.goal
    )
    if not (progress.asks_for_a_repair and is_given_test):
        return None
    thought = "The tests are right. I read the code that they test."
    return Steer(thought, forbidden_tools=WRITERS, may_answer=False)


def edit_a_real_line(step: Step, progress: Progress) -> Steer | None:
    """The model edits text that is not in the file, or repairs a file by leaving only a scrap."""
    if not (step.call and (path := _written_path(step))):
        return None
    text, args = progress.text_of(path), step.call.args
    if step.call.name == "edit_file":
        misses = args.get("old", "") not in text
    else:
        is_a_fragment = len(args.get("content", "")) < len(text) / 2
        misses = progress.asks_for_a_repair and is_a_fragment and not args.get("append")
    if not (misses and "edit_file" in progress.tools and (lines := _unique_lines(text))):
        return None
    arguments = {"file_path": {"const": path}, "old": {"enum": lines}}
    return Steer(f"{step.thought} I copy the line exactly.", only=("edit_file", arguments))


OBJECTIONS = (
    use_the_named_file,
    no_sums_in_the_head,
    no_repeated_call,
    no_unasked_write,
    leave_the_tests_alone,
    edit_a_real_line,
)


def _written_path(step: Step) -> str:
    return str(step.call.args.get("file_path")) if step.call and step.call.name in WRITERS else ""


def _is_new(path: str, progress: Progress) -> bool:
    return path not in progress.listing.files or path in progress.paths("write_file")


def _same_call(call: Call, recent: list[FinishedCall]) -> FinishedCall | None:
    """The earlier identical call, unless something may have changed its result since."""
    if call.name not in _READERS | WRITERS | {"run_python_file"}:
        return None
    for done in reversed(recent):
        if (done.call.name, done.call.args) == (call.name, call.args):
            return None if is_clipped(done.outcome.text) else done
        if done.outcome.changes or done.call.name not in _READERS | WRITERS:
            return None
    return None


def _unique_lines(text: str) -> list[str]:
    """An edit's `old` must occur exactly once."""
    return [line for line in map(str.strip, text.splitlines()) if line and text.count(line) == 1]
