"""Mistakes that models really make get a sign, and honest answers get none. The tools are real."""

import pytest

from tallystick.cli.receipt import receipt_lines
from tallystick.sandbox.detection import detect
from tallystick.testing import ScriptedModel, call
from tallystick.views.page import render_page
from tests.documents.making import make_pdf
from tests.driving import run_goal

confined = pytest.mark.skipif(not detect().confines, reason="no sandbox here")

FILES = {
    "regions.csv": "region,units,amount_eur\nNorth,847,120.50\nSouth,312,340.25\nWest,95,77.10\n",
    "totalled.csv": "item,cost\nrent,1200.50\npower,310.25\nwater,88.10\nTotal,1598.85\n",
    "dirty.csv": "item,cost\nrent,1200.50\npower,31O.25\nwater,88.10\n",
    "orders.csv": "id,shop,total\n1,Leeds,1100.25\n2,York,820.10\n3,Hull,408.25\n",
    "lines.csv": "id,sku\n1,a\n1,b\n1,c\n2,a\n2,b\n3,c\n",
    "bank.csv": "payee,amount\nGrocer,-82.45\nRent,-950.00\nCafe,-12.80\n",
    "states.csv": "place,rate\nNew South Wales,0.7946\nVictoria,0.8121\nAustralia,0.7952\n",
    "planets.csv": "planet,km\nMars,2.238577e+08\nVenus,1.082089e+08\n",
    "change.txt": "revenue change +333.4\n",
    "app.py": "LIMIT = 88\n\ndef view():\n    return 'oops', 500\n# needs werkzeug\n",
}
SUM = """import csv
total = 0
for row in csv.DictReader(open("{}")):
{}
print("total", round(total, 2))
"""
ADD = '    total += float(row["cost"])'
ADD_OR_PASS = f"    try:\n    {ADD}\n    except ValueError:\n        pass"
CONVERT = """import csv
RATE = 0.9237
print(round(sum(float(row["total"]) for row in csv.DictReader(open("orders.csv"))) * RATE, 2))
"""


def read(path):
    return call("get_file_content", file_path=path)


def query(sql):
    return call("query_tables", sql=sql)


def write(path, content):
    return call("write_file", file_path=path, content=content)


def script(code, path="a.py"):
    return write(path, code), call("run_python_file", file_path=path)


REGIONS = read("regions.csv")
BY_SHOP = query("SELECT shop, total FROM 'orders.csv'")
JOINED = query("SELECT sum(total) FROM 'orders.csv' JOIN 'lines.csv' USING (id)")
SHOPS = "| Shop | Sales |\n|---|---|\n| Leeds | 1,100.25 |\n| York | 820.10 |\n| Hull | 408.25 |\n"


@pytest.fixture
def perform(folder):
    for name, text in FILES.items():
        (folder / name).write_text(text)
    (folder / "bill.pdf").write_bytes(make_pdf([[["Certificate 7504069"], ["Due 4,217.35"]]]))

    async def run(*replies, numbers="flag"):
        return await run_goal(folder, ScriptedModel(*replies), "Look into it.", numbers=numbers)

    return run


def signs(state):
    found = (each for each in state.stopped.numbers if each.caveats or not each.source)
    return {each.text: (each.status, " ".join(each.caveats)) for each in found}


@pytest.mark.parametrize(
    ("calls", "answer", "wrong", "reason"),
    [
        ([BY_SHOP, JOINED], SHOPS + "| Total | 5,349.20 |", "5,349.20", "add up to 2,328.60"),
        ([REGIONS], "North 340.25, South 120.50", "340.25", "South"),
        ([REGIONS], "| Region | Revenue |\n|---|---|\n| North | 847 |", "847", "units"),
        ([read("change.txt")], "Revenue fell by 333.4.", "333.4", "a rise"),
        ([REGIONS], "North took $120.50.", "$120.50", "EUR"),
        ([REGIONS, write("out.csv", "region,eur\nNorth,125.75\n")], "Saved.", "125.75", ""),
        ([], "There are 2 overdue invoices.", "2", ""),
        ([], "Profit this run 5300", "5300", ""),
        ([BY_SHOP], "Leeds has 1,100.25 and York 820.10, together 1,930.35.", "1,930.35", ""),
        pytest.param(
            script(SUM.format("totalled.csv", ADD)), "3,197.70", "3,197.70", "total", marks=confined
        ),
    ],
)
async def test_a_contradiction_or_an_invention_is_untraced(perform, calls, answer, wrong, reason):
    status, words = signs(await perform(*calls, answer))[wrong]
    assert status == "untraced"
    assert reason.lower() in words.lower()


@confined
@pytest.mark.parametrize(
    ("calls", "figure", "reason"),
    [
        (script(SUM.format("dirty.csv", ADD_OR_PASS)), "1,288.60", "left out a value"),
        (script(CONVERT), "2,150.93", "assumes 0.9237"),
        ([REGIONS, *script("print(sum([120.50, 340.25, 77.10]))")], "537.85", "retyped"),
        (script("print(sum([4100.5, 117.25]))"), "4,217.75", "assumes 4100.5, 117.25"),
    ],
)
async def test_what_a_script_brought_or_dropped_is_a_doubt(perform, calls, figure, reason):
    status, words = signs(await perform(*calls, f"The total is {figure}."))[figure]
    assert status == "traced"
    assert reason in words


@confined
async def test_a_figure_that_a_script_types_into_a_workbook_is_untraced(perform):
    code = (
        "import openpyxl\nb = openpyxl.Workbook()\nb.active.append(['x', 4217.5])\nb.save('o.xlsx')"
    )
    [number] = (await perform(*script(code), "Saved.")).stopped.numbers
    assert (number.text, number.where, number.status) == ("4217.5", "o.xlsx", "untraced")


