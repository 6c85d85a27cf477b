"""Throughput with 1, 2 and 4 workers, and what a run costs each part of a cluster.

python -m benchmarks.workers. It reads /proc, so it needs Linux.
"""

import asyncio
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import aiohttp

from tests.cluster.rig import Rig, kill
from tests.doubles.gemini import GeminiDouble, call, steps_so_far
from tests.journal.server import PostgresServer, find_programs
from tests.server.serving import KEY, Process, eventually

CONCURRENCY = 8
WAVES = 4
STREAMS = 1000
IDLE_SECONDS = 5


async def respond(body: dict) -> object:
    """Each goal takes two replies, but for `answer`. Only those to `sum` take a second."""
    goal = body["contents"][0]["parts"][0]["text"]
    await asyncio.sleep(1 if goal == "sum" else 0)
    if steps_so_far(body) or goal == "answer":
        return "It is done."
    if goal == "write":
        return call("write_file", file_path="log", content="line\n", append=True)
    return call("calculator", expression="15% of 2847")


async def stream(url: str, goal: str, count: int) -> float:
    """The seconds until that many runs, all started at once, have been streamed to their ends."""
    connector = aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(url, headers={"X-API-Key": KEY}, connector=connector) as http:

        async def one() -> None:
            async with http.post("/agent/stream", json={"goal": goal}) as reply:
                text = await reply.text()
            assert "event: answer" in text, text

        began = time.monotonic()
        await asyncio.gather(*(one() for _ in range(count)))
    return time.monotonic() - began


def cpu_seconds(*pids: int) -> float:
    """With their children, living and dead."""
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = path.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(path.parent.name) in pids or int(fields[1]) in pids:
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def megabytes(started: Process) -> int:
    pages = int(Path(f"/proc/{started.process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") // 2**20


class Bench:
    def __init__(self, rig: Rig, postgres: PostgresServer) -> None:
        self.rig, self.postgres = rig, postgres
        self.service = rig.service(TALLY_MAX_RUNS=str(STREAMS))
        self.url = self.service.url
        self.workers: list[Process] = []
        self.figures: dict[str, str] = {}

    def cpu(self) -> list[float]:
        workers = (each.process.pid for each in self.workers)
        pids = (workers, [self.service.process.pid], [self.postgres.pid])
        return [cpu_seconds(*each) for each in pids]

    def hold_streams(self) -> None:
        """With no worker yet, every stream stays open. Then the first drains the queue."""

        def watch() -> None:
            eventually(lambda: self.count("procrastinate_jobs") == STREAMS or time.sleep(0.5))
            self.figures[f"Connections of a service with {STREAMS:,} open streams"] = (
                f"{self.rig.connections()}"
            )
            self.figures["Its memory"] = f"{megabytes(self.service)} MB"
            self.grow(1)

        async def both() -> None:
            await asyncio.gather(stream(self.url, "answer", STREAMS), asyncio.to_thread(watch))

        asyncio.run(both())
        span = "SELECT count(*) / (max(created_at) - min(created_at)) FROM tally_runs"
        self.figures["Runs accepted, one service and one key"] = (
            f"{self.rig.value(span):.0f} a second"
        )

    def grow(self, count: int) -> None:
        self.workers += [self.rig.worker(CONCURRENCY) for _ in range(count - len(self.workers))]
        self.rig.wait_for_workers(count)

    def scale(self, count: int) -> str:
        self.grow(count)
        asyncio.run(stream(self.url, "sum", count * CONCURRENCY))  # Imports, and connections.
        runs, before = count * CONCURRENCY * WAVES, self.cpu()
        seconds = asyncio.run(stream(self.url, "sum", runs))
        spent = [1000 * (now - then) / runs for now, then in zip(self.cpu(), before, strict=True)]
        cells = [count, runs, f"{runs / seconds:.1f}", count * CONCURRENCY // 2]
        return "| " + " | ".join(map(str, [*cells, *map(round, spent)])) + " |"

    def write(self) -> None:
        asyncio.run(stream(self.url, "write", 32))
        rate = 200 / asyncio.run(stream(self.url, "write", 200))
        self.figures["Runs that write to one workspace, instant model"] = f"{rate:.0f} a second"
        self.figures["Connections of 4 workers and a service"] = f"{self.rig.connections()}"
        self.figures["Memory of a worker"] = f"{max(map(megabytes, self.workers))} MB"

    def idle(self) -> None:
        before = cpu_seconds(self.postgres.pid)
        time.sleep(IDLE_SECONDS)
        spent = (cpu_seconds(self.postgres.pid) - before) / IDLE_SECONDS / len(self.workers)
        self.figures["PostgreSQL's CPU for an idle worker"] = f"{1000 * spent:.1f} ms a second"

    def take_over(self) -> None:
        """Every worker is busy, and one is killed: its runs are the last to be replied to."""

        async def both() -> float:
            streams = asyncio.create_task(stream(self.url, "sum", len(self.workers) * CONCURRENCY))
            doing = "procrastinate_jobs WHERE status = 'doing'"
            await asyncio.to_thread(eventually, lambda: self.count(doing) > 3 * CONCURRENCY)
            kill(self.workers[0])
            killed = time.time()
            await streams
            return killed

        killed = asyncio.run(both())
        moved = self.rig.value("SELECT max(at) FROM tally_events WHERE seq = 2") - killed - 1
        self.figures["From a worker's kill until its runs go on"] = f"{moved:.0f} s"

    def count(self, rows: str) -> int:
        return self.rig.value(f"SELECT count(*) FROM {rows}")

    def weigh(self) -> None:
        """Over all the runs, since PostgreSQL extends a table in leaps."""
        tables = ("tally_runs", "tally_events")
        size = sum(self.rig.value("SELECT pg_total_relation_size(%s)", name) for name in tables)
        self.figures["Database growth, a run"] = f"{size / self.count('tally_runs') / 1000:.1f} kB"


def main() -> None:
    if not find_programs():
        sys.exit("This needs PostgreSQL's server programs, and the cluster extra.")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * STREAMS), hard))
    with (
        tempfile.TemporaryDirectory() as name,
        PostgresServer(durable=True) as postgres,
        GeminiDouble(respond, record=False) as gemini,
        Rig(postgres.url("postgres"), Path(name).resolve(), gemini.environment) as rig,
    ):
        bench = Bench(rig, postgres)
        bench.hold_streams()
        print("| Workers | Runs | Runs/s | Ideal | Worker CPU, ms a run | Service | PostgreSQL |")
        print("|--:|--:|--:|--:|--:|--:|--:|")
        for count in (1, 2, 4):
            print(bench.scale(count), flush=True)
        bench.write()
        bench.idle()
        bench.take_over()
        bench.weigh()
        print("\n| | |\n|---|--:|")
        for label, value in bench.figures.items():
            print(f"| {label} | {value} |")


if __name__ == "__main__":
    main()
