"""What every contestant does, each in its own environment."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Awaitable, Callable

MODEL = "gemini-3.8-flash"
SYSTEM = "Carry out the goal with the tools."
KEY = os.environ["GEMINI_API_KEY"]
URL = os.environ["GOOGLE_GEMINI_BASE_URL"]

Run = Callable[[str], Awaitable[str]]


async def fetch_page(number: int) -> str:
    """Give the text of one page of the ledger."""
    return "".join(f"page {number} row {row}: paid {number + row}.25\n" for row in range(90))[:2048]


async def measure(run: Run) -> None:
    """Arguments: steps in a run, runs at once, and rounds. With no rounds, one cold run."""
    steps, at_once, rounds = map(int, sys.argv[1:])

    async def checked(steps: int) -> None:
        answer = await run(f"fetch_page: {steps} steps")
        if "Finished" not in answer:
            raise SystemExit(f"the run did not finish: {answer!r}")

    if not rounds:
        await checked(steps)
        return
    await checked(2)
    times = []
    for _ in range(rounds):
        cpu, wall = time.process_time(), time.perf_counter()
        await asyncio.gather(*(checked(steps) for _ in range(at_once)))
        times.append({"cpu": time.process_time() - cpu, "wall": time.perf_counter() - wall})
    print(json.dumps(times))
