"""A figure with the same digits may stand among other words, or on another sheet."""

import pytest

from tallystick import Agent
from tallystick.testing import ScriptedModel, call
from tests.receipts.replay.cases import HOLDS, LEASE, LOST, SHOPS, UNCHECKED
from tests.receipts.scripted import query, read

FEE = "The late fee is $95.50."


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


async def test_a_described_glob_of_one_file_takes_in_a_second(after):
    script = [call("describe_table", file_path="d/*.csv"), "Dues go up to 41.50."]
    files, added = (
        {"d/a.csv": "who,due\nAnn,41.50\nBob,17.25\n"},
        {"d/b.csv": "who,due\nDi,90.75\n"},
    )
    assert await after(files, script, added) == [("stale", "90.75")]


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


async def test_a_query_that_gives_a_new_warning_is_unchecked(after):
    then = "status,net\nopen,1840.50\npaid,920.25\n"
    script = [query("SELECT sum(net) FROM 'a.csv' WHERE status = 'open'"), "Open: 1,840.50."]
    assert await after({"a.csv": then}, script, {"a.csv": then + "paid,7.10\n"}) == [HOLDS]
    now = {"a.csv": then + "Open,7.10\n"}
    assert await after({"a.csv": then}, script, now) == [("unchecked", None)]


OWED = "who,invoiced,paid\nAcme,1250.40,{}\nCedar,2140.70,\n"
ORDERS = '{{\n "who": "Acme",\n "total": 1250.4,\n "paid": {}\n}}'


@pytest.mark.parametrize(
    ("name", "text", "before", "now"),
    [
        ("a.csv", OWED, "", "600.00"),
        ("a.csv", OWED, "0.00", "1250.40"),
        ("a.json", ORDERS, "false", "true"),
    ],
)
async def test_a_figure_may_rest_on_the_rest_of_its_record(after, name, text, before, now):
    files, script = {name: text.format(before)}, [read(name), "Acme owes 1,250.40."]
    assert await after(files, script, {name: text.format(now)}) == [UNCHECKED]


async def test_a_figure_that_is_given_under_its_own_heading_rests_on_its_cell_alone(after):
    files, script = {"a.csv": OWED.format("")}, [read("a.csv"), "Acme was invoiced 1,250.40."]
    assert await after(files, script, {"a.csv": OWED.format("600.00")}) == [HOLDS]


async def test_a_new_row_leaves_a_gap_within_another_row_as_it_was(after):
    gap = call("calculator", expression="8120.45 - 5010.20")
    script = [read("shops.csv"), gap, "Quay made 3,110.25."]
    changed = {"shops.csv": f"{SHOPS}Park,950.25,125.75\n"}
    assert await after({"shops.csv": SHOPS}, script, changed) == [HOLDS]


LAB = "sample,result,unit\nS1,14.2,ug/L\nS2,18.7,ug/L\nS3,23.5,ug/L\n"
SOLD = "date,item,units,balance\n2026-03-02,Desk,14,5230.10\n2026-03-16,Lamp,52,4700.65\n"
LATER = "2026-03-30,Lamp,11,4500.65\n"
UNITS_SOLD = query("SELECT sum(units) FROM 'a.csv'")
MEAN = query("SELECT avg(result) FROM 'a.csv'")


@pytest.mark.parametrize(
    ("text", "script", "now", "expected"),
    [
        (LAB, [MEAN, "The mean is 18.8 ug/L."], LAB.replace("ug/", "mg/"), UNCHECKED),
        (LAB, [MEAN, "The mean is 18.8 ug/L."], LAB.replace("S1", "S0"), HOLDS),
        (LAB, [read("a.csv"), "They range from 14.2 to 23.5."], f"{LAB}S4,31.9,ug/L\n", UNCHECKED),
        (SOLD, [read("a.csv"), "We sold 52 lamps in March."], SOLD + LATER, UNCHECKED),
        (SOLD, [read("a.csv"), "We sold 52 lamps on 16 March."], SOLD + LATER, HOLDS),
        (SOLD, [UNITS_SOLD, "March saw 66 sold."], SOLD.replace("03-16", "04-01"), UNCHECKED),
        (SOLD, [UNITS_SOLD, "March saw 66 sold."], SOLD.replace("03-16", "03-17"), HOLDS),
        (SOLD, [read("a.csv"), "March closed at 4,700.65."], SOLD + LATER, UNCHECKED),
        (
            "dept,budget\nHR,18600\nIT,31400\n",
            [read("a.csv"), "HR's budget is 18,600."],
            "dept,budget,revised_budget\nHR,18600,16900\nIT,31400,31400\n",
            UNCHECKED,
        ),
    ],
)
async def test_a_figure_that_is_as_it_was_may_be_overtaken(after, text, script, now, expected):
    assert (await after({"a.csv": text}, script, {"a.csv": now}))[-1] == expected


def test_a_row_of_a_report_may_be_given_another_label(folder):
    (folder / "shops.csv").write_text(SHOPS)
    report = "| Shop | Takings |\n|-|-|\n| {} | 8,120.45 |\n"
    write = call("write_file", file_path="r.md", content=report.format("Quay"))
    with Agent(workspace=folder, model=ScriptedModel(read("shops.csv"), write, "Done.")) as agent:
        agent.run_sync("Report.")
        for label, status in (("Quay shop", "holds"), ("Park", "stale")):
            (folder / "r.md").write_text(report.format(label))
            assert [each.status for each in agent.verify_sync().numbers] == [status]


async def test_a_figure_may_be_amended_on_the_next_line(after):
    script, amended = [read("a.md"), "Rent is $2,450."], f"{LEASE}Update: it is $2,600.\n"
    assert await after({"a.md": LEASE}, script, {"a.md": amended}) == [UNCHECKED]
