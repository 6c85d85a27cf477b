"""A total that takes in another total is known by its figures, whatever that row is called."""

import pytest

from tests.receipts.runs import calculated, numbers, ran, read

LEDGER = read("ledger.txt", "a 1210.50\nb 345.25\nso far 1555.75\nc 88.10\nd 45.35\n")


def warnings(answer, *calls):
    return [warning for each in numbers(answer, *calls) for warning in each.warnings]


def test_a_printed_part_that_is_the_sum_of_the_others():
    output = "Other: 1555.75 from {} gifts\nPost: 1210.50 from 4 gifts\nWeb: 345.25 from 6 gifts\n"
    output += "all: 3111.50 from 11 gifts"
    [warning] = warnings("It came to 3,111.50.", ran("a.py", output.format(1)))
    assert "Other" in warning
    assert warnings("It came to 3,111.50.", ran("a.py", output.format(3))) == []


@pytest.mark.parametrize(
    ("expression", "result", "is_doubled"),
    [
        ("1210.50 + 345.25 + 1555.75 + 88.10", "3199.60", True),
        ("1555.75 + 1210.50 + 345.25", "3111.50", True),
        ("(1210.50 + 345.25 + 1555.75) - 88.10", "3023.40", True),
        ("1555.75 + 88.10 + 45.35", "1689.20", False),
    ],
)
def test_a_term_that_is_the_total_of_other_terms(expression, result, is_doubled):
    found = warnings(f"It came to {result}.", LEDGER, calculated(expression, result))
    assert any("takes in 1555.75" in each for each in found) == is_doubled
