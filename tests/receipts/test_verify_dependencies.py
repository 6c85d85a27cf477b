"""A number holds only while all that it rests on does, also what the model copied by hand."""

import asyncio
import os
import sqlite3
import time
from contextlib import closing

import pytest

from tallystick import Agent
from tallystick.receipts.replay.verify import verify
from tallystick.sandbox.detection import detect
from tallystick.testing import ScriptedModel, call
from tests.driving import run_goal
from tests.tables.folder import Tables

SHOPS = "shop,takings,costs\nQuay,8120.45,5010.20\nMill,6300.10,4200.75\n"
HOLDS, LOST = ("holds", None), ("stale", None)
needs_sandbox = pytest.mark.skipif(not detect().confines, reason="no sandbox here")


def read(path):
    return call("get_file_content", file_path=path)


def query(sql):
    return call("query_tables", sql=sql)


def calculate(expression):
    return call("calculator", expression=expression)


@pytest.fixture
def after(folder, home):
    """What becomes of a run's numbers when its files are replaced. A dict is a workbook."""

    tables = Tables(folder, home)

    def put(files, at):
        for name, content in files.items():
            if isinstance(content, dict):
                tables.workbook(name, **content)
            else:
                tables.write(name, content)
            os.utime(folder / name, (at, at))

    async def check(files, script, changed, goal="Do it."):
        started_at = time.time() - 60
        put(files, started_at - 10)
        state = await run_goal(folder, ScriptedModel(*script), goal, numbers="flag")
        before = await verify(state, home, started_at=started_at)
        assert {each.status for each in before.numbers} == {"holds"}
        put(changed, started_at + 10)
        report = await verify(state, home, started_at=started_at)
        return [(each.status, each.now) for each in report.numbers if each.where == "answer"]

    return check


async def test_a_short_operand_beside_a_price_is_followed(after):
    script = [read("a.csv"), calculate("17*84.35"), "They cost 1,433.95."]
    files = [{"a.csv": f"item,n,price\nLamp,{cells}\n"} for cells in ("17,84.35", "21,90.15")]
    assert await after(files[0], script, files[1]) == [("stale", "1,893.15")]


async def test_a_short_operand_from_another_file_counts_only_if_it_changed(after):
    files = {"a.txt": "Price: 84.35\n", "b.txt": "Lamps: 17\nRoom: 44\n"}
    script = [read("a.txt"), read("b.txt"), calculate("17*84.35"), "They cost 1,433.95."]
    assert await after(files, script, {"b.txt": "Lamps: 19\nRoom: 44\n"}) == [LOST]
    assert await after(files, script, {"b.txt": "Lamps: 17\nRoom: 45\n"}) == [HOLDS]


@pytest.mark.parametrize("saved", ["gain.csv", "gain.xlsx"])
async def test_a_saved_table_is_made_anew(after, saved):
    script = [
        call("save_table", sql="SELECT takings - costs AS gain FROM 'a.csv'", file_path=saved),
        query(f"SELECT sum(gain) FROM '{saved}'"),
        "The gain is 5,209.60.",
    ]
    changed = {"a.csv": SHOPS.replace("8120", "9120")}
    assert await after({"a.csv": SHOPS}, script, changed) == [("stale", "6,209.60")]


async def test_a_cancellation_stops_a_table_that_is_being_saved_again(after, monkeypatch):
    loop, stopped = asyncio.get_running_loop(), []

    def save_slowly(sql, path, scratch, stop):
        loop.call_soon_threadsafe(checking.cancel)
        stopped.append(stop.wait(5))

    monkeypatch.setattr("tallystick.receipts.replay.calls.save_again", save_slowly)
    script = [
        call("save_table", sql="SELECT takings FROM 'a.csv'", file_path="b.csv"),
        query("SELECT sum(takings) FROM 'b.csv'"),
        "They took 14,420.55.",
    ]
    changed = {"a.csv": SHOPS.replace("8120", "9120")}
    checking = asyncio.ensure_future(after({"a.csv": SHOPS}, script, changed))
    with pytest.raises(asyncio.CancelledError):
        await checking
    assert stopped == [True]


async def test_a_threshold_that_was_copied_into_a_filter_must_still_stand(after):
    files = {"a.csv": SHOPS, "b.txt": "Bonus from 6,250\n"}
    sql = "SELECT sum(takings) FROM 'a.csv' WHERE takings > 6250"
    script = [read("b.txt"), query(sql), "They took 14,420.55."]
    assert await after(files, script, {"b.txt": "Bonus from 7,250\n"}) == [LOST]


