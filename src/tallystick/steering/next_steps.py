"""Rules for the next step, where the goal or the last result makes it plain."""

import re
from collections.abc import Callable

from tallystick.core.messages import Call, UserTurn
from tallystick.models.local.step import Steer, Step
from tallystick.steering.progress import WRITERS, Progress, is_test, path_of, script_failed

_REPAIRS = 3
_WANTS_ARGUMENTS = re.compile(r"(?i:usage):|argv\[.*IndexError|argv\[.*unpack", re.DOTALL)
_FILLERS = frozenset({"the", "and", "for", "with", "from", "that", "this", "are", "was", "def"})


def start_at_the_calculator(progress: Progress) -> Steer | None:
    """Among Python files, the model looks for a program to do a sum that it could just do."""
    is_new = isinstance(turn := progress.turns[-1], UserTurn) and not turn.is_feedback
    if is_new and progress.asks_for_arithmetic and "calculator" in progress.tools:
        return Steer("This is arithmetic, for the calculator:", only=("calculator", {}))
    return None


def get_a_source(progress: Progress) -> Steer | None:
    """Told that its numbers have no source, the model argues rather than get one."""
    workers = {"calculator", "run_python_file"} & progress.tools
    is_unused = workers and not any(done.call.name in workers for done in progress.recent)
    if not (progress.has_feedback and is_unused):
        return None
    thought = "I must get those numbers from the calculator, or by running a script."
    return Steer(thought, barred=progress.tools - workers, may_answer=False)


def search_wider(progress: Progress) -> Step | None:
    """The model searches for a whole phrase, in one case, and then gives up."""
    last = progress.just_called("search_files")
    if last is None or not last.outcome.text.startswith("No matches"):
        return None
    pattern = str(last.call.args.get("pattern", ""))
    words = re.findall(r"[^\W_]{3,}", re.sub(r"\\[a-zA-Z]", " ", pattern).lower())
    wider = "(?i)" + "|".join(word for word in dict.fromkeys(words) if word not in _FILLERS)
    tried = {str(done.call.args.get("pattern")).lower() for done in progress.recent}
    if wider == "(?i)" or wider in tried:
        return None
    return Step("I try each word alone, in any case.", Call("search_files", {"pattern": wider}))


def check_each_line(progress: Progress) -> Steer | None:
    """The model calls code sound without comparing it with the goal."""
    last = progress.just_called("get_file_content")
    path = path_of(last) if last and not last.outcome.is_error else ""
    if progress.asks_for_a_repair and path.endswith(".py") and not is_test(path):
        return Steer("I check each line against the goal.", then_thinks=True)
    return None


def try_the_repair(progress: Progress) -> Step | None:
    """The model calls a repair done without running anything."""
    last = progress.just_called(*WRITERS)
    is_edit = last and last.outcome.changes and path_of(last).endswith(".py")
    if not (is_edit and progress.asks_for_a_repair):
        return None
    failed = [done.call for done in progress.recent if script_failed(done)]
    tests = [path for path in progress.listing.files if is_test(path)]
    if "run_python_file" not in progress.tools or not (failed or len(tests) == 1):
        return None
    args = failed[0].args if failed else {"file_path": tests[0]}
    return Step("I check that it works now.", Call("run_python_file", args))


def go_on_repairing(progress: Progress) -> Steer | None:
    """After a repair that failed, the model either says that it worked or tries for ever."""
    last = progress.just_called("run_python_file")
    edits = sum(done.call.name in WRITERS for done in progress.recent)
    if not (last and script_failed(last) and progress.asks_for_a_repair and edits):
        return None
    if edits >= _REPAIRS:
        return Steer("It still fails. I stop here, and say so.", barred=progress.tools)
    return Steer("It still fails, so I am not done.", then_thinks=True, may_answer=False)


def pass_arguments(progress: Progress) -> Steer | None:
    """The model edits a script that only wanted its arguments."""
    last = progress.just_called("run_python_file")
    if last is None or last.call.args.get("args") or progress.asks_for_a_repair:
        return None
    has_edited = any(done.call.name in WRITERS for done in progress.recent)
    if has_edited or not _WANTS_ARGUMENTS.search(last.outcome.text):
        return None
    thought = "It needs arguments. If the goal gives their values, I run it with args."
    return Steer(thought, barred=WRITERS)


NEXT_STEPS: tuple[Callable[[Progress], Step | Steer | None], ...] = (
    start_at_the_calculator,
    get_a_source,
    search_wider,
    check_each_line,
    try_the_repair,
    go_on_repairing,
    pass_arguments,
)
