"""What confinement costs: each tier against bare Python, taking turns so that noise is shared.

The target is an empty script in at most three times bare Python's time.
"""

import asyncio
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from tallystick.sandbox.detection import try_tiers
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


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


async def medians(ways: dict[str, Way], rounds: int) -> dict[str, list[float]]:
    """Each way's wall time and processor time."""
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in ways}
    for _ in range(rounds):
        for name, run in ways.items():
            wall, cpu = time.perf_counter(), cpu_seconds()
            await run()
            times[name].append((time.perf_counter() - wall, cpu_seconds() - cpu))
    return {
        name: [*map(statistics.median, zip(*each, strict=True))] for name, each in times.items()
    }


def main() -> int:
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
        for case, (source, rounds) in CASES.items():
            (folder / "script.py").write_text(source)
            print(f"{case}, median of {rounds}")
            seconds = asyncio.run(medians(ways, rounds))
            bare_wall, bare_cpu = seconds["bare"]
            for way, (wall, cpu) in seconds.items():
                print(
                    f"  {way:8}{wall * 1000:8.1f} ms{wall / bare_wall:7.2f}×"
                    f"   processor{cpu * 1000:8.1f} ms{cpu / bare_cpu:7.2f}×"
                )
            if not source:
                worst = max(wall for wall, _ in seconds.values()) / bare_wall
    print(f"Target of {TARGET:g}× for an empty script: {'met' if worst <= TARGET else 'missed'}")
    return 0 if worst <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