async def test_a_label_that_was_copied_from_a_result_must_still_stand(after):
    script = [
        query("SELECT shop FROM 'a.csv' ORDER BY takings DESC LIMIT 1"),
        query("SELECT costs FROM 'a.csv' WHERE shop = 'Quay'"),
        "The best shop spent 5,010.20.",
    ]
    assert await after({"a.csv": SHOPS}, script, {"a.csv": SHOPS.replace("63", "93")}) == [LOST]
    assert await after({"a.csv": SHOPS}, script, {"a.csv": SHOPS.replace("63", "73")}) == [HOLDS]


@needs_sandbox
async def test_a_scripts_argument_must_still_stand(after):
    files = {"b.txt": "Loan: 4,310.50\n", "x.py": "import sys\nprint(float(sys.argv[1]) * 3)"}
    run = call("run_python_file", file_path="x.py", args=["4310.50"])
    script = [read("b.txt"), run, "That makes 12,931.50."]
    assert await after(files, script, {"b.txt": "Loan: 5,310.50\n"}) == [LOST]


@pytest.mark.parametrize(
    ("changed", "status"),
    [
        ({"a.txt": "paid 410.25\npaid 7.10\n"}, "unchecked"),
        ({"c.txt": "paid 7.10\n"}, "unchecked"),
        ({"a.txt": "paid 410.25\nopen 7.10\n"}, "holds"),
        ({"c.md": "Notes\n"}, "holds"),
    ],
)
async def test_a_sum_of_search_hits_may_have_more_terms(after, changed, status):
    files = {"a.txt": "paid 410.25\n", "b.txt": "paid 93.40\n"}
    script = [call("search_files", pattern="paid"), calculate("410.25+93.40"), "In all 503.65."]
    assert await after(files, script, changed) == [(status, None)]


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


async def test_a_range_that_its_table_has_outgrown(after):
    script = [query("SELECT sum(takings) FROM 'a.csv#A1:C3'"), "They took 14,420.55."]
    assert await after({"a.csv": SHOPS}, script, {"a.csv": f"{SHOPS}Park,9.50,1.25\n"}) == [LOST]


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("item,cost\na,410.25\nb,93.40\n", "item,cost\na,€410.25\nb,€93.40\n"),
        ("item,cost\na,$410.25\nb,$93.40\n", "item,cost\na,€510.25\nb,€93.40\n"),
        ("item,cost\na,$410.25\nb,$93.40\n", "item,cost\na,$410.25\nb,€93.40\n"),
        (
            "Costs in USD\n\nitem,cost\na,410.25\nb,93.40\n",
            "Costs in thousands of USD\n\nitem,cost\na,410.25\nb,93.40\n",
        ),
    ],
)
async def test_a_sum_in_another_currency_or_scale_has_no_present_value(after, then, now):
    script = [query("SELECT sum(cost) FROM 'a.csv'"), "That is $503.65."]
    assert await after({"a.csv": then}, script, {"a.csv": now}) == [LOST]


async def test_a_search_hit_whose_columns_changed_places_has_no_present_value(after):
    script = [call("search_files", pattern="Quay"), "Quay took 8,120.45."]
    changed = {"a.csv": "shop,costs,takings\nQuay,5010.20,8120.45\n"}
    assert await after({"a.csv": SHOPS}, script, changed) == [LOST]


async def test_a_saved_table_takes_in_a_new_file_of_its_glob(after):
    script = [
        call("save_table", sql="SELECT takings FROM 'in/*.csv'", file_path="all.csv"),
        query("SELECT sum(takings) FROM 'all.csv'"),
        "They took 14,420.55.",
    ]
    added = {"in/b.csv": "shop,takings,costs\nPark,9.50,1.25\n"}
    assert await after({"in/a.csv": SHOPS}, script, added) == [("stale", "14,430.05")]


async def test_a_short_operand_that_is_no_count_gives_no_present_value(after):
    script = [read("a.csv"), calculate("84.35*14"), "The stay costs 1,180.90."]
    files = [{"a.csv": f"hotel,nightly,floor\nQuay,84.35,{floor}\n"} for floor in (14, 2)]
    assert await after(files[0], script, files[1]) == [LOST]


