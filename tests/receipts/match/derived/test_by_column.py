"""One formula holds for a whole column of the answer's table."""

from tests.receipts.runs import formula_of, read, untraced
from tests.receipts.scripted import BY_FARM, FARMS, farm_table

FILES = {
    "farms.csv": FARMS,
}


def test_equal_figures_in_a_column_each_have_their_own_formula():
    answer = "| Month | Users | Change |\n|---|---|---|\n| Jan | 1,100 | |\n" + "\n".join(
        ["| Feb | 1,255 | +155 |", "| Mar | 1,410 | +155 |"]
    )
    call = read("users.csv", "month,users\nJan,1100\nFeb,1255\nMar,1410\n")
    assert formula_of("+155", answer, call) == "1,410 - 1,255"


def test_a_row_may_not_be_worked_out_unlike_the_rest_of_its_column():
    rows = [("North", 410, 455), ("South", 520, 498), ("East", 330, 391), ("West", 380, 472)]
    call = read("q.csv", "area,old,new\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows))
    changes = ("11.0%", "-4.2%", "18.5%", "{}")
    table = "| Area | Old | New | Δ | Δ% |\n|---|---|---|---|---|\n" + "".join(
        f"| {area} | {old} | {new} | {new - old} | {change} |\n"
        for (area, old, new), change in zip(rows, changes, strict=True)
    )
    assert untraced(table.format("24.2%"), call) == []
    assert untraced(table.format("19.5%"), call) == ["19.5%"]


async def test_a_slip_stands_out_from_its_column(signs_of):
    found = await signs_of(BY_FARM, farm_table("Left over", "3,764.85", "3,500.80", "926.70"))
    assert list(found) == ["3,500.80"]