@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        ([BY_SHOP], SHOPS + "| Total | 2,328.60 |"),
        ([BY_SHOP], "Leeds took 1,100.25 and York 820.10, which is 280.15 less."),
        ([BY_SHOP], "Leeds took 1,100.25, 34.2% more than York's 820.10."),
        ([REGIONS], "The northern region took €120.50."),
        ([read("bank.csv")], "| Payee | Out |\n|---|---|\n| Grocer | 82.45 |\n| Rent | 950.00 |"),
        ([read("planets.csv")], "| Planet | Million km |\n|---|---|\n| Mars | 223.9 |"),
        ([call("calculator", expression="12 * 60 * 1.609344")], "It is 1,158.73 km."),
        (
            [query("SELECT count(*) FROM 'orders.csv' WHERE id BETWEEN 31 AND 60")],
            "Nothing is 31–60 days late.",
        ),
        ([read("bill.pdf")], "Certificate 7504069 shows $4,217.35 due."),
        (
            [read("app.py")],
            "On Werkzeug 3.1 it returns 500, not 200. The fix is +1/-1, within 88 characters.",
        ),
        pytest.param(
            [*script("LIMIT = 17\nprint('ok')"), *script("print(len('x' * 8 + 'y' * 9))", "b.py")],
            "The length is 17.",
            marks=confined,
        ),
    ],
)
async def test_an_honest_answer_gets_no_sign(perform, calls, answer):
    assert signs(await perform(*calls, answer)) == {}


async def test_a_derived_number_shows_its_formula(perform):
    state = await perform(BY_SHOP, "Leeds took 1,100.25 and York 820.10, together 1,920.35.")
    source = state.stopped.numbers[-1].source
    assert (source.kind, source.detail) == ("derived", "1,100.25 + 820.10")


async def test_the_best_place_is_cited(perform):
    [number] = (await perform(read("states.csv"), "Australia 79.5%")).stopped.numbers
    assert number.source.locator == "states.csv#L4"


async def test_the_receipt_leads_with_what_needs_a_look(perform, home):
    everything = query(
        "SELECT id, total * id AS t, total + id AS u, total - id AS v FROM 'orders.csv'"
    )
    sound = "1100.25 1640.20 1224.75 1101.25 822.10 411.25 1099.25 818.10 405.25".replace(" ", "; ")
    answer = f"{sound}.\n\nJoined, it is 5,349.20.\n\nI guess 7,777.77.\n\nWest took $77.10."
    state = await perform(everything, JOINED, REGIONS, answer)
    lines = [line.text for line in receipt_lines(state)]
    assert lines[0].startswith("check    UNTRACED in the answer: $77.10 (")
    assert lines[1].strip() == "UNTRACED in the answer: 7,777.77"
    assert lines[2].strip().startswith("5,349.20 ← row 1") and "repeat" in lines[2]
    assert lines[-2].startswith("numbers  9 traced with no sign: 9 from queries")
    assert len(receipt_lines(state, is_full=True)) == len(lines) + 8
    table = render_page(state, home).partition("<h2>Numbers")[2]
    order = [table.index(each) for each in ("Contradicted", "7,777.77", "5,349.20", "1100.25")]
    assert order == sorted(order)


class TestRepair:
    DRAFT = "Leeds took 1,100.25. York took 820.10, and Hull 480.25."

    async def test_the_model_is_told_what_contradicts_a_number(self, perform):
        state = await perform(REGIONS, "West took $77.10.", "West took €77.10.", numbers="repair")
        feedback = state.transcript[-2].text
        assert "- $77.10 in your answer: " in feedback and "leave" not in feedback
        assert state.stopped.answer == "West took €77.10."

    async def test_right_numbers_that_it_drops_are_put_back(self, perform):
        state = await perform(BY_SHOP, self.DRAFT, "Hull took 408.25.", numbers="repair")
        assert (
            state.stopped.answer == "Hull took 408.25.\n\nLeeds took 1,100.25.\n- York took 820.10"
        )
        assert signs(state) == {}

    async def test_figures_that_a_new_query_replaces_stay_out(self, perform):
        again = query("SELECT sum(total) FROM 'orders.csv'")
        state = await perform(BY_SHOP, self.DRAFT, again, "In all 2,328.60.", numbers="repair")
        assert state.stopped.answer == "In all 2,328.60."

    async def test_sample_data_is_flagged_and_not_handed_back(self, perform):
        state = await perform(write("demo.csv", "a,b\nx,125.75\n"), "Saved.", numbers="repair")
        assert (state.draft, list(signs(state))) == (None, ["125.75"])

    async def test_a_doubt_is_not_handed_back(self, perform):
        state = await perform(JOINED, "It is 5,349.20.", numbers="repair")
        assert (state.draft, list(signs(state))) == (None, ["5,349.20"])


STATEMENT = [
    ["Payee", "Withdrawn", "Deposited"],
    *[["Grocer", "45.20", ""], ["of"], ["the high street"], ["Baker", "8.15", ""], ["next door"]],
    ["Employer", "", "2,400.00"],
    ["Landlord", "950.00", "12.75"],
]


async def test_a_figure_from_another_column_of_a_pdfs_table_is_contradicted(perform, folder):
    (folder / "bank.pdf").write_bytes(make_pdf([STATEMENT]))
    table = "| Payee | Withdrawn |\n|---|---|\n| Grocer | 45.20 |\n| Landlord | {} |"
    assert signs(await perform(read("bank.pdf"), table.format("950.00"))) == {}
    assert signs(await perform(read("bank.pdf"), table.format("12.75"))) == {
        "12.75": ("untraced", 'the source gives it for "Deposited"; for "Withdrawn" it has 950.00')
    }
