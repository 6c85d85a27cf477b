"""A count of passing tests must be borne out by the last run of the tests."""

import pytest
from msgspec.structs import replace

from tests.receipts.runs import numbers, ran, untraced
from tests.receipts.scripted import read

FILES = {
    "tests.txt": "3 failed, 20 passed in 0.4s\n",
}


@pytest.mark.parametrize(
    ("output", "answer", "wrong"),
    [
        ("31 passed, 1 skipped in 0.32s", "All 32 tests pass.", ["32"]),
        ("31 passed, 1 skipped in 0.32s", "31 of 32 tests pass.", []),
        ("Ran 32 tests in 1s\n\nFAILED (failures=3)", "32 of 32 tests now pass.", ["32"]),
        ("Ran 32 tests in 1s\n\nOK", "There are 32 passing tests.", []),
        ("12 passed in 0.1s", "In the data, 32 passed validation.", []),
        ("no summary for the 32", "All 32 tests pass.", []),
    ],
)
def test_no_more_tests_pass_than_the_last_run_says(output, answer, wrong):
    found = numbers(answer, ran("test_it.py", output))
    assert [each.text for each in found if "last run" in " ".join(each.warnings)] == wrong


def test_passed_tests_may_be_counted_from_a_summary():
    output = ran("t.py", "Ran 9 tests\nFAILED (failures=2)")
    assert untraced("7 tests passed; 6 tests passed", output) == ["6"]
    assert untraced("All 3 tests passed", ran("t.py", "Ran 9 tests\nOK")) == ["3"]


@pytest.mark.parametrize(
    ("source", "answer", "figure"),
    [
        ("tests.txt", "20 of 23 pass. All 23 tests pass.", "23"),
        ("tests.txt", "The suite now has 1 passing.", "1"),
    ],
)
async def test_another_count_of_the_summary_is_not_the_count_that_passed(
    signs_of, source, answer, figure
):
    assert (await signs_of(read(source), answer))[figure][0] == "untraced"


def test_a_suite_that_is_run_again_through_another_pipe_counts_once():
    def suite(command, ending):
        asked, outcome, effect = ran(command, f"Ran 7 tests in 1s\n\n{ending}")
        facts = tuple(replace(each, is_command=True) for each in outcome.facts)
        return asked, replace(outcome, facts=facts), effect

    runs = (
        suite("python -m unittest | tail -30", "FAILED (failures=2, skipped=1)"),
        suite("python -m unittest -q", "OK (skipped=1)"),
    )
    assert [each.status for each in numbers("All 7 tests pass.", *runs)] == ["untraced"]
    cut_short = suite("python -m unittest -x", "FAILED (failures=5)")
    assert not numbers("Now 6 tests pass.", *runs, cut_short)
