"""`tally worker`: carrying out the runs that `tally serve` has queued in PostgreSQL."""

import asyncio
import signal

import click

from tallystick.cli.setup import load_settings_and_warn
from tallystick.dispatch.logs import start_json_logs
from tallystick.dispatch.metrics import Metrics
from tallystick.runtime.event_loop import run_to_end
from tallystick.runtime.journals import require_database
from tallystick.runtime.runs import open_runs


@click.command("worker")
@click.option(
    "-c",
    "--concurrency",
    metavar="N",
    type=click.IntRange(1, 1000),
    default=16,
    help="Most runs at once. Default: 16.",
)
@click.option(
    "--metrics-port",
    metavar="PORT",
    type=click.IntRange(1, 65535),
    help="Serve Prometheus metrics at /metrics on this port.",
)
@click.option("--metrics-host", metavar="HOST", default="127.0.0.1", help="Default: 127.0.0.1.")
def command(concurrency: int, metrics_port: int | None, metrics_host: str) -> None:
    """Carry out the runs queued in the database that TALLY_DATABASE_URL names.

    Start as many as you like. On SIGTERM or Ctrl-C, unfinished runs go back to the queue.
    """
    settings = load_settings_and_warn()
    require_database(settings)
    from tallystick.cluster.worker import Worker

    metrics = Metrics()
    if metrics_port:
        metrics.serve(metrics_host, metrics_port)

    async def serve() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()

        def on_signal(number: int, _: object) -> None:
            signal.signal(number, signal.SIG_DFL)
            loop.call_soon_threadsafe(stop.set)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, on_signal)
        async with open_runs(settings) as runs:
            await Worker(runs, concurrency, metrics, stop).run()

    start_json_logs(settings)
    run_to_end(serve())
