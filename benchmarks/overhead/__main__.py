"""Take each measure for every contestant in one run, and set ours against its target."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.overhead.environments import NO_TELEMETRY, PEERS, python_for
from tests.doubles.gemini import GeminiDouble, call, steps_so_far

FRAMEWORKS = ("pydantic_ai", "agno", "adk")
CONTESTANTS = Path(__file__).parent / "contestants"

# A child starts with its parent's peak memory, so a small parent starts and measures it.
_MEASURE = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, used = os.wait4(child, 0)
print(1000 * (used.ru_utime + used.ru_stime), used.ru_maxrss / 1024)
sys.exit(status != 0)
"""


def respond(body: dict[str, Any]) -> Any:
    """The goal names the tool and the number of steps. The answer's number must be traced."""
    tool, steps, _ = body["contents"][0]["parts"][0]["text"].split()
    step = steps_so_far(body) + 1
    if step == int(steps):
        return "Finished. The sixth row of the first page paid 6.25."
    if tool == "fetch_page:":
        return call("fetch_page", number=step)
    return call("get_file_content", file_path="page.txt")


class Bench:
    def __init__(self, names: list[str], folder: Path, environment: dict[str, str]) -> None:
        self._pythons = {name: str(python_for(name)) for name in names}
        self._folder = folder
        self._environment = environment

    def _output(self, command: list[str]) -> str:
        return subprocess.run(
            command, cwd=self._folder, env=self._environment, stdout=subprocess.PIPE, check=True
        ).stdout.decode()

    def command(self, name: str, *workload: int) -> list[str]:
        return [self._pythons[name], str(CONTESTANTS / f"on_{name}.py"), *map(str, workload)]

    def cold(self, commands: dict[str, list[str]], repeats: int) -> dict[str, tuple[float, float]]:
        """Median CPU ms and peak MB of each whole process, taken in turns after one warm-up."""
        samples: dict[str, list[list[float]]] = {name: [] for name in commands}
        for _ in range(1 + repeats):
            for name, command in commands.items():
                output = self._output([sys.executable, "-IS", "-c", _MEASURE, *command])
                samples[name].append([float(word) for word in output.split()])
        return {
            name: (median(cpu for cpu, _ in taken[1:]), median(peak for _, peak in taken[1:]))
            for name, taken in samples.items()
        }

    def seconds(self, name: str, clock: str, steps: int, at_once: int, rounds: int) -> float:
        times = json.loads(self._output(self.command(name, steps, at_once, rounds)))
        return float(median(each[clock] for each in times))


def report(title: str, figures: dict[str, float]) -> dict[str, float]:
    print(f"\n{title}")
    for name, figure in figures.items():
        print(f"  {name:<16}{figure:>9.2f}", flush=True)
    return figures


def judge(claim: str, ratio: float, target: float, *, at_least: bool = False) -> None:
    holds = ratio >= target if at_least else ratio <= target
    verdict = "holds" if holds else "MISSED"
    print(f"  {claim}: {ratio:.3f}, target {'≥' if at_least else '≤'} {target:g}: {verdict}")


def measure_cold(bench: Bench, names: list[str]) -> None:
    tally = str(Path(sys.executable).with_name("tally"))
    commands = {name: bench.command(name, 2, 1, 0) for name in names} | {
        "tally GOAL": [tally, "get_file_content: 2 steps"],
        "tally --help": [tally, "--help"],
        "tally calc": [tally, "calc", "1+1"],
    }
    cold = bench.cold(commands, 9)
    cpu = report("Cold 2-step process, CPU ms", {name: ms for name, (ms, _) in cold.items()})
    if "genai" in cpu:
        judge("tally GOAL / genai", cpu["tally GOAL"] / cpu["genai"], 0.5)
    for name in ("tally --help", "tally calc"):
        judge(f"{name} / aiohttp", cpu[name] / cpu["aiohttp"], 0.5)
    peak = report("Its peak memory, MB", {name: mb for name, (_, mb) in cold.items()})
    judge("tally GOAL", peak["tally GOAL"], 60)


def measure_steps(bench: Bench, names: list[str]) -> None:
    cpu = {name: bench.seconds(name, "cpu", 100, 1, 5) * 10 for name in names}
    report("CPU ms per step, 100 steps of 2 KB results", cpu)
    judge("ours / aiohttp", cpu["tallystick"] / cpu["aiohttp"], 3)
    if best := min((cpu[name] for name in FRAMEWORKS if name in cpu), default=0):
        judge("ours / the best framework", cpu["tallystick"] / best, 0.1)


def measure_long(bench: Bench, names: list[str]) -> None:
    """The frameworks would take several minutes each."""
    cpu = {name: bench.seconds(name, "cpu", 1000, 1, 1) for name in ("aiohttp", "tallystick")}
    report("CPU ms per step, 1,000 steps of 2 KB results", cpu)


def measure_concurrent(bench: Bench, names: list[str]) -> None:
    """Contestants take turns, so that a drift in the machine's speed falls on all alike."""
    turns = [{name: bench.seconds(name, "wall", 3, 200, 3) for name in names} for _ in range(5)]
    rate = {name: 200 / median(turn[name] for turn in turns) for name in names}
    report("Runs a second, 200 concurrent 3-step runs", rate)
    if best := max((rate[name] for name in FRAMEWORKS if name in rate), default=0):
        judge("ours / the best framework", rate["tallystick"] / best, 5, at_least=True)


MEASURES = {
    "cold": measure_cold,
    "steps": measure_steps,
    "long": measure_long,
    "concurrent": measure_concurrent,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    args = parser.parse_args()
    names = ["aiohttp", *args.peers, "tallystick"]
    with tempfile.TemporaryDirectory() as scratch, GeminiDouble(respond, record=False) as double:
        folder = Path(scratch, "workspace")
        folder.mkdir()
        (folder / "page.txt").write_text("".join(f"row {n}: paid {n}.25\n" for n in range(110)))
        private = {"PATH": os.environ["PATH"], "HOME": scratch}
        bench = Bench(names, folder, private | double.environment | NO_TELEMETRY)
        for name in args.measures:
            MEASURES[name](bench, names)


if __name__ == "__main__":
    main()
