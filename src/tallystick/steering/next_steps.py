"""Rules for the next step, where the goal or the last result makes it plain."""

import re
from collections.abc import Callable

from tallystick.core.files import is_code
from tallystick.core.messages import Call, UserTurn
from tallystick.core.recognising_tests import is_found_by_pytest, is_python_test
from tallystick.models.local.step import Steer, Step
from tallystick.steering.listing import Listing
from tallystick.steering.progress import WRITERS, Progress, path_of, script_failed

_MAX_REPAIRS = 3
_WANTS_ARGUMENTS = re.compile(r"(?i:usage):|argv\[.*IndexError|argv\[.*unpack", re.DOTALL)
_DOES_NOT_RUN = r"\b(?:crash\w*|\w*error|fails?|runs?|works?|working)\b"
_STOP_WORDS = frozenset({"the", "and", "for", "with", "from", "that", "this", "are", "was", "def"})

_ASKS_FOR_TESTS = (
    r"(?<!n.t )(?<!not )\b(?:run|execute) (?:\w+'?s? ){0,3}(?:tests|test suite|pytest)\b(?!\.py)"
    r"|\b(?:do|does|are|is) (?:\w+ ){0,2}(?:tests|test suite) (?:\w+ )?(?:pass|fail|green)"
    r"|\b(?:fix|repair) (?:\w+ )?(?:failing|broken) tests?\b"
)
_NO_RUNNER = re.compile(r"No module named pytest|pytest: (?:command )?not found")
# The model reads slowly, so the output is kept short.
_PYTEST = "pytest -q --tb=short --maxfail=3"
_TEST_COMMANDS = {
    "Cargo.toml": "cargo test -q",
    "package.json": "npm test",
    "go.mod": "go test ./...",
}


def start_at_the_calculator(progress: Progress) -> Steer | None:
    """Among Python files, the model looks for a program to do a sum that it could just do."""
    is_new = isinstance(turn := progress.turns[-1], UserTurn) and not turn.is_feedback
    if is_new and progress.asks_for_arithmetic and "calculator" in progress.tools:
        return Steer("This is arithmetic, for the calculator:", only=("calculator", {}))
    return None


def run_the_suite(progress: Progress) -> Step | None:
    """The model runs one test file as a script, which prints nothing, and calls that a pass."""
    is_asked = progress.goal_has(_ASKS_FOR_TESTS) and not any(map(is_code, progress.named_files))
    if not (is_asked and "run_command" in progress.tools) or progress.has_feedback:
        return None
    last = progress.just_called("run_command")
    if progress.recent and not (last and _NO_RUNNER.search(last.outcome.text)):
        return None
    tried = [done.call.args.get("command") for done in progress.recent]
    command = next((each for each in _test_commands(progress.listing) if each not in tried), None)
    return Step("I run the tests.", Call("run_command", {"command": command})) if command else None


def _test_commands(listing: Listing) -> list[str]:
    """The test commands, in order. Each is tried only if the previous one is not installed."""
    files = listing.files
    has_folder = not {"tests", "test"}.isdisjoint(listing.folders)
    has_python = any(path.endswith(".py") for path in files) or "pyproject.toml" in files
    if any(map(is_found_by_pytest, files)) or (has_folder and has_python):
        return [f"python -m {_PYTEST}", _PYTEST, "python -m unittest"]
    return [command for name, command in _TEST_COMMANDS.items() if name in files][:1]


def search_wider(progress: Progress) -> Step | None:
    """The model searches for a whole phrase, in one case, and then gives up."""
    last = progress.just_called("search_files")
    if last is None or not last.outcome.text.startswith("No matches"):
        return None
    pattern = str(last.call.args.get("pattern", ""))
    words = re.findall(r"[^\W_]{3,}", re.sub(r"\\[a-zA-Z]", " ", pattern).lower())
    wider = "(?i)" + "|".join(word for word in dict.fromkeys(words) if word not in _STOP_WORDS)
    tried = {str(done.call.args.get("pattern")).lower() for done in progress.recent}
    if wider == "(?i)" or wider in tried:
        return None
    return Step("I try each word alone, in any case.", Call("search_files", {"pattern": wider}))


def check_each_line(progress: Progress) -> Steer | None:
    """The model calls code sound without comparing it with the goal."""
    last = progress.just_called("get_file_content")
    path = path_of(last) if last and not last.outcome.is_error else ""
    if progress.asks_for_a_repair and path.endswith(".py") and not is_python_test(path):
        return Steer("I check each line against the goal.", continues_thought=True)
    return None


def try_the_repair(progress: Progress) -> Step | None:
    """The model calls a repair done without running anything."""
    last = progress.just_called(*WRITERS)
    is_edit = last and last.outcome.changes and path_of(last).endswith(".py")
    if not (is_edit and progress.asks_for_a_repair):
        return None
    failed = [done.call for done in progress.recent if script_failed(done)]
    tests = [path for path in progress.listing.files if is_python_test(path)]
    # A script that is said not to run is its own test.
    is_broken_script = last and path_of(last) in progress.goal and progress.goal_has(_DOES_NOT_RUN)
    scripts = tests if len(tests) == 1 else [path_of(last)] if last and is_broken_script else []
    if "run_python_file" not in progress.tools or not (failed or scripts):
        return None
    if failed:
        call = failed[-1] if failed[-1].name == "run_command" else failed[0]
        again = Call(call.name, call.args)
    else:
        again = Call("run_python_file", {"file_path": scripts[0]})
    return Step("I check that it works now.", again)


def go_on_repairing(progress: Progress) -> Steer | None:
    """After a repair that failed, the model either says that it worked or tries for ever."""
    last = progress.just_called("run_python_file", "run_command")
    edits = len(progress.recent_calls(*WRITERS))
    if not (last and script_failed(last) and progress.asks_for_a_repair and edits):
        return None
    if _WANTS_ARGUMENTS.search(last.outcome.text):
        return None
    if edits >= _MAX_REPAIRS:
        return Steer("It still fails. I stop here, and say so.", forbidden_tools=progress.tools)
    return Steer("It still fails, so I am not done.", continues_thought=True, may_answer=False)


NEXT_STEPS: tuple[Callable[[Progress], Step | Steer | None], ...] = (
    start_at_the_calculator,
    run_the_suite,
    search_wider,
    check_each_line,
    try_the_repair,
    go_on_repairing,
)
