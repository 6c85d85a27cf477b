"""A mistyped figure that lands on another of the run's is known by the words beside it."""

import json
from decimal import Decimal

import pytest

from tallystick.receipts.extract.numbers.typos import one_typo_away
from tests.receipts import runs
from tests.receipts.runs import numbers, untraced

TERMS = runs.read(
    "terms.txt",
    "A berth costs $420 a season.\n\nWinter storage is $180.\n\nA crane lift costs $130.\n\n"
    "A lost key is charged at $25.\n",
)
ACCOUNT = runs.used(
    "account",
    json.dumps({"voucher": {"amount": 215}, "orders": [{"ref": "QX71", "price": 275}]}),
)


@pytest.mark.parametrize(
    ("source", "answer", "meant"),
    [
        (TERMS, "To keep her over the winter you would pay $130.", "180"),
        (TERMS, "They ask $180 for the crane.", "130"),
        (ACCOUNT, "Your voucher is worth $275.", "215"),
    ],
)
def test_a_typo_that_lands_on_another_figure_is_contradicted(source, answer, meant):
    [number] = numbers(answer, source)
    assert number.status == "untraced"
    assert f"a typo for {meant}" in number.warnings[0]
    assert untraced(answer.replace(number.text, f"${meant}"), source) == []


def test_the_warning_gives_the_words_that_name_the_other_figure():
    [number] = numbers("Your voucher is worth $275.", ACCOUNT)
    assert number.warnings == ('it may be a typo for 215, which goes with "voucher"',)


@pytest.mark.parametrize(
    "answer",
    [
        "Hauling out is $130.",
        "Before winter storage, hauling out is $130.",
        "For winter storage it is $130 to haul out and then $180.",
        "Over the winter a key costs $25.",
    ],
)
def test_loose_wording_is_no_typo(answer):
    assert untraced(answer, TERMS) == []


def test_a_follow_up_must_repeat_the_figure_of_an_earlier_answer():
    bill = runs.read("bill.txt", "Parts were $140 and labour $95.\n\nA new pump is $285.\n")
    first = runs.run(bill, answer="Parts were $140 and labour $95, so your balance is $235.")
    assert untraced("Your balance is $285.", parent=first) == ["$285"]
    assert untraced("Your balance is $235.", parent=first) == []


def test_a_typo_changes_one_digit_or_swaps_two():
    typos = one_typo_away(Decimal("-12.5"))
    assert {Decimal(each) for each in ("12.6", "92.5", "21.5", "15.2")} <= typos
    assert typos.isdisjoint(map(Decimal, ("12.5", "2.5", "52.1", "13.6")))
    assert one_typo_away(Decimal(7)) == set()
