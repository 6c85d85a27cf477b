"""Runs that each append a line, while workers are killed and frozen and the database crashes.

python -m benchmarks.chaos [--runs 500] [--rounds 2] [--seed 1]. Exits 1 if anything is amiss.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import aiohttp

from tallystick.workspace.store import Store
from tests.cluster.rig import Rig, freeze, kill, thaw
from tests.doubles.gemini import GeminiDouble, call, steps_so_far
from tests.journal.server import PASSWORD, PostgresServer, find_programs, free_port, sql
from tests.server.serving import KEY, Process

ROUND_SECONDS = 28
FROZEN_SECONDS = 15
GRACE_SECONDS = 50
WHOLE = ["run_started", "thinking", "tool_call", "tool_result", "thinking", "answer"]
LONGEST_PAUSE = """
    SELECT max(pause) FROM (
        SELECT seq, at - lag(at) OVER (PARTITION BY run ORDER BY seq) AS pause FROM tally_events
    ) pauses WHERE seq > 2"""


async def respond(body: dict) -> object:
    await asyncio.sleep(0.5)
    line = body["contents"][0]["parts"][0]["text"]
    append = call("write_file", file_path="log", content=f"{line}\n", append=True)
    return "Done." if steps_so_far(body) else append


class Chaos:
    def __init__(self, rig: Rig, postgres: PostgresServer, seed: int) -> None:
        self.rig, self.postgres, self.random = rig, postgres, random.Random(seed)
        self.counts: Counter[str] = Counter()
        self.ports = [free_port(), free_port()]
        self.services = [rig.service(port) for port in self.ports]
        self.workers = [rig.worker(16) for _ in range(3)]
        self.urls = [service.url for service in self.services]
        rig.wait_for_workers(3)

    async def run(self, runs: int, rounds: int) -> list[list[dict] | None]:
        """Each run's stream as its client saw it, or None if it never ended."""
        seconds = rounds * ROUND_SECONDS
        connector = aiohttp.TCPConnector(limit=0)
        async with aiohttp.ClientSession(headers={"X-API-Key": KEY}, connector=connector) as http:
            clients = [
                asyncio.create_task(self.client(http, f"line-{n}", delay=n * seconds / runs))
                for n in range(runs)
            ]
            for _ in range(rounds):
                await self.do_harm(http)
            done, late = await asyncio.wait(clients, timeout=GRACE_SECONDS)
            for task in late:
                task.cancel()
        return [task.result() if task in done else None for task in clients]

    async def client(self, http: aiohttp.ClientSession, goal: str, delay: float) -> list[dict]:
        """It picks a service anew for each request, and drops its stream now and then."""
        await asyncio.sleep(delay)
        run_id, events = None, []
        while not events or events[-1]["type"] not in ("answer", "error"):
            url = self.random.choice(self.urls)
            try:
                if run_id is None:
                    key = {"Idempotency-Key": goal}
                    async with http.post(f"{url}/runs", json={"goal": goal}, headers=key) as reply:
                        reply.raise_for_status()
                        run_id = (await reply.json())["run_id"]
                else:
                    await self.follow(http, f"{url}/runs/{run_id}/events", events)
            except aiohttp.ClientError as error:
                self.counts[f"requests that got {getattr(error, 'status', 'no reply')}"] += 1
                await asyncio.sleep(1)
        return events

    async def follow(self, http: aiohttp.ClientSession, url: str, events: list[dict]) -> None:
        last, number = {"Last-Event-ID": str(events[-1]["id"])} if events else {}, None
        self.counts["streams resumed"] += bool(events)
        async with http.get(url, headers=last, raise_for_status=True) as reply:
            async for line in reply.content:
                if line.startswith(b"id: "):
                    number = int(line[4:])
                elif line.startswith(b"data: ") and line.endswith(b"\n") and number:
                    events.append(json.loads(line[6:]) | {"id": number})
                    number = None
                    if self.random.random() < 0.1:
                        return

    async def do_harm(self, http: aiohttp.ClientSession) -> None:
        await asyncio.sleep(2 + self.random.random())
        self.replace_a_worker()
        await asyncio.sleep(2 + self.random.random())
        frozen = await asyncio.to_thread(self.freeze_the_writer)
        await asyncio.sleep(FROZEN_SECONDS)
        thaw(frozen)
        await asyncio.sleep(1 + self.random.random())
        self.replace_a_worker()
        kill(self.services[0])
        self.services[0] = self.rig.service(self.ports[0])
        self.counts["services killed"] += 1
        await asyncio.to_thread(lambda: self.services[0].url)
        await asyncio.to_thread(self.rig.wait_for_workers, self.counts["workers killed"] + 3)
        await asyncio.to_thread(self.postgres.stop)
        self.counts["database crashes"] += 1
        await asyncio.sleep(2)
        async with http.get(f"{self.urls[1]}/health") as reply:
            self.counts["crashes that /health reported"] += reply.status == 503
        await asyncio.to_thread(self.postgres.start)

    def replace_a_worker(self) -> None:
        kill(self.workers.pop(0))
        self.workers.append(self.rig.worker(16))
        self.counts["workers killed"] += 1

    def freeze_the_writer(self) -> Process:
        """Tries for a few seconds to catch a worker in the middle of a write."""
        store = Store.of(self.rig.folder / "home", self.rig.workspace).folder
        deadline = time.monotonic() + 15
        self.counts["workers frozen"] += 1
        for worker in itertools.cycle(self.workers):
            while not (turn := writing_turn(store)) and time.monotonic() < deadline:
                time.sleep(0.0005)
            freeze(worker)
            time.sleep(0.3)
            if turn and writing_turn(store) == turn:
                self.counts["of them in the middle of a write"] += 1
                break
            if time.monotonic() > deadline:
                break
            thaw(worker)
        return worker


