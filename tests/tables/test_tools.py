"""The table tools in a run, and the same query from the command line and from Python."""

import asyncio
import datetime
import json
import signal
import subprocess
import sys
import time
from decimal import Decimal
from xml.etree import ElementTree

import openpyxl
import pytest

import tallystick
from tallystick import Agent
from tallystick.cli.main import _choose
from tallystick.core.tool import ToolContext
from tallystick.testing import ScriptedModel, call
from tallystick.tools.tables import query_tables
from tests.driving import run_goal
from tests.tables.test_rules import ENDLESS

SALES = (
    "shop,day,amount,zip\n=1+1,2024-01-05,1204.50,01067\nSüd|Ost,2024-01-17,98.75,80331\n"
    "Total,,1303.25,\n"
)
ALL = "FROM 'sales.csv'"


@pytest.fixture
def outcome_of(tables):
    tables.write("sales.csv", SALES)

    async def run(tool, **args):
        state = await run_goal(tables.folder, ScriptedModel(call(tool, **args), "Done."))
        return state.calls[0].outcome

    return run


async def test_a_query_gives_its_rows_its_counts_and_its_notes(outcome_of):
    outcome = await outcome_of(
        "query_tables", sql=f"SELECT amount, NULL AS x {ALL} WHERE amount > 99"
    )
    assert outcome.text == (
        "amount\tx\n1204.50\tNULL\n[1 row; from 1 of the 2 rows of sales.csv]\n"
        "Note: sales.csv: line 4 is a total of the rows above it, and was set aside"
    )
    spans = outcome.evidence[0].spans
    assert [outcome.text[s.start : s.end] for s in spans] == ["1204.50\tNULL", "1", "1", "2"]


async def test_a_long_result_is_cut_with_its_true_count(outcome_of):
    outcome = await outcome_of("query_tables", sql="FROM range(5000)")
    assert outcome.text.endswith("199\n[5000 rows, of which the first 200 are shown]")


async def test_a_description_names_each_column_and_what_it_holds(outcome_of):
    assert (await outcome_of("describe_table", file_path="sales.csv")).text.split("\n")[:4] == [
        "Table 'sales.csv': 2 rows",
        """- "shop" text; 2 values: '=1+1', 'Süd|Ost'""",
        '- "day" date; 2024-01-05 to 2024-01-17',
        '- "amount" decimal; 98.75 to 1204.50',
    ]


async def test_a_saved_workbook_has_real_numbers_and_dates_and_no_formula(outcome_of, folder):
    await outcome_of("save_table", sql=ALL, file_path="out/a.xlsx")
    sheet = openpyxl.load_workbook(folder / "out/a.xlsx").active
    assert [cell.value for cell in sheet[1]] == ["shop", "day", "amount", "zip"]
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [
        ("=1+1", "s"),
        (datetime.datetime(2024, 1, 5), "d"),
        (1204.5, "n"),
        ("01067", "s"),
    ]
    assert sheet.column_dimensions["B"].width > len("2024-01-05")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
async def test_a_saved_table_reads_back_the_same(outcome_of, tables, suffix):
    query = f"SELECT shop, day, amount, zip, count(*) OVER () AS n {ALL} WHERE amount < 99"
    await outcome_of("save_table", sql=query, file_path=f"a.{suffix}")
    assert tables.rows(f"FROM 'a.{suffix}'") == tables.rows(query)


async def test_a_saved_table_keeps_the_names_of_its_columns(outcome_of, folder):
    query = f"SELECT _row, _file, 1 AS seat_row_2, 2 AS in_file_2024, 3 AS n, 4 AS N {ALL}"
    await outcome_of("save_table", sql=query, file_path="a.csv")
    assert (folder / "a.csv").read_text().startswith("_row,_file,seat_row_2,in_file_2024,n,N_2\n")


async def test_text_stays_text_in_csv_and_markdown(outcome_of, folder):
    await outcome_of("save_table", sql=f"SELECT shop, -amount AS n {ALL}", file_path="a.csv")
    assert (folder / "a.csv").read_text("utf-8-sig") == "shop,n\n'=1+1,-1204.50\nSüd|Ost,-98.75\n"
    await outcome_of("save_table", sql=f"SELECT shop, amount {ALL}", file_path="a.md")
    assert (folder / "a.md").read_text().split("\n")[1:4] == [
        "| --- | ---: |",
        "| =1+1 | 1204.50 |",
        r"| Süd\|Ost | 98.75 |",
    ]


@pytest.mark.parametrize("kind", ["bar", "line", "scatter", "histogram", "pie"])
async def test_a_chart_has_its_title_and_its_labels(outcome_of, folder, kind):
    query, title = f"SELECT shop, amount {ALL}", "From $5 to $9 <b>"
    await outcome_of("make_chart", sql=query, file_path="a.svg", kind=kind, title=title)
    texts = " ".join(ElementTree.parse(folder / "a.svg").getroot().itertext())
    assert title in texts and ("amount" if kind == "histogram" else "Süd|Ost") in texts
    query = f"SELECT day, amount{', amount * 2' * (kind != 'pie')} {ALL}"
    await outcome_of("make_chart", sql=query, file_path="a.png", kind=kind)
    assert (folder / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("tool", "args", "words"),
    [
        ("save_table", {"sql": ALL, "file_path": "a.py"}, "must end in one of .csv"),
        ("save_table", {"sql": ALL, "file_path": "../a.csv"}, "outside the permitted"),
        ("save_table", {"sql": ALL, "file_path": "book.xlsx"}, "its 2 sheets would be lost"),
        ("save_table", {"sql": "FROM range(2000000)", "file_path": "a.xlsx"}, "Save it as .csv"),
        ("save_table", {"sql": "SELECT nope", "file_path": "sales.csv"}, 'no column "nope"'),
        ("make_chart", {"sql": ALL, "file_path": "a.png", "kind": "bar"}, '"day" holds no numbers'),
        ("make_chart", {"sql": "SELECT 'a', -1", "file_path": "a.png", "kind": "pie"}, "negative"),
        ("make_chart", {"sql": "FROM range(99)", "file_path": "a.png", "kind": "bar"}, "60 rows"),
        ("make_chart", {"sql": f"{ALL} LIMIT 0", "file_path": "a.png", "kind": "bar"}, "no rows"),
    ],
)
async def test_a_bad_call_names_its_cause_and_changes_nothing(
    outcome_of, tables, tool, args, words
):
    tables.workbook("book.xlsx", A=[[1]], B=[[2]])
    outcome = await outcome_of(tool, **args)
    assert outcome.is_error and words in outcome.text and outcome.changes == ()


