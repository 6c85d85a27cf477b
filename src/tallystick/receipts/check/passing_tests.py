"""A count of passing tests that the last run of the tests doesn't bear out."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from tallystick.core.facts import ScriptRan
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.messages import FinishedCall
from tallystick.core.recognising_tests import runs_tests
from tallystick.receipts.extract.code.runner_output import summary_of
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.words import EARLIER, any_of
from tallystick.receipts.match.traced import Finding, Traced

_SAID_TO_PASS = lazy_pattern(
    r"(?i)(?:(?: of | out of |/)[0-9,]+)?[\s*]*"
    r"(?:(?:\w+ )?tests?[\s*]+(?:are |now |still )*pass(?:ed|ing)?|passing[\s*]+tests?)\b"
)
_OUT_OF = lazy_pattern(r"(?:\bof|/)[\s*]*(?:the )?\Z")
_PIPES_AND_FLAGS = lazy_pattern(r" ?2>&1| ?\| ?(?:tail|head) [-n 0-9]*| -(?:[qvx]+|-tb=\w+)\b")


class PassingTests:
    def __init__(self, calls: Sequence[FinishedCall]) -> None:
        self._calls = calls

    def too_many(self, numbers: Sequence[Traced]) -> Iterator[Finding]:
        """Finds overstated passes. Suites may add up, and fewer is fine: `2 new tests pass`."""
        claimed = [
            each
            for each in numbers
            if _SAID_TO_PASS.match(each.quantity.after)
            and not _is_from_another_program(each)
            and not (
                any_of(EARLIER).search(each.claim.left) or _OUT_OF.search(each.quantity.before)
            )
        ]
        if claimed and self._counts and None not in self._counts:
            passed = sum(filter(None, self._counts))
            reason = f"when the tests were last run, {passed:,} passed"
            yield from ((each, reason) for each in claimed if each.shown > passed)

    def excuses(self, quantity: Quantity) -> bool:
        """unittest says how many tests ran and how many were skipped, but not how many passed."""
        return bool(_SAID_TO_PASS.match(quantity.after)) and quantity.numeral.value in self._counts

    @cached_property
    def _counts(self) -> list[int | None]:
        """Each suite's pass count. A pipe or a flag may cut a run short, so the fullest is used."""
        counts: dict[object, int | None] = {}
        since_last_change: set[object] = set()
        for done in self._calls:
            runs = [ran for ran in done.facts(ScriptRan) if runs_tests(ran)]
            if done.outcome.changes and not runs:
                since_last_change.clear()
            for ran in runs:
                suite = _PIPES_AND_FLAGS.sub("", ran.path) if ran.is_command else ran.path, ran.args
                summary = summary_of(done.outcome.text)
                found = [summary.passed if summary else None]
                found += [counts[suite]] if suite in since_last_change else []
                counts[suite] = max((each for each in found if each is not None), default=None)
                since_last_change.add(suite)
        return list(counts.values())


def _is_from_another_program(number: Traced) -> bool:
    """Whether the number is from a program other than a known test runner. It may still be one."""
    runs = number.match.origin.facts(ScriptRan) if number.match else []
    return not all(map(runs_tests, runs))
