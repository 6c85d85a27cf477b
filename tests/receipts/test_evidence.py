"""Receipts read what the real tools declare, and nothing of their wording."""

import pytest

from tallystick.cli.receipt import receipt_lines
from tallystick.receipts.replay.verify import verify
from tallystick.testing import ScriptedModel, call
from tallystick.views.receipt_html import render_page
from tests.documents.making import make_pdf, make_word
from tests.driving import run_goal
from tests.tables.folder import Tables

SALES = "shop,amount\nNorth,120.50\nSouth,340.25\nNorth,9.25\n"
BY_SHOP = call(
    "query_tables", sql="SELECT shop, sum(amount) AS t FROM 'sales.csv' GROUP BY 1 ORDER BY t"
)


def query(sql):
    return call("query_tables", sql=sql)


def read(path, **args):
    return call("get_file_content", file_path=path, **args)


@pytest.fixture
def files(folder, home):
    tables = Tables(folder, home).write("sales.csv", SALES)
    tables.write("bad.csv", "n\n4000\n217\nlots\n").write("long.txt", "word\n" * 3000 + "sum 4217")
    tables.write("a.pdf", make_pdf([[["x"]], [["Due 4,217"]]])).write("a.docx", make_word())
    tables.write("exit.py", "raise SystemExit(77)")
    return tables.workbook("a.xlsx", Costs=[["Title"], [], [None, "rent", 5, 4217]])


@pytest.fixture
def perform(files):
    async def run(*replies, goal="Do it."):
        return await run_goal(files.folder, ScriptedModel(*replies), goal, numbers="flag")

    return run


@pytest.mark.parametrize(
    ("made", "answer"),
    [
        (read("long.txt"), "It costs $10,000."),
        (call("write_file", file_path="a.dat", content="x" * 427), "It costs $427."),
        (call("run_python_file", file_path="exit.py"), "It costs $77."),
        (call("search_files", pattern="sum 4"), "It costs $3,001."),
        (read("long.txt", offset=15000, limit=6), "It costs $42."),
        (query("SELECT 4217"), "It costs $4,217."),
        (query("SELECT sum(amount) AS \"4217\" FROM 'sales.csv' WHERE amount < 4217"), "$4,217"),
    ],
)
async def test_a_tools_wording_and_the_models_own_literals_are_no_source(perform, made, answer):
    state = await perform(made, answer)
    assert [number.status for number in state.stopped.numbers] == ["untraced"]


@pytest.mark.parametrize(
    ("made", "answer", "locator"),
    [
        (read("long.txt", offset=14000), "4,217", "long.txt#L3001"),
        (read("a.xlsx"), "4,217", "a.xlsx#Costs!D3"),
        (read("a.xlsx", offset=37), "4,217", "a.xlsx#Costs!D3"),
        (read("a.pdf"), "4,217", "a.pdf#page=2"),
        (read("a.docx"), "4,310", "a.docx#footnote 1"),
        (call("search_files", pattern="rent"), "4,217", "a.xlsx#Costs!D3"),
        (BY_SHOP, "$340.25", "row 2, column t"),
    ],
)
async def test_a_source_says_where_to_look(perform, made, answer, locator):
    [number] = (await perform(made, f"It is {answer}.")).stopped.numbers
    assert number.source.locator == locator


@pytest.mark.parametrize(
    "later",
    [
        [],
        [call("calculator", expression="4217 * 2")],
        [
            call("save_table", sql="SELECT sum(n) * 2 AS n FROM 'bad.csv'", file_path="b.csv"),
            read("b.csv"),
        ],
    ],
)
async def test_a_warning_reaches_every_number_taken_from_the_result(perform, later):
    answer = "It is 8,434." if later else "It is 4,217."
    [number] = (
        await perform(query("SELECT sum(n) FROM 'bad.csv'"), *later, answer)
    ).stopped.numbers
    assert number.status == "traced" and '"lots" in line 4' in number.warnings[0]


