"""The same digits may be in another currency, scale or year by now."""

import sqlite3
from contextlib import closing

import pytest

from tallystick.receipts.replay.verify import verify
from tallystick.testing import ScriptedModel, call
from tests.driving import run_goal
from tests.receipts.replay.cases import HOLDS, LOST, SHOPS, UNCHECKED, needs_sandbox
from tests.receipts.scripted import calculate, query, read, run_script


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


@pytest.mark.parametrize("label", ["401(k)", "Shirt (M)", "Euro Parts", "paid in EUR"])
async def test_a_new_rows_label_changes_no_other_rows_currency_or_scale(after, label):
    files = {"a.csv": "payee,amount\nRent,845.50\nGrocer,61.25\n"}
    changed = {"a.csv": f"{files['a.csv']}{label},19.10\n"}
    assert await after(files, [read("a.csv"), "The rent is $845.50."], changed) == [HOLDS]


@pytest.mark.parametrize("title", ["Statement in {} as of 2025-03-31", "In {}, with 7.5% tax"])
async def test_a_title_with_figures_in_it_can_change_the_currency(after, title):
    then, now = ({"a.txt": f"{title.format(each)}\nRent: 845.50\n"} for each in ("USD", "EUR"))
    assert await after(then, [read("a.txt"), "The rent is $845.50."], now) == [LOST]


@needs_sandbox
async def test_a_scripts_output_is_stale_if_its_file_is_in_another_currency(after):
    code = "print(sum(float(row.split(',')[1]) for row in open('a.csv').readlines()[1:]))"
    files = {"a.csv": "shop,amount_eur,note\nQuay,120.25,x\nMill,300.5,y\n", "x.py": code}
    script = [call("run_python_file", file_path="x.py"), "They took €420.75."]
    assert await after(files, script, {"a.csv": files["a.csv"].replace("eur", "usd")}) == [LOST]
    assert await after(files, script, {"a.csv": files["a.csv"].replace("300.5", "300.50")}) == [
        HOLDS
    ]
    assert await after(files, script, {"a.csv": files["a.csv"].replace("x", "z")}) == [UNCHECKED]
    renamed = {"a.csv": files["a.csv"].replace("amount", "refund")}
    assert await after(files, script, renamed) == [UNCHECKED]
    with_tax = [script[0], calculate("420.75*1.21"), "With tax they took €509.11."]
    assert await after(files, with_tax, {"a.csv": files["a.csv"].replace("eur", "usd")}) == [LOST]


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
    ("change", "status"), [("unit = 'USD'", "stale"), ("shop = 'Pier'", "unchecked")]
)
async def test_a_databases_column_can_change_a_scripts_currency(folder, home, change, status):
    code = "import sqlite3\nprint(*sqlite3.connect('a.db').execute('SELECT sum(paid) FROM t'))"
    with closing(sqlite3.connect(folder / "a.db", isolation_level=None)) as database:
        database.execute("CREATE TABLE t AS SELECT 'Quay' shop, 420.75 paid, 'EUR' unit")
        model = ScriptedModel(*run_script(code), "They took €420.75.")
        state = await run_goal(folder, model, "Do it.", numbers="flag")
        database.execute(f"UPDATE t SET {change}")
    assert [each.status for each in (await verify(state, home)).numbers] == [status]


async def test_a_minus_before_the_currency_is_a_new_value(after):
    files = [{"a.txt": f"Net: {sign}$1,250.40\n"} for sign in ("", "-")]
    script = [read("a.txt"), "The net is $1,250.40."]
    assert await after(files[0], script, files[1]) == [("stale", "-$1,250.40")]


async def test_a_querys_table_may_have_another_title_or_currency(after):
    def book(title, currency):
        rows = [["dept", "amount", "currency"], ["Sales", 4820.5, currency], ["IT", 71.5, "EUR"]]
        return {"a.xlsx": {"Plan": [[title], [], *rows]}}

    sql = "SELECT amount FROM 'a.xlsx' WHERE dept = 'Sales'"
    then, script = book("Budget 2026", "EUR"), [query(sql), "In 2026 Sales gets 4,820.50 EUR."]
    for now in (book("Budget 2027", "EUR"), book("Budget 2026", "USD")):
        assert await after(then, script, now) == [("unchecked", None)]
