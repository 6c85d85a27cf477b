"""A number that its source gives in another unit or in words, and figures that are only names."""

import pytest

from tests.receipts.runs import calculated, numbers, ran, read, untraced, wrote


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("took 5412 s", "90 minutes", "95 minutes"),
        ("timeout_ms: 30000", "30 seconds", "30 minutes"),
        ("a term of 72 months", "6 years", "7 years"),
        ("the spread is 45 bps", "0.45%", "4.5%"),
        ("each costs 38p", "£0.38", "£0.83"),
        ("199", "3 h 19 min", "3 h 18 min"),
        ("1750", "1.75 kg", "1.8 kg"),
        ("a loss of 1,250", "-1,250", "-1,520"),
        ("3.75", "3¾ cups", "3½ cups"),
        ("1.875", "1 7/8 inches", "1 5/8 inches"),
        ("It cost forty-two dollars", "$42", "$24"),
        ("Rs.21,08,900", "₹21,08,900", "₹21,80,900"),
        ("523,871", "around 525,000", "around 575,000"),
        ("-84.20", "You spent: a little on tea, and $84.20 on jam", "You got $84.20"),
    ],
)
def test_a_restated_number_traces_and_its_near_miss_does_not(source, right, wrong):
    seen = read("notes.txt", source)
    assert {number.status for number in numbers(right, seen)} == {"traced"}
    assert untraced(wrong, seen)


def test_a_conversion_needs_the_sources_unit():
    assert untraced("90 minutes", read("notes.txt", "5412 visitors")) == ["90"]


def test_a_conversion_does_not_launder_an_invention():
    script = wrote("a.py", "print('5412 s')")
    assert untraced("90 minutes", script, ran("a.py", "5412 s")) == ["90"]


@pytest.mark.parametrize(
    "answer", ["It returned 502 Bad Gateway", "Most were 5xx", "The S&P 500 fell", "See Form 1040"]
)
def test_a_name_is_not_a_quantity(answer):
    assert not numbers(answer)


def test_an_assumption_that_the_answer_declares_must_be_one_that_was_used():
    used = calculated("1200 * 37.5", "45000")
    assert not untraced("Assuming 37.5 hours, it is 45,000.", used, goal="Price 1200 an hour")
    assert untraced("Assuming 38.5 hours, it is 45,000.", used, goal="Price 1200") == ["38.5"]


def test_a_metric_factor_is_known_only_where_a_calculation_used_it():
    answer = "An inch is 2.54 cm."
    assert not untraced(answer, calculated("17 * 2.54", "43.18"), goal="17 inches in cm")
    assert untraced(answer) == ["2.54"]
