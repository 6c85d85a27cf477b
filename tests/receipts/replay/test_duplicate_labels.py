"""The words beside a figure must still single out its row."""

import pytest

from tallystick.testing import call
from tests.receipts.replay.cases import HOLDS, LOST, UNCHECKED
from tests.receipts.scripted import query, read

REAL, PLAN = ([["shop", "takings"], ["Quay", each], ["Mill", 7.5]] for each in (812.45, 900.15))


@pytest.mark.parametrize(
    ("how", "expected"),
    [(read("a.xlsx"), ("stale", "900.15")), (query("FROM 'a.xlsx'"), LOST)],
)
async def test_sheets_whose_names_were_swapped(after, how, expected):
    files = {"a.xlsx": {"Real": REAL, "Plan": PLAN}}
    changed = {"a.xlsx": {"Plan": REAL, "Real": PLAN}}
    assert await after(files, [how, "Quay took 812.45."], changed) == [expected]


async def test_tables_whose_titles_were_swapped(after):
    table = "# {}\n\n| Item | Cost |\n|-|-|\n| Rent | {} |\n\n"
    then, now = (
        {"a.md": table.format(one, "410.25") + table.format(other, "523.75")}
        for one, other in (("Quay", "Mill"), ("Mill", "Quay"))
    )
    assert await after(then, [read("a.md"), "Mill pays 523.75."], now) == [("stale", "410.25")]


ORDERS = "day,shop,item,paid\n2026-01-05,Quay,Rolls,450.58\n2026-01-09,Mill,Buns,120.25\n"


@pytest.mark.parametrize(
    ("answer", "now", "expected"),
    [
        ("Quay took 450.58.", ORDERS + "2026-02-03,Quay,Buns,7.50\n", UNCHECKED),
        ("Quay took 450.58 for rolls.", ORDERS + "2026-02-03,Quay,Buns,7.50\n", HOLDS),
        ("On 5 January Quay took 450.58.", ORDERS + "2026-02-03,Quay,Buns,7.50\n", HOLDS),
        ("Quay took 450.58.", ORDERS.replace("2026-01-05", "1/5/2026"), UNCHECKED),
        ("Quay took 450.58.", ORDERS.replace("01-05,Quay", "01-06,Pier"), LOST),
    ],
)
async def test_the_words_beside_a_figure_must_still_single_out_its_row(
    after, answer, now, expected
):
    assert await after({"o.csv": ORDERS}, [read("o.csv"), answer], {"o.csv": now}) == [expected]


async def test_a_search_hit_may_have_a_namesake_by_now(after):
    script = [call("search_files", pattern="Quay"), "Quay took 450.58."]
    now = ORDERS + "2026-02-03,Quay,Buns,7.50\n"
    assert await after({"o.csv": ORDERS}, script, {"o.csv": now}) == [UNCHECKED]


@pytest.mark.parametrize(
    ("goal", "answer", "expected"),
    [
        ("What did Quay take on 5 January?", "Quay took 450.58.", HOLDS),
        ("What did Quay take for rolls?", "Quay took 450.58.", HOLDS),
        ("Do it.", "## Rolls\n\n- Quay: 450.58", HOLDS),
        ("It is 3 March. What did Quay take?", "Quay took 450.58.", UNCHECKED),
    ],
)
async def test_a_request_or_a_heading_may_single_out_the_row(after, goal, answer, expected):
    now = {"o.csv": ORDERS + "2026-02-03,Quay,Buns,7.50\n"}
    assert await after({"o.csv": ORDERS}, [read("o.csv"), answer], now, goal) == [expected]


@pytest.mark.parametrize(("goal", "expected"), [("Order 1001?", HOLDS), ("Ann?", UNCHECKED)])
async def test_an_id_singles_out_its_row(after, goal, expected):
    then = "order,who,total\n1001,Ann,450.58\n1002,Bob,120.25\n"
    script, now = [read("o.csv"), "Ann paid 450.58."], then + "1003,Ann,7.50\n"
    assert await after({"o.csv": then}, script, {"o.csv": now}, goal) == [expected]


async def test_a_setting_that_a_search_found_may_be_set_again(after):
    then = "import os\nUPLOAD_MB = 250\n"
    script = [call("search_files", pattern="UPLOAD"), "The upload limit is 250 MB."]
    now = {"s.py": then + "UPLOAD_MB = 500\n"}
    assert await after({"s.py": then}, script, now) == [("unchecked", None)]