async def test_a_rate_that_nobody_gave_is_an_assumption(perform):
    converted = query("SELECT round(sum(amount) * 0.92, 2) FROM 'sales.csv' WHERE amount > 10")
    assert (await perform(converted, "423.89")).stopped.numbers[0].assumptions == ("0.92",)
    assert (await perform(converted, "423.89", goal="At 0.92")).stopped.numbers[0].caveats == []


async def test_a_sum_of_figures_that_the_model_typed_says_so(perform):
    typed = call("write_file", file_path="b.csv", content="n\n4000\n217\n")
    state = await perform(typed, query("SELECT sum(n) FROM 'b.csv'"), "4,217")
    number, *in_file = state.stopped.numbers
    assert [(each.text, each.status) for each in in_file] == [
        ("4000", "untraced"),
        ("217", "untraced"),
    ]
    assert number.warnings == ("b.csv holds figures that the model typed in",)


async def test_the_receipt_names_the_query_the_sheet_and_how_it_was_read(perform, files, home):
    rows = [
        ["Costs <b>"],
        [],
        ["item", "cost"],
        ["a", 120.5],
        ["b", "?"],
        ["c", 9.25],
        ["Total", 129.75],
    ]
    files.workbook("b.xlsx", March=rows)
    state = await perform(query("SELECT sum(cost) FROM 'b.xlsx'"), "It is 129.75.")
    lines = [line.text for line in receipt_lines(state)]
    assert lines[2:4] == [
        "queries  SELECT sum(cost) FROM 'b.xlsx'",
        "           b.xlsx#March: 3 rows",
    ]
    page = render_page(state, home)
    for words in ("the header is row 3", "row 7 is a total", "1 cell with no number"):
        assert words in "\n".join(lines) and words in page
    assert "<b>" not in page


class TestVerify:
    @pytest.fixture
    def verdicts(self, home):
        async def check(state):
            return [(each.status, each.now) for each in (await verify(state, home)).numbers]

        return check

    async def test_a_number_follows_its_rows_label(self, perform, files, verdicts):
        state = await perform(BY_SHOP, "North 129.75, South 340.25")
        assert await verdicts(state) == [("holds", None)] * 2
        files.write("sales.csv", SALES + "North,210.50\n")
        assert await verdicts(state) == [("stale", "340.25"), ("holds", None)]
        files.write("sales.csv", SALES.replace("South", "West"))
        assert await verdicts(state) == [("holds", None), ("stale", None)]
        (files.folder / "sales.csv").unlink()
        assert await verdicts(state) == [("stale", None)] * 2

    async def test_a_glob_that_gained_a_file_is_stale(self, perform, files, verdicts):
        total = query("SELECT sum(amount) FROM 'sale*.csv'")
        state = await perform(total, call("calculator", expression="470 * 7"), "470 and 3,290")
        files.write("sales2.csv", "shop,amount\nEast,30\n")
        assert await verdicts(state) == [("stale", "500"), ("stale", "3,500")]

    async def test_a_count_of_rows_is_checked(self, perform, files, verdicts):
        files.write("many.csv", "n\n" + "5\n" * 4217)
        described = await perform(call("describe_table", file_path="many.csv"), "It is 4,217.")
        queried = await perform(query("SELECT max(n) FROM 'many.csv'"), "It is 4,217.")
        assert await verdicts(described) == await verdicts(queried) == [("holds", None)]
        files.write("many.csv", "n\n" + "5\n" * 4218)
        assert await verdicts(described) + await verdicts(queried) == [
            ("stale", "4,218"),
            ("stale", "4,218"),
        ]

    async def test_a_table_that_the_run_replaced_is_queried_as_it_then_was(self, perform, verdicts):
        replace = call("save_table", sql="FROM 'sales.csv' LIMIT 1", file_path="sales.csv")
        assert await verdicts(await perform(BY_SHOP, replace, "340.25")) == [("holds", None)]

    async def test_a_document_is_read_again(self, perform, files, verdicts):
        state = await perform(read("a.pdf"), "4,217 is due.")
        files.write("a.pdf", make_pdf([[["y"]], [["Due 4,217"]]]))
        assert await verdicts(state) == [("holds", None)]
        files.write("a.pdf", make_pdf([[["x"]], [["Due 4,218"]]]))
        assert await verdicts(state) == [("stale", "4,218")]
