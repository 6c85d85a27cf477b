"""A change must go the way that its row does, from the earlier column to the later."""

import pytest

from tallystick.receipts.extract.time_order import order_of_labels
from tests.receipts.scripted import query, read

FILES = {
    "ferries.csv": "route,y2023,y2024\nHarris,5210,4870\nMull,3340,3915\nIslay,2760,2635\n",
    "costs.csv": "line,q1_eur,q2_eur\nFuel,8120,8845\nPaint,2410,1965\nRope,1320,1575\n",
    "staff.csv": "id,team,y2023,y2024\n"
    + "".join(f"{n},Team{n}x,{900 + 7 * n},{1400 + 9 * n}\n" for n in range(1, 30))
    + "30,Riggers,415,398\n",
}
MOVED = query("SELECT *, abs(y2024 - y2023) AS moved FROM 'ferries.csv'")
COSTS = query("SELECT *, q2_eur - q1_eur AS change FROM 'costs.csv'")


@pytest.mark.parametrize(
    ("call", "wording", "right", "wrong", "figure"),
    [
        (MOVED, "Harris {} by 340.", "fell", "grew", "340"),
        (MOVED, "Harris {} to 4,870.", "dropped", "climbed", "4,870"),
        (read("ferries.csv"), "Mull {} to 3,915 in 2024.", "rose", "slipped", "3,915"),
        (read("ferries.csv"), "Islay {} 125 passengers.", "lost", "added", "125"),
        (read("costs.csv"), "Paint {} by €445.", "fell", "rose", "€445"),
        (COSTS, "Fuel rose €725, rope €255 and {}.", "paint fell €445", "paint €445", "€445"),
        (read("staff.csv"), "Riggers {} by 17.", "shrank", "grew", "17"),
    ],
)
async def test_only_the_wrong_direction_gets_a_sign(signs_of, call, wording, right, wrong, figure):
    assert await signs_of(call, wording.format(right)) == {}
    assert (await signs_of(call, wording.format(wrong)))[figure][0] == "untraced"


async def test_a_figure_after_a_change_need_not_be_one(signs_of):
    assert await signs_of(COSTS, "Paint fell €445, leaving €1,965, and fuel was €8,845.") == {}


@pytest.mark.parametrize(
    ("one", "other", "order"),
    [
        ("Mar.2019", "Mar.2020", 1),
        ("cost_2024", "cost_2023", -1),
        ("first_close", "last_close", 1),
        ("Q3", "Q2", -1),
        ("Q4", "Q1", 0),
        ("cost_2023", "income_2024", 0),
        ("old_rank", "new_rank", 0),
    ],
)
def test_columns_are_in_order_only_if_they_measure_one_thing(one, other, order):
    assert order_of_labels(one, other) == order


async def test_a_figure_may_have_risen_from_an_earlier_row_that_the_text_gives(signs_of, folder):
    (folder / "sales.csv").write_text("month,sales\n2024-01,4127\n2024-02,4796\n2024-03,4421\n")
    rose = "Sales rose to 4,421 in March."
    assert "4,421" in await signs_of(read("sales.csv"), rose)
    assert await signs_of(read("sales.csv"), f"January had 4,127. {rose}") == {}
