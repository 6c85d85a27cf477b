"""What a snapshot costs beside a bare `stat` walk, and what one read and one write cost.

TMPDIR=/dev/shm python -m benchmarks.snapshots [FILES ...]

It makes 1 GB of small files, which on a slow disk takes minutes.
"""

import asyncio
import os
import random
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tallystick.core.messages import Outcome
from tallystick.core.tool import ToolContext
from tallystick.tools.files import get_file_content, write_file
from tallystick.workspace.ledger import WorkspaceLedger

ROUNDS = 7
EDITS = 10
FILES_PER_FOLDER = 50
MAX_TIMES_A_WALK = 3
MAX_GROWTH_PER_FILE = 1.3


def make_tree(root: Path, count: int) -> list[Path]:
    rng = random.Random(count)
    files = []
    for number in range(count):
        folder = number // FILES_PER_FOLDER
        path = root / f"part-{folder // 20}" / f"folder-{folder}" / f"file-{number}.txt"
        if number % FILES_PER_FOLDER == 0:
            path.parent.mkdir(parents=True)
        path.write_bytes(rng.randbytes(rng.randrange(4000)))
        files.append(path)
    return files


def stat_walk(folder: str) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            entry.stat(follow_symlinks=False)
            if entry.is_dir(follow_symlinks=False):
                stat_walk(entry.path)


async def time_script(ledger: WorkspaceLedger, call_id: str) -> tuple[float, float]:
    """CPU seconds before the script starts, and after it ends: a snapshot each."""
    marks = [time.process_time()]

    async def script() -> Outcome:
        marks.append(time.process_time())
        return Outcome("")

    outcome = await ledger.transact("run", call_id, None, script)
    assert not outcome.is_error, outcome.text
    return marks[1] - marks[0], time.process_time() - marks[1]


async def measure_tree(scratch: Path, count: int) -> tuple[float, float]:
    root = scratch / "workspace"
    files, rng = make_tree(root, count), random.Random(0)
    ledger = WorkspaceLedger(scratch / "home", root)
    # Files younger than two seconds are hashed again at every snapshot.
    await asyncio.sleep(2.1)
    first, _ = await time_script(ledger, "first")
    walks, timings = [], []
    for number in range(ROUNDS):
        for path in rng.sample(files, EDITS):
            path.write_bytes(rng.randbytes(100))
        start = time.process_time()
        stat_walk(str(root))
        walks.append(time.process_time() - start)
        timings.append(await time_script(ledger, f"later-{number}"))
    walk = statistics.median(walks)
    before, after = map(statistics.median, zip(*timings, strict=True))
    print(
        f"| {count:,} | {walk * 1e3:.0f} ms | {first:.1f} s "
        f"| {before * 1e3:.0f} ms ({before / walk:.1f}×) | {after * 1e3:.0f} ms |"
    )
    return walk, before


async def measure_tools(scratch: Path, calls: int = 500) -> None:
    context = ToolContext(scratch / "workspace", scratch / "home")
    context.workspace.mkdir()
    ledger = WorkspaceLedger(context.home, context.workspace)
    start = time.process_time()
    for number in range(calls):
        args = {"file_path": "notes.txt", "content": f"line {number}\n" * 100}
        await ledger.transact(
            "run", str(number), "notes.txt", partial(write_file.run, context, args)
        )
    written = time.process_time()
    for _ in range(calls):
        await get_file_content.run(context, {"file_path": "notes.txt"})
    read = time.process_time()
    print(
        f"a 1 kB file: read {(read - written) / calls * 1e3:.2f} ms, "
        f"undoable write {(written - start) / calls * 1e3:.2f} ms"
    )


def main() -> int:
    print("All figures are CPU time.")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure_tools(Path(scratch)))
    print(f"\n| Files | `stat` walk | First snapshot | After {EDITS} edits | After the script |")
    print("|---" * 5 + "|")
    per_file, within_bounds = [], True
    for count in [int(each) for each in sys.argv[1:]] or [10_000, 100_000]:
        with tempfile.TemporaryDirectory() as scratch:
            walk, snapshot = asyncio.run(measure_tree(Path(scratch), count))
        within_bounds &= snapshot < MAX_TIMES_A_WALK * walk
        per_file.append(snapshot / count)
    growth = per_file[-1] / per_file[0]
    print(f"\nA file costs {growth:.2f}× as much in the last tree as in the first.")
    is_met = within_bounds and growth < MAX_GROWTH_PER_FILE
    print(
        f"Targets of {MAX_TIMES_A_WALK}× a walk and linear growth:", "met" if is_met else "missed"
    )
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