def writing_turn(store: Path) -> list[str]:
    """Names the turn of the write that is under way, if any is."""
    return os.listdir(store / "turn") if (store / "pending").exists() else []


def measure(runs: int, rounds: int, seed: int) -> tuple[dict[str, object], bool]:
    """The figures, and whether everything held."""
    with (
        tempfile.TemporaryDirectory() as name,
        PostgresServer(durable=True) as postgres,
        GeminiDouble(respond, record=False) as gemini,
        Rig(postgres.url("postgres"), Path(name).resolve(), gemini.environment) as rig,
    ):
        chaos, began = Chaos(rig, postgres, seed), time.monotonic()
        streams = asyncio.run(chaos.run(runs, rounds))
        seconds = time.monotonic() - began
        lines = Counter((rig.workspace / "log").read_text().splitlines())
        statuses = Counter(status for (status,) in sql(rig.url, "SELECT status FROM tally_runs"))
        seen = [[(each["id"], each["type"]) for each in stream or ()] for stream in streams]
        logs = [line for process in rig.processes for line in process.log]
        output = f"{logs}{[process.stderr for process in rig.processes]}"
        all_of = {
            "runs stored": statuses.total(),
            "runs completed": statuses["completed"],
            "lines in the file": lines.total(),
            "lines written exactly once": sum(lines[f"line-{n}"] == 1 for n in range(runs)),
            "streams whole": seen.count(list(enumerate(WHOLE, 1))),
        }
        none_of = {
            "other files left in the workspace": len(os.listdir(rig.workspace)) - 1,
            "tracebacks in the logs": output.count("Traceback"),
            "passwords in the logs": output.count(PASSWORD),
            "workers that exited": sum(each.process.poll() is not None for each in chaos.workers),
        }
        figures = {
            **all_of,
            **none_of,
            **chaos.counts,
            "runs taken over": sum("has no worker" in line["message"] for line in logs),
            "longest pause between a run's steps, s": round(rig.value(LONGEST_PAUSE), 1),
            "seconds": round(seconds),
        }
    told = chaos.counts["crashes that /health reported"] == rounds
    return figures, told and set(all_of.values()) == {runs} and not any(none_of.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("runs", 500), ("rounds", 2), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    if not find_programs():
        sys.exit("This needs PostgreSQL's server programs, and the cluster extra.")
    figures, held = measure(**vars(parser.parse_args()))
    print("| 2 services, 3 workers | |\n|---|--:|")
    for name, value in figures.items():
        print(f"| {name} | {value} |")
    sys.exit(0 if held else "Something was lost, repeated or left behind.")


if __name__ == "__main__":
    main()
