"""A quoted line is as it was, and its file has new text somewhere else."""

import pytest

from tallystick.testing import call
from tests.receipts.replay.cases import HOLDS, UNCHECKED
from tests.receipts.scripted import read

TERMS = """# Terms

The late fee is $95.50 for each
missed payment.

Pets are welcome.

Smoking is not.

Keys are at the office.
"""
FEE = "The late fee is $95.50."


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("From June the late fee doubles.", UNCHECKED),
        ("No fee is charged during the first year.", UNCHECKED),
        ("THIS VERSION IS VOID", UNCHECKED),
        ("Parking fee: $12.25", HOLDS),
        ("Bins go out on Tuesday evening.", HOLDS),
    ],
)
async def test_new_text_about_its_subject_may_amend_it(after, added, expected):
    now = {"a.md": f"{TERMS}\n{added}\n"}
    assert await after({"a.md": TERMS}, [read("a.md"), FEE], now) == [expected]


async def test_text_that_was_only_wrapped_anew_amends_nothing(after):
    then = TERMS + "\nAny fee that is paid late goes to\nthe residents' fund.\n"
    now = then.replace("goes to\nthe", "goes\nto the")
    assert await after({"a.md": then}, [read("a.md"), FEE], {"a.md": now}) == [HOLDS]


@pytest.mark.parametrize(
    ("added", "expected"), [("The fee was waived.", UNCHECKED), ("Pets were waived.", HOLDS)]
)
async def test_a_search_hit_may_be_amended_outside_the_search(after, added, expected):
    steps, now = [call("search_files", pattern="late fee"), FEE], f"{TERMS}\n{added}\n"
    assert await after({"a.md": TERMS}, steps, {"a.md": now}) == [expected]


async def test_a_note_below_a_table_may_amend_a_row(after):
    rows = "who,net\nAcme,1840.50\nBolt,920.25\n"
    steps, now = [read("a.csv"), "Acme: 1,840.50. Bolt: 920.25."], rows + "Acme was credited\n"
    assert await after({"a.csv": rows}, steps, {"a.csv": now}) == [UNCHECKED, HOLDS]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Den höchsten Umsatz hat Acme mit 1840.50.", UNCHECKED),
        ("Acme won, with 1,840.50.", UNCHECKED),
        ("Acme took 1,840.50.", HOLDS),
    ],
)
async def test_a_row_that_was_passed_may_have_been_given_for_its_rank(after, answer, expected):
    rows = "who,net\nAcme,1840.50\nBolt,920.25\nCole,77.10\n"
    now = {"a.csv": rows.replace("920", "2920")}
    assert await after({"a.csv": rows}, [read("a.csv"), answer], now) == [expected]