async def test_a_constant_that_may_have_been_copied_is_neither_stale_nor_said_to_hold(after):
    files = {"a.txt": "Rent: 845.50\n", "b.txt": "Lamps: 12\n"}
    script = [read("a.txt"), read("b.txt"), calculate("845.50*12"), "A year is 10,146.00."]
    assert await after(files, script, {"b.txt": "Lamps: 11\n"}) == [("unchecked", None)]


@pytest.mark.parametrize("label", ["401(k)", "Shirt (M)", "Euro Parts", "paid in EUR"])
async def test_a_new_rows_label_changes_no_other_rows_currency_or_scale(after, label):
    files = {"a.csv": "payee,amount\nRent,845.50\nGrocer,61.25\n"}
    changed = {"a.csv": f"{files['a.csv']}{label},19.10\n"}
    assert await after(files, [read("a.csv"), "The rent is $845.50."], changed) == [HOLDS]


async def test_the_end_of_a_range_of_dates_may_have_been_asked_for(after):
    files = {"a.csv": "day,paid\n2025-01-01,410.25\n2025-01-31,93.40\n"}
    script = [
        query("SELECT max(day) FROM 'a.csv'"),
        query("SELECT sum(paid) FROM 'a.csv' WHERE day <= '2025-01-31'"),
        "January came to 503.65.",
    ]
    changed = {"a.csv": files["a.csv"] + "2025-02-02,5.10\n"}
    assert await after(files, script, changed) == [("unchecked", None)]


@pytest.mark.parametrize("title", ["Statement in {} as of 2025-03-31", "In {}, with 7.5% tax"])
async def test_a_title_with_figures_in_it_can_change_the_currency(after, title):
    then, now = ({"a.txt": f"{title.format(each)}\nRent: 845.50\n"} for each in ("USD", "EUR"))
    assert await after(then, [read("a.txt"), "The rent is $845.50."], now) == [LOST]


UNCHECKED = ("unchecked", None)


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


async def test_a_row_that_is_named_by_its_place_may_be_another_row(after):
    script = [query("SELECT takings FROM 'a.csv' WHERE _row = 2"), "It took 8,120.45."]
    for shop, expected in (("Pier,8120.45", UNCHECKED), ("Pier,777.70", LOST)):
        changed = {"a.csv": SHOPS.replace("Quay,8120.45", shop)}
        assert await after({"a.csv": SHOPS}, script, changed) == [expected]


@needs_sandbox
async def test_a_scripts_output_is_stale_if_its_file_is_in_another_currency(after):
    code = "print(sum(float(row.split(',')[1]) for row in open('a.csv').readlines()[1:]))"
    files = {"a.csv": "shop,amount_eur,note\nQuay,120.25,x\nMill,300.5,y\n", "x.py": code}
    script = [call("run_python_file", file_path="x.py"), "They took €420.75."]
    assert await after(files, script, {"a.csv": files["a.csv"].replace("eur", "usd")}) == [LOST]
    assert await after(files, script, {"a.csv": files["a.csv"].replace("x", "z")}) == [HOLDS]
    renamed = {"a.csv": files["a.csv"].replace("amount", "refund")}
    assert await after(files, script, renamed) == [UNCHECKED]
    with_tax = [script[0], calculate("420.75*1.21"), "With tax they took €509.11."]
    assert await after(files, with_tax, {"a.csv": files["a.csv"].replace("eur", "usd")}) == [LOST]


async def test_a_rows_number_is_not_its_name(after):
    script = [query("SELECT _row, shop, takings FROM 'a.csv'"), "Mill took 6,300.10."]
    changed = {"a.csv": SHOPS.replace("Quay", "Pier,1.50,2.50\nQuay")}
    assert await after({"a.csv": SHOPS}, script, changed) == [HOLDS]


THREE_SHOPS = f"{SHOPS}Park,950.25,125.75\n"


@pytest.mark.parametrize("rows", ["_row < 4", "_row IN (2, 3)", "_row NOT IN (4, 5)"])
@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        (f"{THREE_SHOPS}Pier,1.50,2.50\n", HOLDS),
        (THREE_SHOPS.replace("8120", "9120"), ("stale", "15,420.55")),
        (THREE_SHOPS.replace("Park", "Mill").replace("Mill", "Park", 1), UNCHECKED),
        (THREE_SHOPS.replace("Quay", "Pier,1.50,2.50\nQuay"), LOST),
    ],
)
async def test_rows_picked_by_place_must_be_the_ones_named(after, rows, changed, expected):
    sql = f"SELECT sum(takings) FROM 'a.csv' WHERE {rows}"
    script = [query(sql), "Quay and Mill took 14,420.55."]
    assert await after({"a.csv": THREE_SHOPS}, script, {"a.csv": changed}) == [expected]


