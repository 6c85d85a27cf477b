"""What confinement costs: each tier against bare Python, taking turns so that noise is shared.

The target is an empty script in at most three times bare Python's time.
"""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from tallystick.sandbox.detection import detect, try_tiers
from tallystick.sandbox.scripts import run_script
from tallystick.sandbox.tiers import Sandbox

Way = Callable[[], Awaitable[None]]

TARGET = 3.0
CASES = {
    "empty script": ("", 40),
    "import numpy": ("import numpy", 10),
    "read a file 5,000 times": ("for _ in range(5000): open('script.py', 'rb').close()", 10),
}


async def bare(folder: Path) -> None:
    process = await asyncio.create_subprocess_exec(
        sys.executable, "script.py", cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    await process.communicate()
    assert process.returncode == 0


async def confined(folder: Path, sandbox: Sandbox) -> None:
    home = folder.with_name("home")
    result = await run_script("script.py", folder=folder, home=home, sandbox=sandbox)
    assert result.exit_code == 0, result.text


async def medians(ways: dict[str, Way], rounds: int) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(rounds):
        for name, run in ways.items():
            start = time.perf_counter()
            await run()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(each) for name, each in times.items()}


def main() -> int:
    start = time.perf_counter()
    detect()
    once = time.perf_counter() - start
    print(f"starting the launcher and finding the tier, once a process: {once * 1000:.0f} ms")
    tried = [try_tiers(("A",)), try_tiers(("B",)), try_tiers(("seatbelt",))]
    sandboxes = [sandbox for sandbox in tried if sandbox.confines]
    if not sandboxes:
        print(f"There is no sandbox here: {tried[1].reason}")
        return 1
    worst = 0.0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "workspace")
        (folder / ".git").mkdir(parents=True)
        (folder / ".env").touch()
        ways: dict[str, Way] = {"bare": partial(bare, folder)}
        ways |= {f"tier {each.tier}": partial(confined, folder, each) for each in sandboxes}
        print(f"\n| Script | {' | '.join(ways)} |\n|---|{'---|' * len(ways)}")
        for case, (source, rounds) in CASES.items():
            (folder / "script.py").write_text(source)
            seconds = asyncio.run(medians(ways, rounds))
            cells = (f"{s * 1000:.0f} ms ({s / seconds['bare']:.1f}×)" for s in seconds.values())
            print(f"| {case}, median of {rounds} | {' | '.join(cells)} |")
            if not source:
                worst = max(seconds.values()) / seconds["bare"]
    print(f"\nTarget of {TARGET:g}× for an empty script: {'met' if worst <= TARGET else 'missed'}")
    return 0 if worst <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
