"""Many streams at once on one `tally serve`, against the Gemini double.

    python -m benchmarks.streams [STREAMS]

The double keeps every run waiting at each of its two steps until all have got there, so all the
streams and all the requests to the model are open together. One client in ten drops its
connection and follows again from `Last-Event-ID`.
"""

import asyncio
import json
import os
import re
import resource
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import aiohttp

from tests.doubles.gemini import GeminiDouble, call, steps_so_far
from tests.server.serving import KEY, Process

MOST_MB = 400
STORED = ["run_started", "thinking", "tool_call", "tool_result", "thinking", "answer"]

Event = dict[str, Any]


class GatheringModel:
    def __init__(self, runs: int) -> None:
        self._runs = runs
        self._arrived: Counter[int] = Counter()
        self._all_here = (asyncio.Event(), asyncio.Event())

    async def __call__(self, body: dict[str, Any]) -> object:
        step, number = steps_so_far(body), int(body["contents"][0]["parts"][0]["text"].split()[-1])
        self._arrived[step] += 1
        if self._arrived[step] == self._runs:
            self._all_here[step].set()
        await self._all_here[step].wait()
        return answer_to(number) if step else call("calculate", expression=f"{number} * 3")


def answer_to(number: int) -> str:
    return f"Three times {number} is {number * 3}."


async def events_of(response: aiohttp.ClientResponse) -> AsyncIterator[Event]:
    response.raise_for_status()
    number = None
    async for line in response.content:
        if line.startswith(b"id: "):
            number = int(line[4:])
        elif line.startswith(b"data: "):
            yield json.loads(line[6:]) | {"id": number}
            number = None


async def is_whole(session: aiohttp.ClientSession, number: int) -> bool:
    """Whether the client got each stored event once, in order, and its own run's answer."""
    drops, seen = number % 10 == 0, []
    async with session.post("/agent/stream", json={"goal": f"Triple {number}"}) as response:
        async for event in events_of(response):
            seen.append(event)
            if drops and event["type"] == "tool_call":
                response.close()
                break
    if drops:
        route, last = f"/runs/{seen[0]['run_id']}/events", {"Last-Event-ID": str(seen[-1]["id"])}
        async with session.get(route, headers=last) as response:
            seen += [event async for event in events_of(response)]
    stored = [(event["id"], event["type"]) for event in seen if event["id"]]
    text = "".join(event["text"] for event in seen if event["type"] == "text_delta")
    return (
        stored == list(enumerate(STORED, 1))
        and seen[-1]["content"] == answer_to(number)
        and (drops or text == answer_to(number))
    )


async def watch(session: aiohttp.ClientSession, waits: list[float], streams: list[int]) -> None:
    while True:
        began = time.perf_counter()
        async with session.get("/metrics") as response:
            found = re.search(r"^tally_open_streams (\d+)", await response.text(), re.MULTILINE)
        waits.append(time.perf_counter() - began)
        streams.append(int(found[1]) if found else 0)
        await asyncio.sleep(0.05)


async def completed_runs(session: aiohttp.ClientSession) -> int:
    count, before = 0, ""
    while before is not None:
        async with session.get("/runs", params={"limit": 100, "before": before}) as response:
            page = await response.json()
        count += sum(run["status"] == "completed" for run in page["runs"])
        before = page["next"]
    return count


async def measure(url: str, count: int) -> tuple[bool, dict[str, str]]:
    waits: list[float] = []
    streams: list[int] = []
    async with aiohttp.ClientSession(
        url, headers={"X-API-Key": KEY}, connector=aiohttp.TCPConnector(limit=0)
    ) as session:
        watcher, began = asyncio.create_task(watch(session, waits, streams)), time.perf_counter()
        whole = sum(await asyncio.gather(*(is_whole(session, 1000 + n) for n in range(count))))
        seconds = time.perf_counter() - began
        watcher.cancel()
        completed = await completed_runs(session)
    return whole == completed == count, {
        "Most streams seen open at once": f"{max(streams):,}",
        "Runs completed": f"{completed:,} of {count:,}",
        "Streams with every event exactly once": f"{whole:,} of {count:,}",
        "Time for all": f"{seconds:.1f} s",
        "Another request meanwhile, median and slowest": (
            f"{statistics.median(waits) * 1000:.0f} ms, {max(waits) * 1000:,.0f} ms"
        ),
    }


def main() -> int:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 3 * count + 100), hard))
    with (
        tempfile.TemporaryDirectory() as folder,
        GeminiDouble(GatheringModel(count), record=False) as gemini,
    ):
        ours = ("TALLY_", "AGENT_", "MAX_AGENT_", "GEMINI_", "OTEL_")
        unset = {name: "" for name in os.environ if name.startswith(ours)}
        settings = {"TALLY_HOME": f"{folder}/home", "TALLY_MAX_RUNS": str(count)}
        with Process(Path(folder), env=unset | gemini.environment | settings) as service:
            is_sound, rows = asyncio.run(measure(service.url, count))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    rows["The service's peak memory"] = f"{megabytes:.0f} MB"
    rows["The service's CPU time, start included"] = f"{usage.ru_utime + usage.ru_stime:.1f} s"
    print("| Measure | Result |\n|---|---|")
    print("\n".join(f"| {name} | {value} |" for name, value in rows.items()))
    return 0 if is_sound and megabytes < MOST_MB else 1


if __name__ == "__main__":
    sys.exit(main())
