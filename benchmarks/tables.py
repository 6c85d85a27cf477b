"""What a query costs, beside bare DuckDB and pandas. Each figure is from a new process."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import openpyxl

ROWS_IN_200_MB = 3_350_000
SHEET_ROWS = 200_000

GROUP_BY = "SELECT region, sum(units * price) FROM '{}' GROUP BY region"
NEXT = "SELECT year(day), count(*), max(price) FROM '{}' WHERE product = 'product 7' GROUP BY 1"

# Imports are left out of the time, for every contender alike.
_TIMED = """
import json, resource, sys, time
{imports}
began, cpu = time.monotonic(), time.process_time()
{work}
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
peak /= 1e3 if sys.platform == "darwin" else 1
print(json.dumps([time.process_time() - cpu, time.monotonic() - began, peak]))
"""
_PANDAS = "t = pandas.{}({!r}); (t.units * t.price).groupby(t.region).sum()"


def rows_sql(count: int) -> str:
    return f"""
        SELECT i AS id, DATE '2020-01-01' + (hash(i) % 1500)::INTEGER AS day,
            ['North', 'South', 'East', 'West'][1 + (hash(i, 1) % 4)::INTEGER] AS region,
            'product ' || hash(i, 2) % 500 AS product,
            'customer ' || hash(i, 3) % 50000 AS customer,
            1 + (hash(i, 4) % 40)::INTEGER AS units,
            ((hash(i, 5) % 100000) / 100)::DECIMAL(9, 2) AS price
        FROM range({count}) AS numbers(i)"""


def measure(folder: Path, imports: str, work: str) -> list[float]:
    """CPU seconds, seconds on the clock, and peak megabytes."""
    done = subprocess.run(
        [sys.executable, "-c", _TIMED.format(imports=imports, work=work)],
        cwd=folder / "workspace",
        env=os.environ | {"XDG_CACHE_HOME": str(folder / "cache")},
        capture_output=True,
        check=True,
    )
    return json.loads(done.stdout.splitlines()[-1])


def compare(folder: Path, name: str, turns: int, *, with_pandas: bool = True) -> None:
    ours = "from tallystick import query"
    is_csv = name.endswith(".csv")
    contenders = {}
    if is_csv:
        contenders["bare DuckDB"] = (
            "import duckdb",
            f"duckdb.sql({GROUP_BY.format(name)!r}).fetchall()",
        )
    if with_pandas:
        contenders["pandas"] = (
            "import pandas",
            _PANDAS.format("read_csv" if is_csv else "read_excel", name),
        )
    contenders["first query"] = (ours, f"query({GROUP_BY.format(name)!r})")
    contenders["next query, other columns"] = (ours, f"query({NEXT.format(name)!r})")
    found: dict[str, list[list[float]]] = {label: [] for label in contenders}
    for _ in range(turns):
        (folder / "workspace" / name).touch()
        for label, (imports, work) in contenders.items():
            found[label].append(measure(folder, imports, work))
    medians = {
        label: list(map(statistics.median, zip(*runs, strict=True)))
        for label, runs in found.items()
    }
    floor = next(iter(medians.values()))[0]
    print(f"{name}, {(folder / 'workspace' / name).stat().st_size / 1e6:,.0f} MB")
    for label, (cpu, clock, peak) in medians.items():
        print(
            f"  {label:<26} {cpu:6.2f} s CPU {cpu / floor:5.2f}x {clock:6.2f} s {peak:6.0f} MB",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help="also a file of 2 GB")
    sizes = {"large.csv": 1} | ({"huge.csv": 10} if parser.parse_args().huge else {})
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "workspace").mkdir()
        for name, times in sizes.items():
            duckdb.sql(f"COPY ({rows_sql(times * ROWS_IN_200_MB)}) TO '{folder}/workspace/{name}'")
            compare(folder, name, 5 if times == 1 else 1, with_pandas=times == 1)
        book = openpyxl.Workbook(write_only=True)
        sheet, rows = book.create_sheet(), duckdb.sql(rows_sql(SHEET_ROWS))
        for row in [rows.columns, *rows.fetchall()]:
            sheet.append(row)
        book.save(folder / "workspace" / "large.xlsx")
        compare(folder, "large.xlsx", 1)


if __name__ == "__main__":
    main()