async def test_a_name_elsewhere_in_the_sentence_does_not_vouch_for_a_picked_row(after):
    one = [query("SELECT takings FROM 'a.csv' WHERE _row = 2"), "Quay took 8,120.45, beating Mill."]
    gone = SHOPS.replace("Mill", "Pier").replace("Quay", "Mill")
    assert await after({"a.csv": SHOPS}, one, {"a.csv": gone}) == [UNCHECKED]
    sql = "SELECT max(takings) FILTER (_row = 2), max(takings) FILTER (_row = 3) FROM 'a.csv'"
    both = [query(sql), "Quay took 8,120.45 and Mill 6,300.10."]
    swapped = gone.replace("Pier", "Quay")
    assert await after({"a.csv": SHOPS}, both, {"a.csv": swapped}) == [UNCHECKED] * 2


async def test_a_column_picked_by_place_may_be_in_another_currency(after):
    files = {"a.csv": SHOPS.replace("takings", "takings_eur")}
    script = [query("SELECT sum(#2) FROM 'a.csv'"), "They took €14,420.55."]
    for old, new, expected in (("eur", "usd", UNCHECKED), ("5010", "5020", HOLDS)):
        assert await after(files, script, {"a.csv": files["a.csv"].replace(old, new)}) == [expected]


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
        ("Quay's takings?", "shops-june.csv", HOLDS),
    ],
)
async def test_the_latest_figure_may_be_in_a_newer_file(after, goal, added, expected):
    script = [read("shops-may.csv"), "Quay took 8,120.45."]
    assert await after({"shops-may.csv": SHOPS}, script, {added: SHOPS}, goal) == [expected]


def run_script(code):
    write = call("write_file", file_path="x.py", content=code)
    return write, call("run_python_file", file_path="x.py")


@needs_sandbox
@pytest.mark.parametrize(("takings", "expected"), [("9300", UNCHECKED), ("7300", HOLDS)])
async def test_the_rivals_of_a_figure_may_be_printed_on_its_line(after, takings, expected):
    code = "import csv\nprint({r['shop']: float(r['takings']) for r in csv.DictReader(open('a')) })"
    script = [*run_script(code), "Quay took the most, 8,120.45."]
    assert await after({"a": SHOPS}, script, {"a": SHOPS.replace("6300", takings)}) == [expected]


@needs_sandbox
@pytest.mark.parametrize(
    ("heading", "answer", "expected"),
    [
        ("Sales 2026", "In 2025 they took 14,420.55.", UNCHECKED),
        ("Sales 2026", "They took 14,420.55.", HOLDS),
        ("sales_(2025)", "In 2025 they took 14,420.55.", HOLDS),
    ],
)
async def test_a_scripts_file_must_keep_the_year_that_is_named(after, heading, answer, expected):
    code = "print(sum(float(row.split(',')[1]) for row in open('a.csv').readlines()[1:]))"
    then, now = ({"a.csv": SHOPS.replace("takings", each)} for each in ("Sales 2025", heading))
    assert await after(then, [*run_script(code), answer], now) == [expected]


@needs_sandbox
async def test_a_json_field_can_change_a_scripts_currency(after):
    then, now = (
        {"a.json": f'{{"in": "{each}",\n"v":\n[\n120.25,\n300.5\n]}}'} for each in ("EUR", "USD")
    )
    script = run_script("import json\nprint(sum(json.load(open('a.json'))['v']))")
    assert await after(then, [*script, "They took €420.75."], now) == [LOST]


@needs_sandbox
@pytest.mark.parametrize(
    ("change", "status"), [("unit = 'USD'", "stale"), ("shop = 'Pier'", "holds")]
)
async def test_a_databases_column_can_change_a_scripts_currency(folder, home, change, status):
    code = "import sqlite3\nprint(*sqlite3.connect('a.db').execute('SELECT sum(paid) FROM t'))"
    with closing(sqlite3.connect(folder / "a.db", isolation_level=None)) as database:
        database.execute("CREATE TABLE t AS SELECT 'Quay' shop, 420.75 paid, 'EUR' unit")
        model = ScriptedModel(*run_script(code), "They took €420.75.")
        state = await run_goal(folder, model, "Do it.", numbers="flag")
        database.execute(f"UPDATE t SET {change}")
    assert [each.status for each in (await verify(state, home)).numbers] == [status]


