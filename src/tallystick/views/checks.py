"""What the receipt says of the user's check, and of the tests that a run ran or changed."""

import re

from msgspec import Struct

from tallystick.core.checks import check_of
from tallystick.core.facts import ScriptRan
from tallystick.core.messages import facts_of
from tallystick.core.recognising_tests import is_test_file, runs_tests
from tallystick.core.state import RunState
from tallystick.core.wording import first_few
from tallystick.receipts.extract.code.runner_output import reports_a_failure
from tallystick.views import wording

_SUCCESS = re.compile(
    r"(?i)\b(?:(?:tests?|suite|checks?|everything|all(?: \S+)?) (?:\w+ ){0,3}?"
    r"(?:pass(?:e[sd]|ing)?|green|succe\w+|ok)"
    r"|\d+ passed|(?:0|no|zero) (?:\w+ )?fail(?:ed|ures?|ing)"
    r"|(?:is|are|been) (?:now )?fixed|I(?: have|'ve)? fixed|works? now|now works?)\b"
)
_DENIAL = re.compile(r"(?i)\b(?:not|never|unless|if|once|until|should|except|but|only)\b|n't\b")
_ADMISSION = re.compile(
    r"(?i)\b(?:[1-9]\d*|one|two|three|some|still|other|others) (?:\w+ ){0,2}?"
    r"(?:fail(?:s|ed|ures?)?|errors?)\b"
    r"|\b(?:is|are|still) failing\b|\bfails\b|\b(?:tests?|check|suite) failed\b"
)
_PAST = re.compile(r"(?i)\b(?:before|at first|initially|originally|previously|earlier)\b")
_MOST_FILES = 8


class Remark(Struct, frozen=True):
    text: str
    is_warning: bool = False


def check_remarks(state: RunState, changed_paths: list[str]) -> list[Remark]:
    warnings = (false_claim(state), _changed_tests(state, changed_paths))
    status = [_check_status(state)] if state.options.check else []
    return status + [Remark(text, is_warning=True) for text in warnings if text]


def _check_status(state: RunState) -> Remark:
    if not state.checks:
        return Remark(f"{state.options.check}: not run", is_warning=True)
    last = check_of(state.checks[-1])
    ending = "did not finish" if last.exit_code is None else f"exit {last.exit_code}"
    if not state.is_checked:
        return Remark(f"{last.command}: {ending}, but the work went on after that", is_warning=True)
    if last.exit_code != 0:
        return Remark(f"FAILED: {last.command} ({ending})", is_warning=True)
    return Remark(f"passed: {last.command} ({ending})")


def false_claim(state: RunState) -> str:
    """A warning if the answer claims success while the last test run failed, or else ""."""
    runs = [
        (fact, done.outcome.text)
        for done in state.calls
        for fact in done.facts(ScriptRan)
        if runs_tests(fact) or done in state.checks
    ]
    answer = state.ending.answer
    if not (runs and answer):
        return ""
    ran, output = runs[-1]
    # The exit status of `pytest; echo done` hides a failure.
    if ran.exit_code == 0 and not reports_a_failure(output):
        return ""
    sentences = re.split(r"(?<=[.!?])\s+|\n", answer.replace("*", "").replace("`", ""))
    claims = (_SUCCESS.search(each) for each in sentences if not _DENIAL.search(each))
    claim = next(filter(None, claims), None)
    if claim is None or any(_ADMISSION.search(s) and not _PAST.search(s) for s in sentences):
        return ""
    ending = wording.ending(ran) if ran.exit_code != 0 else "it printed failures"
    failure = f"{wording.command(ran)} ({ending})"
    return f'The answer says "{claim[0]}", but the last test run failed: {failure}'


def _changed_tests(state: RunState, paths: list[str]) -> str:
    """Passing tests prove less if the same run changed them."""
    if not (state.checks or any(map(runs_tests, facts_of(state.calls, ScriptRan)))):
        return ""
    tests = list(filter(is_test_file, paths))
    return f"The run changed test files: {first_few(tests, _MOST_FILES)}" * bool(tests)
