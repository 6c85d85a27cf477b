"""A figure that was quoted for its rank, or as the latest, holds only while it still is."""

import pytest

from tallystick import Agent
from tallystick.testing import ScriptedModel, call
from tests.receipts.replay.cases import HOLDS, LOST, SHOPS, THREE_SHOPS, UNCHECKED, needs_sandbox
from tests.receipts.scripted import read, run_script


@pytest.mark.parametrize(
    ("answer", "added", "expected"),
    [
        ("The highest takings were 8,120.45.", "Pier,9000.00,4500.00", [LOST]),
        ("The highest takings were 8,120.45.", "Pier,7000.00,4500.00", [HOLDS]),
        ("The highest takings were 8,120.45.", "Total,14420.55,9210.95", [HOLDS]),
        ("## Maximum\n\nQuay: 8,120.45", "Pier,9000.00,4500.00", [LOST]),
        ("The lowest takings were 6,300.10.", "Pier,5000.00,4500.00", [LOST]),
        ("The lowest takings were 6,300.10.", "Pier,9000.00,4500.00", [HOLDS]),
        ("The best shop spent 5,010.20.", "Pier,9000.00,4500.00", [UNCHECKED]),
        ("The highest takings were 8,120.45.", "Total Gym,9000.00,4500.00", [LOST]),
        ("The highest takings came with costs of 5,010.20.", "Pier,700.00,6000.00", [HOLDS]),
        ("Quay (8,120.45) was highest and Mill (6,300.10) lowest.", "P,9000,1", [LOST, HOLDS]),
        ("Quay took at least 8,120.45.", "Pier,9000.00,4500.00", [HOLDS]),
        ("Quay took most: 8,120.45. It spent 5,010.20.", "Pier,7000.00,6000.00", [HOLDS, HOLDS]),
    ],
)
async def test_a_figure_that_was_quoted_for_its_rank_must_keep_it(after, answer, added, expected):
    changed = {"a.csv": f"{SHOPS}{added}\n"}
    assert await after({"a.csv": SHOPS}, [read("a.csv"), answer], changed) == expected


@pytest.mark.parametrize("order", [1, -1])
async def test_the_latest_figure_is_stale_once_a_row_follows_it(after, order):
    rows = ["2026-01-05,410.25", "2026-01-06,380.75", "2026-01-07,395.50", "2026-01-08,120.10"]
    then, now = ({"a.csv": "\n".join(["day,balance", *rows[:n][::order]])} for n in (3, 4))
    script = [read("a.csv"), "The latest balance is 395.50. On 5 January it was 410.25."]
    assert await after(then, script, now) == [LOST, HOLDS]
    sorted_anew = {"a.csv": "\n".join(["day,balance", *rows[:3][::-order]])}
    assert await after(then, script, sorted_anew) == [HOLDS, HOLDS]
    backdated = {"a.csv": f"{then['a.csv']}\n2026-01-02,77.70"}
    assert await after(then, script, backdated) == [HOLDS, HOLDS]


@pytest.mark.parametrize(
    ("then", "takings", "second"),
    [(THREE_SHOPS, "7000.00", UNCHECKED), (THREE_SHOPS, "10.00", HOLDS), (SHOPS, "7000.00", HOLDS)],
)
async def test_a_rank_over_a_list_covers_each_row_that_it_chose(after, then, takings, second):
    script = [read("a.csv"), "The highest takings:\n\n- Quay: 8,120.45\n- Mill: 6,300.10"]
    changed = {"a.csv": f"{then}Pier,{takings},1.50\n"}
    assert await after({"a.csv": then}, script, changed) == [HOLDS, second]


@pytest.mark.parametrize(("goal", "status"), [("And by costs?", "unchecked"), ("Quay's?", "holds")])
def test_a_follow_up_may_repeat_an_earlier_requests_rank(folder, goal, status):
    (folder / "a.csv").write_text(SHOPS)
    model = ScriptedModel(read("a.csv"), "Quay, with 8,120.45.", "Quay, with 5,010.20.")
    with Agent(workspace=folder, model=model) as agent:
        run = agent.run_sync(goal, continue_run=agent.run_sync("Whose takings are highest?"))
        (folder / "a.csv").write_text(SHOPS.replace("4200", "6200"))
        assert [each.status for each in agent.verify_sync(run).numbers] == [status]


@pytest.mark.parametrize(
    ("goal", "added", "expected"),
    [
        ("Quay's latest takings?", "shops-june.csv", UNCHECKED),
        ("Quay's latest takings?", "staff-june.csv", HOLDS),
        ("Quay's latest takings in shops-may.csv?", "shops-june.csv", HOLDS),
        ("Quay's takings?", "shops-june.csv", UNCHECKED),
        ("Quay's takings in May?", "shops-june.csv", HOLDS),
    ],
)
async def test_the_latest_figure_may_be_in_a_newer_file(after, goal, added, expected):
    script = [read("shops-may.csv"), "Quay took 8,120.45."]
    assert await after({"shops-may.csv": SHOPS}, script, {added: SHOPS}, goal) == [expected]


@needs_sandbox
@pytest.mark.parametrize(("takings", "expected"), [("9300", UNCHECKED), ("7300", HOLDS)])
async def test_the_rivals_of_a_figure_may_be_printed_on_its_line(after, takings, expected):
    code = "import csv\nprint({r['shop']: float(r['takings']) for r in csv.DictReader(open('a')) })"
    script = [*run_script(code), "Quay took the most, 8,120.45."]
    assert await after({"a": SHOPS}, script, {"a": SHOPS.replace("6300", takings)}) == [expected]


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [("The latest coverage is 83.7%.", "unchecked"), ("On 2026-03-02 it was 83.7%.", "holds")],
)
async def test_a_search_may_have_a_later_hit_by_now(after, answer, outcome):
    then = "2026-03-01 coverage=81.4\n2026-03-02 coverage=83.7\n"
    script = [call("search_files", pattern="coverage"), answer]
    now = {"ci.log": then + "2026-03-03 coverage=79.2\n"}
    assert await after({"ci.log": then}, script, now) == [(outcome, None)]


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("You have 4,990.15.", "unchecked"),
        ("You now have 4,990.15.", "stale"),
        ("On 5 March you had 4,990.15.", "holds"),
    ],
)
async def test_a_balance_with_no_date_is_the_latest(after, answer, outcome):
    then = "date,payee,balance\n2026-03-02,Ash,5120.40\n2026-03-05,Gas,4990.15\n"
    now = {"a.csv": then + "2026-03-12,Rent,3790.15\n"}
    assert await after({"a.csv": then}, [read("a.csv"), answer], now) == [(outcome, None)]
