"""The counts that a test runner prints: pytest, unittest, Cargo, Jest, Mocha or Node."""

import re
from collections import Counter
from typing import NamedTuple

from tallystick.core.lazy_pattern import lazy_pattern

_COUNT = lazy_pattern(r"\b([0-9]{1,6}) (pass|fail|skip)(?:p?ed|ing)\b")
_NODE = lazy_pattern(r"^# (pass|fail|skip)(?:ped)? ([0-9]{1,6})$", re.MULTILINE)
_UNITTEST = lazy_pattern(r"^Ran ([0-9]{1,6}) tests?\b.*\s+(?:OK|FAILED)(.*)", re.MULTILINE)
_UNITTEST_OTHERS = lazy_pattern(r"(\w+)=([0-9]{1,6})")
_FAILURE = lazy_pattern(
    r"(?m)^(?:=* ?[1-9]\d* failed\b|FAILED \(|test result: FAILED|# fail [1-9])"
)


class Summary(NamedTuple):
    passed: int
    failed: int
    skipped: int

    @property
    def run(self) -> int:
        return sum(self)


def summary_of(output: str) -> Summary | None:
    """The counts, summed over all suites. None if the output doesn't say how many tests passed."""
    counts = Counter[str]()
    for count, outcome in (*_COUNT.findall(output), *(e[::-1] for e in _NODE.findall(output))):
        counts[outcome] += int(count)
    for ran, rest in _UNITTEST.findall(output):
        others = [(name, int(count)) for name, count in _UNITTEST_OTHERS.findall(rest)]
        for name, count in others:
            counts["skip" if name == "skipped" else "fail"] += count
        counts["pass"] += max(0, int(ran) - sum(count for _, count in others))
    return Summary(counts["pass"], counts["fail"], counts["skip"]) if "pass" in counts else None


def reports_a_failure(output: str) -> bool:
    """Whether a summary line reports a failure. A passing test may print `1 failed` mid-line."""
    return bool(_FAILURE.search(output))


def listed_tests(text: str) -> set[int]:
    """How many tests a file defines, or a verbose run lists as passed or as failed."""
    return {text.count(mark) for mark in ("def test", "... ok", "FAIL:", "PASSED")}
