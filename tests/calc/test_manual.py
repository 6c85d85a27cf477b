"""The manual's examples and tables, held to what the calculator does."""

import re
import shlex
from pathlib import Path

import pytest

from tallystick.calc import CalcError, calculate
from tallystick.calc.functions import FUNCTIONS
from tallystick.cli.main import main

MANUAL = (Path(__file__).parents[2] / "docs" / "calculator.md").read_text("utf-8")


def rows(after):
    table = re.search(r"(?:^\|.*\n)+", MANUAL.partition(after)[2], re.MULTILINE)[0]
    return [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]


def quoted(cell):
    return re.findall("`(.+?)`", cell)


def test_the_commands_print_what_is_shown(capsys):
    examples = re.findall(r"^\$ tally (.*)\n(.*)", MANUAL, re.MULTILINE)
    assert examples
    for command, shown in examples:
        with pytest.raises(SystemExit):
            main(shlex.split(command))
        assert "".join(capsys.readouterr()) == shown + "\n"


def test_the_conventions_give_the_values_shown():
    for expression, value, _ in rows("## Conventions"):
        assert calculate(expression.strip("`")).text == value


def test_each_ambiguity_is_refused_and_its_rewrites_are_not():
    for expression, rewrites in rows("refused as ambiguous"):
        with pytest.raises(CalcError, match="ambiguous"):
            calculate(expression.strip("`"))
        assert all(calculate(each).text for each in quoted(rewrites))


def test_every_function_listed_exists():
    listed = {each.partition("(")[0] for _, cell in rows("## Functions") for each in quoted(cell)}
    assert listed <= FUNCTIONS.keys()
