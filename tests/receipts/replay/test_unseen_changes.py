"""A query or a script gives the same figure, though its file has something new."""

import pytest

from tallystick.core.facts import Queried
from tallystick.receipts.replay.verify import verify
from tallystick.tables.unseen import Unseen
from tallystick.testing import ScriptedModel
from tests.driving import run_goal
from tests.receipts.replay.cases import HOLDS, UNCHECKED, needs_sandbox
from tests.receipts.scripted import query, read, run_script

pytestmark = needs_sandbox

BILLS = "who,day,status,net\nAcme,2026-03-02,open,1840.50\nBolt,2026-03-09,paid,920.25\n"
BILLS += "Bolt,2026-03-11,open,77.10\n"
TOTAL = """import csv
total = 0
for row in csv.DictReader(open("a.csv")):
    if {} and row["net"].replace(".", "").isdigit():
        total += float(row["net"])
print(round(total, 2))
"""


def by_query(column, value):
    return [query(f"SELECT sum(net) FROM 'a.csv' WHERE {column} = '{value}'")]


def by_script(column, value):
    return run_script(TOTAL.format(f'row["{column}"] == "{value}"'))


@pytest.mark.parametrize("calls", [by_query, by_script])
@pytest.mark.parametrize(
    ("picks", "answer", "now", "expected"),
    [
        (("status", "open"), "1,917.60 is owed.", BILLS + "Cole,2026-03-12,late,7.10\n", UNCHECKED),
        (("status", "open"), "1,917.60 is owed.", BILLS.replace("paid", "bounced"), UNCHECKED),
        (("status", "open"), "1,917.60 is owed.", BILLS.replace("920.25", "930.25"), HOLDS),
        (("status", "open"), "Open: 1,917.60.", BILLS + "Cole,2026-03-12,paid,7.10\n", HOLDS),
        (("status", "open"), "Open: 1,917.60.", BILLS + "Cole,2026-03-12,,7.10\n", UNCHECKED),
        (("who", "Bolt"), "Bolt: 997.35.", BILLS + "Cole,2026-03-12,paid,7.10\n", HOLDS),
        (("who", "Bolt"), "Bolt: 997.35.", BILLS + "Bolt Ltd,2026-03-12,paid,7.10\n", UNCHECKED),
    ],
)
async def test_a_filter_may_miss_a_new_value(after, calls, picks, answer, now, expected):
    assert await after({"a.csv": BILLS}, [*calls(*picks), answer], {"a.csv": now}) == [expected]


async def test_a_filter_among_very_many_values_cannot_tell_a_new_one(after):
    rows = "who,net\n" + "".join(f"Shop {n:03},{n}.25\n" for n in range(300))
    steps = [query("SELECT sum(net) FROM 'a.csv' WHERE who IN ('Shop 100', 'Shop 200')")]
    files, now = {"a.csv": rows}, {"a.csv": rows + "Zed,1.50\n"}
    assert await after(files, [*steps, "Groceries came to 300.50."], now) == [UNCHECKED]


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("Acme,2026-03-20,open,$7.10", UNCHECKED),
        ("Acme,20 March 2026,open,7.10", UNCHECKED),
        ("Acme,2026-04-20,open,7.10", HOLDS),
    ],
)
async def test_a_script_may_pass_over_a_row_that_the_words_take_in(after, added, expected):
    steps = [*run_script(TOTAL.format('"-03-" in row["day"]')), "March came to 2,837.85."]
    assert await after({"a.csv": BILLS}, steps, {"a.csv": f"{BILLS}{added}\n"}) == [expected]


async def test_a_scripts_highest_figure_outlasts_a_lower_row(after):
    code = 'print(max(float(line.split(",")[3]) for line in list(open("a.csv"))[1:]))'
    steps, now = (
        [*run_script(code), "The highest bill is 1,840.50."],
        BILLS + "Cole,2026-03-12,paid,7\n",
    )
    assert await after({"a.csv": BILLS}, steps, {"a.csv": now}) == [HOLDS]