async def test_a_figure_picked_by_place_is_not_stale_because_its_neighbour_is(after):
    script = [query("SELECT takings, costs FROM 'a.csv' WHERE _row = 2"), "It spent 5,010.20."]
    assert await after({"a.csv": SHOPS}, script, {"a.csv": SHOPS.replace("81", "91")}) == [
        UNCHECKED
    ]


def test_a_figure_that_rested_on_the_runs_own_edit_is_stale_after_an_undo(folder):
    (folder / "shops.csv").write_text(SHOPS)
    edit = call("edit_file", file_path="shops.csv", old="8120.45", new="8220.45")
    model = ScriptedModel(edit, query("SELECT sum(takings) FROM 'shops.csv'"), "14,520.55")
    with Agent(workspace=folder, model=model) as agent:
        agent.undo_sync(agent.run_sync("Correct Quay, and add up."))
        number = agent.verify_sync().numbers[0]
    assert (number.status, number.now) == ("stale", "14,420.55")


@pytest.mark.parametrize("is_undone", [False, True])
def test_a_figure_in_a_report_that_is_gone_is_not_said_to_hold(folder, is_undone):
    (folder / "shops.csv").write_text(SHOPS)
    write = call("write_file", file_path="out/r.md", content="Quay took 8,120.45.")
    with Agent(workspace=folder, model=ScriptedModel(read("shops.csv"), write, "Done.")) as agent:
        agent.run_sync("Report.")
        agent.undo_sync() if is_undone else (folder / "out/r.md").rename(folder / "sent.md")
        assert [each.status for each in agent.verify_sync().numbers] == ["unchecked"]
        (folder / "shops.csv").write_text(SHOPS.replace("8120", "9120"))
        assert [each.now for each in agent.verify_sync().numbers] == ["9,120.45"]


UNCHECKED = ("unchecked", None)
STOCK = "item,price,stock\nBolt,4.35,1250\nNut,2.15,3400\nWasher,0.85,780\n"
SORTED_STOCK = "item,price,stock\nWasher,0.85,780\nNut,2.15,3400\nBolt,4.35,1250\n"
MORE_WASHERS = STOCK.replace("780", "78000")


@pytest.mark.parametrize(
    ("expression", "answer", "now", "expected"),
    [
        ("2.15 * 3400", "Nuts are worth 7,310.", MORE_WASHERS, HOLDS),
        ("2.15 * 3400", "Nuts are worth 7,310.", STOCK + "Nut,2.25,95\n", UNCHECKED),
        ("2.15 * 3400", "Nuts have the largest value, 7,310.", MORE_WASHERS, UNCHECKED),
        ("4.35 - 0.85", "Prices span 3.50.", STOCK.replace("2.15", "9.15"), UNCHECKED),
        ("3400 / 4", "Nuts come to 850 for each item.", STOCK + "Pin,0.15,95\n", UNCHECKED),
        ("1250 + 3400 + 780", "There are 5,430.", SORTED_STOCK, HOLDS),
        ("1250 + 3400", "The dear ones number 4,650.", STOCK.replace("0.85", "9.85"), LOST),
    ],
)
async def test_a_sum_needs_its_file_and_another_result_the_rows_it_names(
    after, expression, answer, now, expected
):
    script = [read("s.csv"), calculate(expression), answer]
    assert await after({"s.csv": STOCK}, script, {"s.csv": now}) == [expected]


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


LEASE = "The deposit is $4,900.\nThe rent is $2,450 a month, due on the first.\n"


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (LEASE.replace(".\nThe", ". The"), HOLDS),
        (LEASE.replace(" a month", "\na month"), HOLDS),
        (LEASE.replace(".\nThe", ". The").replace("2,450", "2,600"), ("stale", "$2,600")),
        (LEASE.replace("first", "second"), UNCHECKED),
        (LEASE.replace("rent is", "rent is no longer"), UNCHECKED),
        (LEASE.replace("month", "week"), LOST),
        (LEASE.replace("$2,450", "$2,600 (it was $2,450)"), LOST),
        (LEASE + "The rent is $2,600 a month, due on the first.\n", UNCHECKED),
    ],
)
async def test_a_figure_in_running_text_is_found_by_its_sentence(after, now, expected):
    script = [read("l.md"), "Rent is $2,450 a month."]
    assert await after({"l.md": LEASE}, script, {"l.md": now}) == [expected]


