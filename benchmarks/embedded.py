"""A one-tool goal on the embedded model, timed in new processes."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tallystick.models.local.weights import SMOLLM3, obtain

GOAL, VALUE = "What is 15% of 2847?", "427.05"

_BYTES_IN_MAXRSS = 1 if sys.platform == "darwin" else 1024


def measure(model: Path, scratch: Path) -> tuple[float, float]:
    """Seconds, and the peak gigabytes of the largest process, which is llama.cpp's."""
    private = {"XDG_CACHE_HOME": str(scratch / "cache"), "TALLY_HOME": str(scratch / "home")}
    command = [sys.executable, "-m", "tallystick", "-m", f"local:{model}", "--json", GOAL]
    with tempfile.TemporaryFile() as output:
        began = time.monotonic()
        process = subprocess.Popen(
            command,
            cwd=scratch / "workspace",
            env=os.environ | private,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - began
        output.seek(0)
        result = json.load(output)
    if len(result["steps"]) != 1 or VALUE not in (result["answer"] or ""):
        raise SystemExit(f"The goal was not met with one call: {result}")
    return seconds, usage.ru_maxrss * _BYTES_IN_MAXRSS / 1e9


@contextmanager
def busy_core() -> Iterator[None]:
    spinner = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        yield
    finally:
        spinner.kill()
        spinner.wait()


def main() -> None:
    model = asyncio.run(obtain(SMOLLM3, None, lambda notice: None))
    with model.open("rb") as weights:  # So that the first run is not also the one to wait for disk.
        while weights.read(2**24):
            pass
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "workspace").mkdir()
        rows = {"No saved prompt cache": measure(model, scratch)}
        rows["Saved prompt cache"] = measure(model, scratch)
        with busy_core():
            rows["Saved prompt cache, one core busy"] = measure(model, scratch)
    cold = rows["No saved prompt cache"][0]
    print("| Run | Seconds | Against no cache | Peak GB |\n|---|---|---|---|")
    for name, (seconds, gigabytes) in rows.items():
        print(f"| {name} | {seconds:.1f} | {seconds / cold:.2f}× | {gigabytes:.2f} |")


if __name__ == "__main__":
    main()
