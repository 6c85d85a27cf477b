"""An answer may work with cells of a source that it doesn't quote."""

import pytest

from tests.receipts import runs
from tests.receipts.runs import formula_of, numbers, ran, untraced
from tests.receipts.scripted import BY_FARM, FARMS, farm_table, query, read

FILES = {
    "farms.csv": FARMS,
    "teams.csv": "team,who,pay\nBar,Al,410.25\nBar,Bo,188.40\nBar,Subtotal,598.65\n"
    "Door,Cy,930.15\nDoor,Di,70.10\nDoor,Subtotal,1000.25\n",
    "years.csv": "year,dues\n2019,2217\n2020,299\n2021,3759\n2022,51644\n",
    "loans.csv": "loan,branch,sum\nA,Quay,410.25\nB,Quay,188.40\nC,Moor,930.15\n",
    "bill.txt": "Gas £212.40\nWater £61.85\nPower £148.20\n",
}
TONNES = "| Farm | Tonnes |\n|---|---|\n| Ash | 798 |\n| Birch | 576 |\n| Cedar | 308 |\n\n"
BUILDS = runs.read(
    "builds.json", '{"old": {"size": 2716, "ok": 5}, "new": {"size": 2953, "ok": 5}}'
)


@pytest.mark.parametrize(
    "answer",
    [
        farm_table("Kept", "37%", "42%", "24%"),
        farm_table("Left over", "3,764.85", "3,050.80", "926.70"),
        "They spent 13,571.50.",
        "In all, 7,742.35 was left.",
        TONNES + "Ash grew 2.6 times as much as the smallest.",
        TONNES.rstrip() + "\n| Total | 1,682 |\n\nThe hill farm has 47% of the total.",
        TONNES + "Birch's costs were 58.2% of its income.",
        "| Farm | Tonnes, at 2 a bag |\n|---|---|\n| Ash | 798 |\n| Birch | 576 |\n"
        "| Cedar | 308 |\n| Total | 1,682 |",
    ],
)
async def test_figures_that_the_answer_leaves_out_may_be_worked_with(signs_of, answer):
    assert await signs_of(BY_FARM, answer, goal="It is 2 a bag.") == {}


@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        ([query("SELECT who, pay FROM 'teams.csv'")], "Bo and Cy together got 1,118.55."),
        ([query("SELECT who, pay FROM 'teams.csv'")], "The early shift got 1,528.80."),
        ([query("SELECT who, pay FROM 'teams.csv'")], "The spread is 860.05."),
        ([query("FROM 'years.csv'")], "From 2019 to 2021 the dues came to about 6,300 in all."),
        ([read("loans.csv")], "The loans come to 1,528.80."),
        ([read("bill.txt")], "- Energy (gas, power): £360.60"),
    ],
)
async def test_a_sum_or_a_spread_of_unquoted_cells_gets_no_sign(signs_of, calls, answer):
    assert await signs_of(*calls, answer) == {}


def test_a_rate_is_pooled_over_the_rows_that_share_a_label():
    rows = "class,sex,total,survived\n" + "\n".join(
        ["1,female,94,91", "1,male,122,45", "2,female,76,70", "2,male,108,17"]
    )
    answer = "In first class 91 of 94 women lived. Overall, 94.7% of women survived."
    found = formula_of("94.7%", answer, ran("a.py", rows.replace(",", "\t")))
    assert found == "(91 + 70) / (94 + 76) × 100"


def test_a_change_may_start_from_a_field_that_the_answer_leaves_out():
    found = numbers("The build grew by 237 to 2,953.", BUILDS)
    assert found[0].source.detail == "2,953 - 2716"
    assert untraced("The build fell by 237 to 2,953.", BUILDS) == ["237"]
    assert untraced("The build grew by 273 to 2,953.", BUILDS) == ["273"]