async def test_json_that_was_only_laid_out_anew_is_the_same(after):
    then, now = '{\n "Pro": {\n  "price": 49.99\n }\n}\n', '{"Pro":{"price":49.99}}'
    script = [read("p.json"), "Pro costs 49.99."]
    assert await after({"p.json": then}, script, {"p.json": now}) == [HOLDS]


async def test_another_firms_bill_with_the_same_line_does_not_hold(after):
    then, now = (f"{firm}\nTravel 312.45\n" for firm in ("Acme Supplies", "Zenith Works"))
    script = [read("b.txt"), "Travel was 312.45."]
    assert await after({"b.txt": then}, script, {"b.txt": now}) == [UNCHECKED]


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({"d/a.csv": "who,due\nBob,€17.25\nAnn,€41.50\n"}, HOLDS),
        ({"d/a.csv": "who,due\nAnn,€61.50\nBob,€17.25\n"}, ("stale", "€61.50")),
        ({"d/b.csv": "who,due\nCy,€90.75\n"}, ("stale", "€90.75")),
        ({"d/a.csv": "who,due\nAnn,$41.50\n", "d/c.csv": "who,due\nDi,$20.10\n"}, LOST),
    ],
)
async def test_a_table_is_described_again(after, changed, expected):
    script = [call("describe_table", file_path="d/*.csv"), "Dues go up to €41.50."]
    files = {"d/a.csv": "who,due\nAnn,€41.50\nBob,€17.25\n", "d/c.csv": "who,due\nDi,€20.10\n"}
    assert await after(files, script, changed) == [expected]


async def test_json_is_compared_to_its_last_digit(after):
    then, now = ({"p.json": f'{{"rate": 1.0000000000000001{end}}}'} for end in (25, 35))
    script = [read("p.json"), "It is 1.000000000000000125."]
    assert await after(then, script, now) == [("stale", "1.000000000000000135")]


@pytest.mark.parametrize(
    "now",
    [
        "# Terms\n\nPets are allowed. The rent is $2,450. From June it is $2,600.\n",
        "# Terms\n\nPets are allowed. This held until May. The rent is $2,450.\n",
        "# Terms\n\nTo be agreed.\n\n# Old terms\n\nPets are allowed.\nThe rent is $2,450.\n",
    ],
)
async def test_a_sentence_among_other_words_is_not_said_to_hold(after, now):
    then = {"l.md": "# Terms\n\nPets are allowed. The rent is $2,450.\n"}
    assert await after(then, [read("l.md"), "It is $2,450."], {"l.md": now}) == [UNCHECKED]


async def test_a_like_sentence_about_something_else_gives_no_present_value(after):
    mill = "Mill shop. Takings were 6,300.10.\n"
    then, now = (
        {"a.md": f"Quay shop. {each}.\n{mill}"} for each in ("Takings were 8,120.45", "Shut")
    )
    script = [call("search_files", pattern="Quay"), "Quay took 8,120.45."]
    assert await after(then, script, now) == [LOST]


async def test_many_reworded_sentences_with_one_figure_are_not_each_compared_with_all(after):
    names = [f"Shop{one}{other}" for one in "bcdfgh" for other in "bcdfgh"]
    then, now = (
        {"a.md": "".join(f"{name} {verb} 45.55.\n" for name in names)}
        for verb in ("paid", "has paid")
    )
    assert await after(then, [read("a.md"), "Shopbb paid 45.55."], now) == [LOST]


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ("Budget: 4,310.50\n", HOLDS),
        ("Ask Erik, Fay and Gus.\nBudget: 5,310.50\n", ("stale", "5,310.50")),
    ],
)
async def test_names_that_are_gone_cost_a_figure_neither_its_verdict_nor_its_value(
    after, now, expected
):
    then = {"n.md": "Ask Ann, Bob and Carla.\nBudget: 4,310.50\n"}
    assert await after(then, [read("n.md"), "It is 4,310.50."], {"n.md": now}) == [expected]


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


BUDGET = "item,amount\nBudget,5000.00\nVenue,1820.40\nFood,0\n"
LAMPS = "item,price,n,discount\nLamp,84.35,170,0\n"
MONTHS = "month,sales\n2026-01,1200.50\n2026-02,1410.75\n"
FEE, SALES = "Fee: 45.50\n- Ann\n- Bob\n", "Jan: 1200.50\nFeb: 1350.25\nMar: 1410.75\n"


