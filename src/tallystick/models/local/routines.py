"""The next step, where the last result makes it plain and a small model tends to miss it."""

import re
from pathlib import PurePosixPath

from tallystick.core.messages import Call, FinishedCall, UserTurn
from tallystick.models.local.progress import (
    WRITERS,
    Progress,
    is_test,
    path_of,
    script_failed,
)
from tallystick.models.local.step import Steer, Step

TABLE_HEAD_CHARS = 400

_REPAIRS = 3
_WANTS_ARGUMENTS = re.compile(r"(?i:usage):|argv\[.*IndexError|argv\[.*unpack", re.DOTALL)
_FILLERS = frozenset({"the", "and", "for", "with", "from", "that", "this", "are", "was", "def"})


def routine(progress: Progress) -> Step | Steer | None:
    if isinstance(turn := progress.turns[-1], UserTurn):
        return _after_feedback(progress) if turn.is_feedback else _calculate_first(progress)
    if not progress.recent:
        return None
    last = progress.recent[-1]
    match last.call.name:
        case "search_files" if last.outcome.text.startswith("No matches"):
            return _search_wider(last, progress)
        case "search_files":
            return _open_the_table(last, progress)
        case "get_file_content" if not last.outcome.is_error:
            return _script_for_a_table(last, progress) or _diagnose(last, progress)
        case "write_file" | "edit_file" if last.outcome.changes:
            return _try_the_repair(last, progress)
        case "run_python_file":
            return _after_a_script(last, progress)
    return None


def _calculate_first(progress: Progress) -> Steer | None:
    """Among Python files, the model looks for a program to do a sum that it could just do."""
    if progress.asks_for_arithmetic and "calculator" in progress.tools:
        return Steer("This is arithmetic, for the calculator:", only=("calculator", {}))
    return None


def _after_feedback(progress: Progress) -> Steer | None:
    """Told that its numbers have no source, the model argues rather than get one."""
    workers = {"calculator", "run_python_file"} & progress.tools
    if not workers or any(done.call.name in workers for done in progress.recent):
        return None
    thought = "I must get those numbers from the calculator, or by running a script."
    return Steer(thought, barred=progress.tools - workers, may_answer=False)


def _search_wider(last: FinishedCall, progress: Progress) -> Step | None:
    """The model searches for a whole phrase, in one case, and then gives up."""
    pattern = str(last.call.args.get("pattern", ""))
    words = re.findall(r"[^\W_]{3,}", re.sub(r"\\[a-zA-Z]", " ", pattern).lower())
    wider = "(?i)" + "|".join(word for word in dict.fromkeys(words) if word not in _FILLERS)
    tried = {str(done.call.args.get("pattern")).lower() for done in progress.recent}
    if wider == "(?i)" or wider in tried:
        return None
    return Step("I try each word alone, in any case.", Call("search_files", {"pattern": wider}))


def _open_the_table(last: FinishedCall, progress: Progress) -> Step | None:
    """Rows that a search found are no safer to add up by eye."""
    path = last.outcome.text.partition(":")[0]
    if not progress.needs_a_script_for(path) or "get_file_content" not in progress.tools:
        return None
    head = Call("get_file_content", {"file_path": path, "limit": TABLE_HEAD_CHARS})
    return None if path in progress.paths(head.name) else Step("I look at the columns.", head)


def _script_for_a_table(last: FinishedCall, progress: Progress) -> Steer | None:
    """The model drops and mixes up rows, even a handful, when it works on them by eye."""
    path = path_of(last)
    if not progress.needs_a_script_for(path):
        return None
    if any(done.call.name in WRITERS for done in progress.recent):
        return None
    stem, script = PurePosixPath(path).stem, ""
    for number in range(len(progress.listing.files) + 1):
        script = f"{stem}_query{number or ''}.py"
        if script not in progress.listing.files:
            break
    arguments = {"file_path": {"const": script}, "append": {"const": False}}
    return Steer("A long table needs a script, which must print", only=("write_file", arguments))


def _diagnose(last: FinishedCall, progress: Progress) -> Steer | None:
    path = path_of(last)
    if progress.asks_for_a_repair and path.endswith(".py") and not is_test(path):
        return Steer("I check each line against the goal.", then_thinks=True)
    return None


def _try_the_repair(last: FinishedCall, progress: Progress) -> Step | None:
    if not (progress.asks_for_a_repair and path_of(last).endswith(".py")):
        return None
    failed = [done.call for done in progress.recent if script_failed(done)]
    tests = [path for path in progress.listing.files if is_test(path)]
    if "run_python_file" not in progress.tools or not (failed or len(tests) == 1):
        return None
    args = failed[0].args if failed else {"file_path": tests[0]}
    return Step("I check that it works now.", Call("run_python_file", args))


def _after_a_script(last: FinishedCall, progress: Progress) -> Steer | None:
    edits = sum(done.call.name in WRITERS for done in progress.recent)
    if progress.asks_for_a_repair and edits and script_failed(last):
        if edits >= _REPAIRS:
            return Steer("It still fails. I stop here, and say so.", barred=progress.tools)
        return Steer("It still fails, so I am not done.", then_thinks=True, may_answer=False)
    if not edits and not last.call.args.get("args") and _WANTS_ARGUMENTS.search(last.outcome.text):
        thought = "It needs arguments. If the goal gives their values, I run it with args."
        return None if progress.asks_for_a_repair else Steer(thought, barred=WRITERS)
    return None
