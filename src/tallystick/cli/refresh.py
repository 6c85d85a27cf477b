"""`tally refresh`: doing a run's work again on today's files, with no model."""

import re

import click

from tallystick.cli.display import print_answer
from tallystick.cli.options import json_option, run_argument, workspace_option
from tallystick.cli.receipt import receipt_lines, refresh_lines
from tallystick.cli.stored_run import with_run
from tallystick.cli.terminal import err, is_interactive, one_line, out, out_json
from tallystick.core.state import RunState
from tallystick.runtime.refresh.request import Request
from tallystick.views.result import result_of

_FAILED, _NEEDS_REVIEW = 1, 4
_WIDTH = 400
# A word such as "face" is hexadecimal too, so a short id must have a digit.
_RUN_ID = re.compile(r"(?=.*[0-9])[0-9a-f]{4,16}|[0-9a-f]{8,16}")


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    swaps = {}
    for each in given:
        old, _sign, new = each.partition("=")
        if not (old and new) or old in swaps:
            raise click.BadParameter(f"give OLD=NEW, once for each file, not {each!r}")
        swaps[old] = new
    return swaps


@click.command("refresh")
@run_argument
@workspace_option
@json_option
@click.option(
    "--with",
    "swaps",
    multiple=True,
    metavar="OLD=NEW",
    callback=_pairs,
    help="Read NEW wherever the run read OLD. May be repeated.",
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@click.option("--include-edited", is_flag=True, help="Also update files that you have edited.")
@click.option("--no-sandbox", is_flag=True, help="Run the scripts unconfined.")
def command(
    run: str | None,
    workspace: str | None,
    as_json: bool,
    swaps: dict[str, str],
    dry_run: bool,
    include_edited: bool,
    no_sandbox: bool,
) -> int:
    """Do RUN's work again on today's files, and update its numbers. No model is asked.

    Exits 4 if anything needs your review. If a call fails, it exits 1 and no file is changed.
    """
    may_ask = is_interactive() and not (as_json or dry_run)
    request = Request(swaps, dry_run, include_edited, no_sandbox, _confirm if may_ask else None)
    state = with_run(workspace, run, lambda runs, row: runs.refresh(row.id, request))
    result = result_of(state)
    if as_json:
        out_json(result, indent=2)
    elif state.status == "completed":
        _print(state)
    else:
        err(f"Error: {state.ending.error_message}", "bad")
    if state.status != "completed":
        return _FAILED
    return _NEEDS_REVIEW if result.review else 0


def takes(args: list[str]) -> bool:
    """Whether `args` are meant for this command: its options, and at most one run id."""
    names = {word.partition("=")[0] for word in args}
    if names & {"-h", "--help", "--with", "--dry-run", "--include-edited"}:
        return True
    try:
        run = command.make_context("refresh", list(args)).params["run"]
    except click.UsageError:
        return False
    return run is None or bool(_RUN_ID.fullmatch(run))


def _confirm(paths: list[str]) -> bool:
    err(one_line(f"You have edited {', '.join(paths)} since the run.", _WIDTH), "warn")
    err("A report keeps your words and gets new numbers. Any other file is made anew.")
    return click.confirm("Update these too?", default=False, err=True)


def _print(state: RunState) -> None:
    if state.ending.answer:
        print_answer(state.ending.answer)
        out()
    for line, style in refresh_lines(state):
        out(line, style)
    if state.run_id:
        for line, style in receipt_lines(state):
            out(line, style)
        return
    for change in state.changes:
        out(one_line(f"Would be {change.kind}: {change.path}", _WIDTH))
    out("This was a dry run. Nothing was written.", "bold")
