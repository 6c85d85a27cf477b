"""Recognising tests, and the commands that run them, by their usual names."""

import re

from tallystick.core.facts import ScriptRan

_PYTEST_MODULE = r"test_\w+|\w+_test"
_TEST_MODULE = rf"tests?|{_PYTEST_MODULE}"
_TEST_FILE = re.compile(
    r"(?:^|/)(?:(?:tests?|specs?|__tests__|testdata)/"
    r"|(?:tests?|test[_-][^/]*|[^/]*[._-](?:tests?|spec)|[^/]*[a-z]Tests?|conftest)\.\w+$"
    r"|(?:pytest\.(?:ini|toml)|tox\.ini|(?:jest|vitest)\.config\.\w+)$)"
)
# Matches only at the start of a command, so that `grep pytest README.md` doesn't count.
_TEST_COMMAND = re.compile(
    r"(?:^|[;&|(\n])\s*(?:\w+=\S*\s+|(?:time|env|npx|timeout \S+|\w+ (?:run|exec))\s+)*(?:\S*/)?"
    r"(?:(?:(?:python[\d.]*|coverage run)(?: -[XW] ?\S+| -[a-zA-Z])* -m )?"
    r"(?:pytest|unittest|tox|nox)"
    r"|jest|vitest|mocha|rspec|phpunit|ctest|node --test|\S*manage\.py test"
    r"|(?:npm|yarn|pnpm|bun|deno|cargo|go|make|mvn|gradlew?|dotnet|just|mix)"
    r"(?: -\S+| run| nextest)* (?:test|tests|check|t)(?<!cargo check)"
    rf"|python[\d.]* (?:\S*/)?(?:{_TEST_MODULE}|manage\.py test)(?:\.py)?)(?![\w.-])"
)
_MAX_COMMAND_CHARS = 2000


def is_test_file(path: str) -> bool:
    """Whether a file is a test, in any language. Test data, helpers and settings count too."""
    return bool(_TEST_FILE.search(path))


def is_python_test(path: str) -> bool:
    """Whether a file holds Python tests itself, so that it can be run."""
    return bool(re.search(rf"(?:^|/)(?:{_TEST_MODULE})\.py$", path))


def is_found_by_pytest(path: str) -> bool:
    """Whether pytest finds the file with its default settings, which skip `tests.py`."""
    return bool(re.search(rf"(?:^|/)(?:{_PYTEST_MODULE}|conftest)\.py$", path))


def is_test_command(command: str) -> bool:
    return bool(_TEST_COMMAND.search(command[:_MAX_COMMAND_CHARS]))


def runs_tests(ran: ScriptRan) -> bool:
    return is_test_command(ran.path) if ran.is_command else is_test_file(ran.path)