async def test_a_script_that_prints_the_same_for_a_long_changed_file_is_unchecked(after):
    rows = BILLS + "Bolt,2026-03-09,paid,920.25\n" * 8000
    steps = [*by_script("status", "open"), "1,917.60 is owed."]
    now = {"a.csv": rows + "Cole,2026-03-12,late,7.10\n"}
    assert await after({"a.csv": rows}, steps, now) == [UNCHECKED]


@pytest.mark.parametrize("calls", [by_query, by_script])
@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (BILLS.replace("\n", ",\n").replace("net,", "net,note"), UNCHECKED),
        (BILLS.replace("Acme,2026-03-02", "Acme (sold),2026-03-02"), UNCHECKED),
        (BILLS.replace("Bolt,2026-03-09", "Bolt (sold),2026-03-09"), HOLDS),
        (BILLS.replace("77.10", "77.1"), HOLDS),
        ("\n".join([BILLS.split()[0], *reversed(BILLS.split()[1:])]), HOLDS),
    ],
)
async def test_cells_that_it_never_looks_at_may_bear_on_its_rows(after, calls, now, expected):
    steps = [*calls("status", "open"), "Open: 1,917.60."]
    assert await after({"a.csv": BILLS}, steps, {"a.csv": now}) == [expected]


@pytest.mark.parametrize(
    "calls",
    [
        [query("SELECT sum(net) FROM 'a.xlsx#Jan'")],
        run_script("import pandas\nprint(pandas.read_excel('a.xlsx', 'Jan').net.sum())"),
    ],
)
async def test_a_new_sheet_may_replace_or_add_to_the_one_that_was_used(after, calls):
    book = {"Jan": [["who", "net"], ["Acme", 1840.5], ["Bolt", 77.25]]}
    now = {"a.xlsx": book | {"Feb": [["who", "net"], ["Acme", 12.5]]}}
    assert await after({"a.xlsx": book}, [*calls, "So far: 1,917.75."], now) == [UNCHECKED]


async def test_a_run_stores_no_cell_that_its_query_did_not_show(folder):
    (folder / "a.csv").write_text(BILLS)
    state = await run_goal(folder, ScriptedModel(*by_query("who", "Acme"), "Done."), "Do it.")
    assert state.calls[0].facts(Queried)[0].unseen and "Bolt" not in repr(state.calls)


async def test_a_short_threshold_may_be_a_copy_of_a_setting(after):
    files = {"a.csv": BILLS, "a.toml": "small = 95\n"}
    steps = [read("a.toml"), query("SELECT sum(net) FROM 'a.csv' WHERE net > 95"), "2,760.75"]
    assert await after(files, steps, {"a.toml": "small = 45\n"}) == [UNCHECKED]


async def test_files_that_were_named_one_by_one_may_have_a_new_sibling(after):
    files = {"bath.csv": "net\n1840.50\n", "wells.csv": "net\n77.25\n"}
    steps = [query("SELECT sum(net) FROM (FROM 'bath.csv' UNION FROM 'wells.csv')"), "1,917.75"]
    assert await after(files, steps, {"staff.csv": "name\nAnn\n"}) == [HOLDS]
    assert await after(files, steps, {"frome.csv": "net\n12.50\n"}) == [UNCHECKED]


@pytest.mark.parametrize(
    ("answer", "expected"), [("1,917.60 is owed.", UNCHECKED), ("Open: 1,917.60.", HOLDS)]
)
async def test_a_group_that_was_not_named_may_have_a_new_one_beside_it(after, answer, expected):
    steps = [query("SELECT status, sum(net) FROM 'a.csv' GROUP BY 1"), answer]
    now = {"a.csv": BILLS + "Cole,2026-03-12,late,7.10\n"}
    assert await after({"a.csv": BILLS}, steps, now) == [expected]


async def test_a_query_stored_without_checksums_cannot_tell_what_is_new(folder, home, monkeypatch):
    (folder / "a.csv").write_text(BILLS)
    monkeypatch.setattr(Unseen, "checksums", lambda _: None)
    state = await run_goal(folder, ScriptedModel(*by_query("who", "Acme"), "1,840.50"), "Do it.")
    assert (await verify(state, home)).numbers[0].status == "holds"
    (folder / "a.csv").write_text(BILLS + "Cole,2026-03-12,paid,7.10\n")
    assert "is not known" in (await verify(state, home)).numbers[0].cause
