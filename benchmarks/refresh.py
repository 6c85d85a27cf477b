"""What `tally refresh` costs, beside its queries, chart and script alone, each in a new process."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from benchmarks.tables import rows_sql
from tallystick import Agent, query
from tallystick.testing import ScriptedModel, call

TURNS = 5
BY_REGION = "SELECT region, sum(units * price) AS sales FROM 's.csv' GROUP BY 1 ORDER BY 1"
BY_PRODUCT = "SELECT product, sum(price) AS sales FROM 's.csv' GROUP BY 1 ORDER BY 1 LIMIT 50"
SCRIPT = "print('lines', sum(1 for _ in open('s.csv')))"
WORK = [
    ("query_tables", {"sql": BY_REGION}),
    ("query_tables", {"sql": BY_PRODUCT}),
    ("save_table", {"sql": BY_PRODUCT, "file_path": "products.xlsx"}),
    ("make_chart", {"sql": BY_REGION, "file_path": "sales.png", "kind": "bar"}),
    ("run_python_file", {"file_path": "count.py"}),
]

# The same tools, with no journal, snapshots, tracing or rewriting.
_ALONE = """
import asyncio, json, os, sys
from pathlib import Path
from tallystick.core.tool import ToolContext
from tallystick.runtime.tools import WORKSPACE_TOOLS
tools = {tool.name: tool for tool in WORKSPACE_TOOLS}
context = ToolContext(Path.cwd(), Path(os.environ["TALLY_HOME"]))
for name, args in json.loads(sys.argv[1]):
    assert not asyncio.run(tools[name].run(context, args)).is_error
"""


def write_data(path: Path, rows: int) -> None:
    duckdb.sql(f"COPY ({rows_sql(rows)}) TO '{path}'")


def make_report(folder: Path) -> None:
    rows = [row for sql in (BY_REGION, BY_PRODUCT) for row in query(sql, folder).rows]
    report = "".join(f"- {name}: ${value:,.2f}\n" for name, value in rows)
    calls = [call(name, **args) for name, args in WORK]
    model = ScriptedModel(
        *calls, call("write_file", file_path="report.md", content=report), "Done."
    )
    with Agent(workspace=folder, model=model) as agent:
        assert agent.run_sync("Make the report.").status == "completed"


def seconds(folder: Path, *args: str) -> float:
    began = time.monotonic()
    subprocess.run([sys.executable, *args], cwd=folder, check=True, capture_output=True)
    return time.monotonic() - began


def compare(scratch: Path, rows: int) -> None:
    alone, refreshed = scratch / f"alone-{rows}", scratch / f"refreshed-{rows}"
    for folder in (alone, refreshed):
        folder.mkdir()
        (folder / "count.py").write_text(SCRIPT)
    write_data(refreshed / "s.csv", rows)
    make_report(refreshed)
    times = []
    for turn in range(1, TURNS + 1):
        before = (refreshed / "report.md").read_text()
        for folder in (alone, refreshed):
            write_data(folder / "s.csv", rows + turn * 100)
        work = seconds(alone, "-c", _ALONE, json.dumps(WORK))
        times.append((work, seconds(refreshed, "-m", "tallystick", "refresh")))
        assert (refreshed / "report.md").read_text() != before
    work, whole = map(statistics.median, zip(*times, strict=True))
    print(f"{rows:>9,} rows: alone {work:.2f} s, refresh {whole:.2f} s, {whole / work:.2f}x")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["TALLY_HOME"] = str(scratch / "home")
        os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
        for rows in (5_000, 1_000_000):
            compare(scratch, rows)


if __name__ == "__main__":
    main()