@pytest.mark.parametrize(
    ("name", "then", "now", "expression", "answer"),
    [
        (
            "a.csv",
            BUDGET,
            BUDGET.replace(",0", ",90"),
            "5000.00-1820.40",
            "Budget less venue leaves 3,179.60.",
        ),
        ("a.csv", LAMPS, LAMPS.replace(",0", ",0.2"), "84.35*170", "Lamps cost 14,339.50."),
        ("a.csv", MONTHS, MONTHS + "2026-03,9.50\n", "1410.75/1200.50", "2026 grew 1.175 times."),
        ("a.md", FEE, FEE + "- Cy\n", "45.50*2", "Fees come to 91.00."),
        ("a.md", LEASE, LEASE + "From March it is $2,600.\n", "2450*12", "Rent is $29,400 a year."),
        ("a.txt", SALES, SALES.replace("1350", "9350"), "1410.75*12", "The run rate is 16,929."),
    ],
)
async def test_a_change_that_may_bear_on_a_calculation_leaves_it_unchecked(
    after, name, then, now, expression, answer
):
    script = [read(name), calculate(expression), answer]
    assert await after({name: then}, script, {name: now}) == [UNCHECKED]


async def test_a_calculation_from_prose_holds_if_only_another_figure_changed(after):
    script = [read("l.md"), calculate("2450*12"), "Rent is $29,400 a year."]
    assert await after({"l.md": LEASE}, script, {"l.md": LEASE.replace("4,9", "5,1")}) == [HOLDS]


async def test_a_sum_of_the_first_rows_does_not_survive_sorting(after):
    script = [read("s.csv"), calculate("1250 + 3400"), "The first rows have 4,650."]
    assert await after({"s.csv": STOCK}, script, {"s.csv": SORTED_STOCK}) == [LOST]


async def test_a_described_glob_of_one_file_takes_in_a_second(after):
    script = [call("describe_table", file_path="d/*.csv"), "Dues go up to 41.50."]
    files, added = (
        {"d/a.csv": "who,due\nAnn,41.50\nBob,17.25\n"},
        {"d/b.csv": "who,due\nDi,90.75\n"},
    )
    assert await after(files, script, added) == [("stale", "90.75")]


FEE = "The late fee is $95.50."


@pytest.mark.parametrize(
    ("name", "then", "now", "answer"),
    [
        ("a.md", "Late fee: $95.50", "~~Late fee: $95.50~~", FEE),
        ("a.ini", "fee = 95.50", "# fee = 95.50", FEE),
        ("a.js", "const fee = 95.50", "// const fee = 95.50", FEE),
        ("a.txt", "Keep it < 45.5 C", "Keep it > 45.5 C", "Keep it under 45.5 C."),
        ("a.txt", "Discount: 12.5%", "Discount: 12.5", "The discount is 12.5%."),
        ("a.txt", "Net: 1,250.40", "Net: (1,250.40)", "The net is 1,250.40."),
        ("a.txt", "Made $412.30 in 2023.", "Made $412.30 in 2024.", "In 2023 it made $412.30."),
        ("a.txt", "Room 114 costs $92.50", "Room 207 costs $92.50", "Room 114 costs $92.50."),
        (
            "a.csv",
            "id,customer,amount\n10412,Acme,412.30",
            "id,customer,amount\n10999,Acme,412.30",
            "Invoice 10412 is for 412.30.",
        ),
        ("a.yaml", "ttl: 300\nunit: seconds", "ttl: 300\nunit: minutes", "It lasts 300 seconds."),
        ("a.md", "- Fee $95.50\n- Gas $7.10", "- Fee $95.50\n  - waived\n- Gas $7.10", FEE),
        ("a.md", "The fee is $95.50.", "<!--\nThe fee is $95.50.\n-->", FEE),
        (
            "a.csv",
            "item,amount\nFee,95.50\nGas,7.10\nOil,8.20",
            "item,amount,note\nFee,95.50,VOID\nGas,7.10,\nOil,8.20,",
            FEE,
        ),
        ("a.ini", "[prod]\nfee = 95.50", "[test]\nfee = 95.50", FEE),
        ("a.md", "# Now\nFee: 95.50\n# Archive", "# Now\n# Archive\nFee: 95.50", FEE),
    ],
)
async def test_the_same_digits_in_other_surroundings_are_unchecked(after, name, then, now, answer):
    assert await after({name: then}, [read(name), answer], {name: now}) == [("unchecked", None)]


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("Late fee: $95.50", "**Late fee:** $95.50"),
        ("# Fees\nLate fee: $95.50", "# 2. Fees\nLate fee: $95.50\nParking: $12.25"),
        ("* Late fee: $95.50", "- Late fee: $95.50"),
        ("After 14 days the late fee is $95.50", "After 21 days the late fee is $95.50"),
        ("# Fees, March\nLate fee: $95.50", "## Fees, April\nPay by card.\n\nLate fee: $95.50"),
    ],
)
async def test_layout_and_figures_that_the_answer_leaves_out_change_nothing(after, then, now):
    assert await after({"a.md": then}, [read("a.md"), FEE], {"a.md": now}) == [HOLDS]


