"""How the time of `tally verify` grows with a run's numbers, after one row of each file changed."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from tallystick import Agent
from tallystick.testing import ScriptedModel, call

SIZES = (1_250, 2_500, 5_000)
# A file of this many rows is read whole by one call.
ROWS_IN_A_FILE = 250


def make_run(folder: Path, count: int, *, is_calculated: bool) -> None:
    """A report with one number for each row: its amount, or a calculation of twice that."""
    cents = random.Random(1).sample(range(100_000, 9_000_000), count)
    names = ("".join(letters).title() for letters in product("bdfgklmnprstvz", "aeiou", repeat=3))
    rows = [(f"{name}ton", amount) for name, amount in zip(names, cents, strict=False)]
    calls = []
    for first in range(0, count, ROWS_IN_A_FILE):
        lines = (f"{name},{amount / 100:.2f}\n" for name, amount in rows[first:][:ROWS_IN_A_FILE])
        (folder / f"{first}.csv").write_text("shop,amount\n" + "".join(lines))
        calls.append(call("get_file_content", file_path=f"{first}.csv"))
    if is_calculated:
        calls += [call("calculator", expression=f"{amount / 100:.2f}*2") for _, amount in rows]
    factor = 2 if is_calculated else 1
    report = "".join(f"- {name}: {amount * factor / 100:,.2f}\n" for name, amount in rows)
    model = ScriptedModel(calls, call("write_file", file_path="report.md", content=report), "Done.")
    with Agent(workspace=folder, model=model, numbers="flag") as agent:
        result = agent.run_sync("Make the report.")
    assert [each.status for each in result.numbers] == ["traced"] * count


def change_last_rows(folder: Path) -> int:
    paths = list(folder.glob("*.csv"))
    for path in paths:
        path.write_text(path.read_text().rpartition(",")[0] + ",77.77\n")
    return len(paths)


def verify_seconds(scratch: Path, count: int, *, is_calculated: bool) -> float:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    make_run(folder, count, is_calculated=is_calculated)
    changed = change_last_rows(folder)
    command = [sys.executable, "-m", "tallystick", "verify", "--json"]
    began = time.monotonic()
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    elapsed = time.monotonic() - began
    statuses = [each["status"] for each in json.loads(done.stdout)["numbers"]]
    assert (statuses.count("stale"), statuses.count("holds")) == (changed, count - changed)
    return elapsed


def main() -> None:
    print(f"{'Numbers':<12}" + "".join(f"{size:>10,}" for size in SIZES))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TALLY_HOME"] = str(Path(scratch, "home"))
        for kind, is_calculated in (("quoted", False), ("calculated", True)):
            times = [verify_seconds(Path(scratch), n, is_calculated=is_calculated) for n in SIZES]
            print(f"{kind:<12}" + "".join(f"{each:>9.1f}s" for each in times))


if __name__ == "__main__":
    main()
