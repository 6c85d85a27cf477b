"""`tally calc`: the calculator, for one expression or for a line at a time."""

import io
import json
import sys

import click

from tallystick.calc import CalcError, calculate
from tallystick.calc.batch import answer
from tallystick.calc.limits import DEFAULT_DIGITS, MAX_DIGITS
from tallystick.cli.options import json_option
from tallystick.cli.terminal import err, out


class _Command(click.Command):
    """Treats `-2^2` or `-sqrt(4)` as an expression, where click would parse it as options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for index, word in enumerate(args):
            if word == "--":
                break
            is_value = args[index - 1 : index] == ["--digits"]
            if word.startswith("-") and not (word == "-h" or word[:2] == "--" or is_value):
                args[index] = f" {word}"
        return super().parse_args(ctx, args)


@click.command("calc", cls=_Command)
@json_option
@click.option(
    "--digits",
    metavar="N",
    type=click.IntRange(1, MAX_DIGITS),
    help=f"Significant digits of a value that doesn't end. Default: {DEFAULT_DIGITS}.",
)
@click.argument("words", metavar="[EXPR]", nargs=-1)
def command(words: tuple[str, ...], as_json: bool, digits: int | None) -> int:
    """Evaluate EXPR exactly. Quote it, or the shell takes * and brackets for its own.

    With no EXPR, read one expression a line and print one result a line. The exit status is 1 if
    any was refused.
    """
    if words:
        expression = " ".join(words).strip()
        return 0 if _report(expression, digits, as_json, in_place=False) else 1
    if sys.stdin is None:
        raise click.UsageError("Give an expression: standard input is closed.")
    failed = False
    for line in map(str.strip, io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace")):
        if line and not line.startswith("#"):
            failed |= not _report(line, digits, as_json, in_place=True)
    return int(failed)


def _report(expression: str, digits: int | None, as_json: bool, *, in_place: bool) -> bool:
    """Prints the result, and returns whether the expression was accepted.

    With `in_place`, an error goes to stdout, so that each input line has one output line.
    """
    if as_json:
        reply = answer(expression, digits)
        out(json.dumps(reply))
        return "error" not in reply
    try:
        calculation = calculate(expression, digits=digits)
    except CalcError as error:
        (out if in_place else err)(f"Error: {error}", "bad")
        return False
    out(calculation.text)
    for note in calculation.notes:
        err(f"Note: {note}", "dim")
    return True