async def test_a_row_that_moved_to_another_sheet_is_unchecked(after):
    head, acme, bolt = ["customer", "amount"], ["Acme", 412.3], ["Bolt", 77.1]
    then = {"Open": [head, acme, bolt], "Paid": [head, ["Cole", 18.2]]}
    now = {"Open": [head, bolt], "Paid": [head, ["Cole", 18.2], acme]}
    script = [read("a.xlsx"), "Acme owes 412.30."]
    assert await after({"a.xlsx": then}, script, {"a.xlsx": now}) == [("unchecked", None)]


async def test_a_minus_before_the_currency_is_a_new_value(after):
    files = [{"a.txt": f"Net: {sign}$1,250.40\n"} for sign in ("", "-")]
    script = [read("a.txt"), "The net is $1,250.40."]
    assert await after(files[0], script, files[1]) == [("stale", "-$1,250.40")]


async def test_a_query_that_gives_a_new_warning_is_unchecked(after):
    then = "status,net\nopen,1840.50\npaid,920.25\n"
    script = [query("SELECT sum(net) FROM 'a.csv' WHERE status = 'open'"), "Open: 1,840.50."]
    assert await after({"a.csv": then}, script, {"a.csv": then + "paid,7.10\n"}) == [HOLDS]
    now = {"a.csv": then + "Open,7.10\n"}
    assert await after({"a.csv": then}, script, now) == [("unchecked", None)]


async def test_a_querys_table_may_have_another_title_or_currency(after):
    def book(title, currency):
        rows = [["dept", "amount", "currency"], ["Sales", 4820.5, currency], ["IT", 71.5, "EUR"]]
        return {"a.xlsx": {"Plan": [[title], [], *rows]}}

    sql = "SELECT amount FROM 'a.xlsx' WHERE dept = 'Sales'"
    then, script = book("Budget 2026", "EUR"), [query(sql), "In 2026 Sales gets 4,820.50 EUR."]
    for now in (book("Budget 2027", "EUR"), book("Budget 2026", "USD")):
        assert await after(then, script, now) == [("unchecked", None)]


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [("The latest coverage is 83.7%.", "unchecked"), ("On 2026-03-02 it was 83.7%.", "holds")],
)
async def test_a_search_may_have_a_later_hit_by_now(after, answer, outcome):
    then = "2026-03-01 coverage=81.4\n2026-03-02 coverage=83.7\n"
    script = [call("search_files", pattern="coverage"), answer]
    now = {"ci.log": then + "2026-03-03 coverage=79.2\n"}
    assert await after({"ci.log": then}, script, now) == [(outcome, None)]


async def test_a_setting_that_a_search_found_may_be_set_again(after):
    then = "import os\nUPLOAD_MB = 250\n"
    script = [call("search_files", pattern="UPLOAD"), "The upload limit is 250 MB."]
    now = {"s.py": then + "UPLOAD_MB = 500\n"}
    assert await after({"s.py": then}, script, now) == [("unchecked", None)]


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


async def test_a_sum_along_one_row_needs_only_that_row(after):
    script = [read("a.csv"), calculate("8120.45+5010.20"), "Quay turned over 13,130.65."]
    then = {"a.csv": SHOPS}
    assert await after(then, script, {"a.csv": SHOPS.replace("6300", "6400")}) == [HOLDS]
    wider = SHOPS.replace("costs", "costs,rent").replace(".20", ".20,90").replace(".75", ".75,80")
    assert await after(then, script, {"a.csv": wider}) != [HOLDS]