def test_a_saved_table_is_previewed_and_can_be_undone(tables):
    tables.write("sales.csv", SALES)
    model = ScriptedModel(
        call("save_table", sql=f"SELECT zip {ALL}", file_path="sales.csv"), "Done."
    )
    with Agent(workspace=tables.folder, model=model, ask=True) as agent:
        paused = agent.run_sync("Keep the zips")
        assert paused.approval.preview.startswith("Replaces sales.csv from:")
        agent.resume_sync(paused.run_id, approve=True)
        assert (tables.folder / "sales.csv").read_text() == "zip\n01067\n80331\n"
        agent.undo_sync(paused.run_id)
    assert (tables.folder / "sales.csv").read_text() == SALES


def test_a_programs_own_tool_keeps_its_name(folder):
    def make_chart(colour: str) -> str:
        """Draw it."""
        return f"drawn in {colour}"

    model = ScriptedModel(call("make_chart", colour="red"), "Done.")
    result = Agent(workspace=folder, model=model, tools=[make_chart]).run_sync("Draw")
    assert result.steps[0].result == "drawn in red"


async def test_cancelling_a_call_stops_its_query(folder, home):
    task = asyncio.ensure_future(query_tables.run(ToolContext(folder, home), {"sql": ENDLESS}))
    await asyncio.sleep(0.5)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


def test_the_command_prints_a_table_or_json(tables, tally):
    tables.write("sales.csv", SALES.replace("=1+1", "\x1b[2J"))
    done = tally("sql", f"SELECT shop, amount {ALL}")
    assert done.stdout == "shop      amount\n\\x1b[2J  1204.50\nSüd|Ost    98.75\n"
    assert done.stderr.startswith("Note: sales.csv: line 4 is a total")
    query = f"SELECT day, amount, 2 AS n {ALL} WHERE amount < 99"
    assert json.loads(tally("sql", "--json", "-w", tables.folder, query, cwd="/").stdout) == {
        "columns": ["day", "amount", "n"],
        "rows": [["2024-01-17", "98.75", 2]],
        "tables": [{"name": "sales.csv", "rows_read": 2, "rows_used": 1}],
        "notes": ["sales.csv: line 4 is a total of the rows above it, and was set aside"],
        "warnings": [],
    }
    failed = tally("sql", "FROM 'sale.csv'")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "The nearest: 'sales.csv'" in failed.stderr


@pytest.mark.parametrize(
    ("args", "name"),
    [
        (["sql", "injection", "in", "app.py?"], "goal"),
        (["sql", "injection in app.py?"], "goal"),
        (["sql", "select", "the", "best", "index"], "goal"),
        (["--ask", "sql", "select the best index"], "goal"),
        (["sql", "--json", "select 1"], "sql"),
        (["-w", "x", "sql", "/* a */ (FROM 'a.csv')"], "sql"),
        (["sql", "DROP TABLE a"], "sql"),
        (["sql", "selct * from 'a.csv'"], "sql"),
        (["sql", "--help"], "sql"),
    ],
)
def test_sql_is_a_command_only_with_its_own_arguments(args, name):
    assert _choose(args)[0] == name


@pytest.mark.skipif(sys.platform != "linux", reason="sends a signal")
def test_ctrl_c_stops_the_command_and_leaves_no_scratch_files(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    command = [sys.executable, "-m", "tallystick", "sql", ENDLESS]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE) as process:
        while not list(tmp_path.glob("cache/*/tables/*")):
            time.sleep(0.05)
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        try:
            assert (process.wait(30), b"Traceback" in process.stderr.read()) == (130, False)
        finally:
            process.kill()
    assert list(tmp_path.glob("cache/*/tables/*")) == []


def test_python_gets_exact_values(tables):
    tables.write("sales.csv", SALES)
    result = tallystick.query(f"SELECT sum(amount), max(day) {ALL}", workspace=tables.folder)
    assert result.rows == [(Decimal("1303.25"), datetime.date(2024, 1, 17))]
    with pytest.raises(tallystick.ToolError, match="no file"):
        tallystick.query("FROM 'x.csv'", workspace=tables.folder)


def test_a_run_that_touches_no_table_loads_none_of_their_libraries(folder):
    code = (
        "import sys, tallystick, tallystick.testing as t\n"
        "model = t.ScriptedModel(t.call('get_files_info'), 'It is 4,217.', 'It is 4,217.')\n"
        "tallystick.Agent(workspace='.', model=model).run_sync('hi')\n"
        "print({'duckdb', 'pandas', 'matplotlib', 'openpyxl', 'pypdfium2'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.stdout == "set()\n"
