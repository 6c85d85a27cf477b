"""`tally sql`: one query on the workspace's tables, with no model."""

import re
import unicodedata
from decimal import Decimal
from typing import TYPE_CHECKING

import click

from tallystick.cli.options import json_option, workspace_option
from tallystick.cli.setup import prepare
from tallystick.cli.terminal import err, out, out_json, visible
from tallystick.core.errors import UsageError
from tallystick.runtime.workspaces import TOO_BROAD
from tallystick.tables.limits import MAX_RESULT_ROWS
from tallystick.tables.text import line_text
from tallystick.workspace.paths import Workspace

if TYPE_CHECKING:
    from tallystick.tables.results import QueryResult

_SHOWN_ROWS = 200
_MAX_PADDED_WIDTH = 60
_COMMENT = re.compile(r"\A(\s|--.*|/\*[\s\S]*?\*/)*")
_QUERY_START = re.compile(
    r"[( ]*(select|with|from|values|describe|summarize|(un)?pivot|table)\b", re.I
)
# These statements are refused, but a user who types one means `tally sql` and not a goal.
_OTHER_STATEMENT = re.compile(
    r"(insert|update|delete|create|drop|alter|copy|attach|install|load|set|pragma|call|show|export)"
    r"\s.*[;'=(]|[A-Z]{3,} ",
    re.DOTALL,
)


@click.command("sql")
@workspace_option
@json_option
@click.option(
    "--max-rows",
    metavar="N",
    type=click.IntRange(0, 10**9),
    help=f"Most rows to print. Default: {_SHOWN_ROWS}, or {MAX_RESULT_ROWS:,} with --json.",
)
@click.argument("sql", metavar="QUERY")
def command(sql: str, workspace: str | None, as_json: bool, max_rows: int | None) -> None:
    """Run one SELECT, in DuckDB's dialect. Quote it, and name a table by its file:

    \b
      tally sql "SELECT region, sum(amount) FROM 'sales.csv' GROUP BY 1"
      tally sql "SUMMARIZE SELECT * FROM 'book.xlsx#Sheet2'"

    Notes on how the files were read, and warnings, go to standard error.
    """
    from tallystick.tables.query import run_interruptibly

    settings, chosen = prepare(workspace)
    if not chosen.files:
        raise UsageError(TOO_BROAD)
    usual = MAX_RESULT_ROWS if as_json else _SHOWN_ROWS
    limit = usual if max_rows is None else max_rows
    result = run_interruptibly(sql, Workspace(chosen.path, settings.home), limit)
    if as_json:
        out_json(result.to_dict())
        return
    _print_table(result)
    for note in result.notes:
        err(f"Note: {visible(note)}", "dim")
    for warning in result.warnings:
        err(f"Warning: {visible(warning)}", "warn")


def takes(args: list[str]) -> bool:
    """Whether `args` are meant for this command: its options, and at most one query."""
    if "--help" in args or "-h" in args:
        return True
    try:
        sql = command.make_context("sql", list(args)).params["sql"]
    except click.MissingParameter:
        return True
    except click.UsageError:
        return False
    text = _COMMENT.sub("", sql)
    is_misspelt = re.search(r"\bfrom\s+'", text, re.IGNORECASE)
    return bool(_QUERY_START.match(text) or _OTHER_STATEMENT.match(text) or is_misspelt)


def _print_table(result: "QueryResult") -> None:
    lines = [[visible(line_text(value)) for value in row] for row in (result.columns, *result.rows)]
    widths = [min(_MAX_PADDED_WIDTH, max(map(_width, cells))) for cells in zip(*lines, strict=True)]
    to_right = [
        any(type(row[at]) in (int, float, Decimal) for row in result.rows)
        for at in range(len(widths))
    ]
    for index, cells in enumerate(lines):
        padding = [" " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)]
        padded = zip(cells, padding, to_right, strict=True)
        line = "  ".join(space + cell if right else cell + space for cell, space, right in padded)
        out(line.rstrip(), "" if index else "bold")
    if len(result.rows) < result.row_count:
        out(f"({result.cut_notice}; see --max-rows)")
    elif not result.rows:
        out("(no rows)")


def _width(text: str) -> int:
    """Chinese and Japanese characters take two columns of a terminal."""
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide
