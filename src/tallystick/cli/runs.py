"""`tally runs`: listing past runs, and deleting them."""

import time

import click

from tallystick.cli.options import json_option, workspace_option
from tallystick.cli.setup import prepare
from tallystick.cli.terminal import err, one_line, out, out_json
from tallystick.core.errors import UsageError
from tallystick.core.journal import RunRow
from tallystick.core.wording import counted
from tallystick.runtime.event_loop import run_to_end
from tallystick.runtime.runs import Runs, open_runs
from tallystick.views.receipt import status_word
from tallystick.views.result import result_of

_LISTED_BY_DEFAULT = 20


@click.command("runs")
@workspace_option
@json_option
@click.option("--all", "everywhere", is_flag=True, help="Take the runs of every workspace.")
@click.option(
    "-n",
    "--limit",
    metavar="N",
    type=click.IntRange(1, 10**9),
    help=f"List the newest N. Default: {_LISTED_BY_DEFAULT}, or all with --json.",
)
@click.option("--delete", metavar="RUN", multiple=True, help="Delete this run for good.")
@click.option(
    "--delete-older-than",
    "days",
    metavar="DAYS",
    type=click.IntRange(0, 10**6),
    help="Delete the runs started more than DAYS days ago.",
)
def command(
    workspace: str | None,
    as_json: bool,
    everywhere: bool,
    limit: int | None,
    delete: tuple[str, ...],
    days: int | None,
) -> None:
    """List the workspace's runs, newest first. A deleted run can no longer be undone."""
    settings, chosen = prepare(workspace)
    where = None if everywhere else str(chosen.path)

    async def carry_out() -> None:
        async with open_runs(settings) as runs:
            if not delete and days is None:
                most = limit or (None if as_json else _LISTED_BY_DEFAULT)
                await _list(runs, await runs.journal.runs(workspace=where, limit=most), as_json)
                return
            if not all(delete):
                raise UsageError("--delete was given an empty id")
            doomed = [await runs.find(reference, chosen.path) for reference in delete]
            if days is not None:
                cutoff = time.time() - days * 86_400
                rows = await runs.journal.runs(workspace=where)
                doomed += [row for row in rows if row.created_at < cutoff]
            await _delete(runs, doomed, as_json)

    run_to_end(carry_out())


async def _list(runs: Runs, rows: list[RunRow], as_json: bool) -> None:
    states = [await runs.listed_state(row) for row in rows]
    results = list(map(result_of, states))
    if as_json:
        out_json(results, indent=2)
        return
    if not rows:
        err("No runs here yet. --all lists those of every workspace.")
    for row, state, result in zip(rows, states, results, strict=True):
        started = time.strftime("%Y-%m-%d %H:%M", time.localtime(row.created_at))
        status = "undone" if result.undone else status_word(state)
        cost = "" if result.usage.cost_usd is None else f"${result.usage.cost_usd:.4f}"
        out(f"{row.id[:8]}  {started}  {status:<11}  {cost:>7}  {one_line(result.goal, 60)}")


async def _delete(runs: Runs, doomed: list[RunRow], as_json: bool) -> None:
    deleted = [row.id for row in await runs.delete(doomed)]
    await runs.journal.shrink()
    kept = sorted({row.id for row in doomed} - set(deleted))
    if as_json:
        out_json({"deleted": deleted, "kept": kept}, indent=2)
        return
    out(f"Deleted {counted(len(deleted), 'run')}.")
    if kept:
        err(f"Kept, since later runs follow them up or refresh them: {', '.join(kept)}", "warn")
