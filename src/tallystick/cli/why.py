"""`tally show --why`: the explanation of a number."""

import textwrap

import click

from tallystick.cli.stored_run import with_run
from tallystick.cli.terminal import one_line, out, out_json
from tallystick.core.errors import UsageError
from tallystick.core.journal import RunRow
from tallystick.receipts.explain.results import Why
from tallystick.runtime.runs import Runs
from tallystick.views.why import Item, changed_notice, heading_of, items_of

_CELL_CHARS = 28
_STYLES = {"plain": "", "soft": "dim", "warn": "warn", "code": "info"}


def show_why(
    workspace: str | None, run: str | None, number: str, *, csv: str | None, as_json: bool
) -> None:
    async def ask(runs: Runs, row: RunRow) -> tuple[Why, bytes]:
        if csv:
            return await runs.rows_behind(row.id, number)
        return await runs.why(row.id, number), b""

    why, rows = with_run(workspace, run, ask)
    if csv == "-":
        click.echo(changed_notice(why), err=True, nl=bool(why.changed_files))
        click.echo(rows, nl=False)
        return
    if csv:
        _save(csv, rows)
    if as_json:
        out_json(why, indent=2)
    else:
        _print_why(why)
        if csv:
            out(f"\nSaved all the rows in {csv}.")


def _save(path: str, rows: bytes) -> None:
    """Saving is not part of a run and can't be undone, so it must not replace a file."""
    try:
        with open(path, "xb") as file:
            file.write(rows)
    except OSError as error:
        raise UsageError(f"cannot save the rows in {path}: {error.strerror}") from None


def _print_why(why: Why) -> None:
    if notice := changed_notice(why):
        out(f"{notice}\n", "warn")
    for at, explanation in enumerate(why.explanations):
        out("\n" * bool(at) + heading_of(explanation), "bold")
        for item in items_of(explanation):
            _print(item, "")


def _print(item: Item, indent: str) -> None:
    out(textwrap.indent(item.text, indent), _STYLES[item.tone])
    rows = [[one_line(cell, _CELL_CHARS) for cell in row] for row in item.table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for at, row in enumerate(rows):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        out(f"{indent}  {line.rstrip()}", "" if at else "dim")
    for child in item.children:
        _print(child, f"{indent}  ")
