"""`tally undo`: restoring the files that a run changed."""

from collections import Counter
from collections.abc import Sequence

import click

from tallystick.cli.options import json_option, run_argument, workspace_option
from tallystick.cli.setup import prepare
from tallystick.cli.terminal import out, out_diff, out_json, visible
from tallystick.core.wording import first_few
from tallystick.runtime.event_loop import run_to_end
from tallystick.runtime.runs import open_runs
from tallystick.workspace.names import ancestors
from tallystick.workspace.undo import LeftAlone, UndoReport

_CHECK_FAILED = 4
_LISTED = 20
_DONE = {"created": "brought back", "modified": "restored", "deleted": "removed"}
_TO_DO = {"created": "bring back", "modified": "restore", "deleted": "remove"}


@click.command("undo")
@run_argument
@workspace_option
@json_option
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@click.option("--redo", is_flag=True, help="Take the undo back.")
@click.option(
    "--force", is_flag=True, help="Also replace files edited since. --redo brings them back."
)
def command(
    run: str | None, workspace: str | None, as_json: bool, dry_run: bool, redo: bool, force: bool
) -> int:
    """Restore the files that RUN changed, by default the workspace's latest run.

    A file that has been edited since is left alone, and the exit status is then 4.
    """
    settings, chosen = prepare(workspace)

    async def carry_out() -> UndoReport:
        async with open_runs(settings) as runs:
            row = await runs.find(run, chosen.path)
            return await runs.undo(
                row.id,
                dry_run=dry_run,
                redo=redo,
                force=force,
                workspace=chosen.path,
                is_named=bool(run and workspace),
            )

    report = run_to_end(carry_out())
    if as_json:
        out_json(report, indent=2)
    else:
        print_report(report)
    return 0 if report.is_complete else _CHECK_FAILED


def print_report(report: UndoReport) -> None:
    if report.dry_run and report.diff:
        out_diff(report.diff)
        out()
    # A path that was brought back or removed along with its folder is counted, not listed.
    whole = {each.path for each in report.restored if each.kind != "modified"}
    tops = {
        each.path: next((path for path in ancestors(each.path) if path in whole), each.path)
        for each in report.restored
    }
    inside = Counter(top for path, top in tops.items() if path != top)
    listed = [each for each in report.restored if tops[each.path] == each.path]
    for each in listed[:_LISTED]:
        verb = f"would {_TO_DO[each.kind]}" if report.dry_run else _DONE[each.kind]
        held = f", with {inside[each.path]:,} in it" * (each.path in inside)
        out(f"  {verb} {_shown(each.path)}{held}")
    if len(listed) > _LISTED:
        out(f"  and {len(listed) - _LISTED:,} more, which --json lists")
    _print_left("conflict, left alone", report.conflicts)
    _print_left("can't be restored", report.unrestorable)
    if any("changed since" in each.reason for each in report.conflicts):
        out("  --force replaces what has changed since, and first keeps a copy for --redo.", "dim")
    if report.caches:
        out(f"  caches, left as they are: {_shown(first_few(report.caches, 5))}", "dim")
    out(_summary(report), "bold")


def _print_left(label: str, paths: Sequence[LeftAlone]) -> None:
    for left in paths[:_LISTED]:
        out(f"  {label}: {_shown(left.path)} ({_shown(left.reason)})", "warn")
    if len(paths) > _LISTED:
        out(f"  {label}: {len(paths) - _LISTED:,} more, which --json lists", "warn")


def _summary(report: UndoReport) -> str:
    run = report.run_id[:8]
    verb, done = ("redo", "Redid") if report.redo else ("undo", "Undid")
    if not report.restored and report.is_complete:
        return f"Nothing to {verb} in run {run}. `tally runs` lists the others."
    if report.dry_run:
        return "This was a dry run: nothing was changed."
    if not report.restored:
        return f"Could not {verb} run {run}: nothing was changed."
    extent = "run" if report.is_complete else "only part of run"
    way_back = "" if report.redo else f" `tally undo {run} --redo` takes this back."
    return f"{done} {extent} {run}.{way_back}"


def _shown(path: str) -> str:
    return visible(path).replace("\n", "\\n")
