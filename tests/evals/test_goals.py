"""The goals can be met, and are not met by doing nothing."""

import csv
import io
from decimal import Decimal

import pytest

from evals.checks import Attempt, gives
from evals.goals import PARTS, goals_in
from evals.workspaces import TABLES, calculator
from tallystick.calc import calculate

GOALS = {goal.name: goal for part in PARTS for goal in goals_in(part)}


def column(file, name, **where):
    rows = csv.DictReader(io.StringIO(TABLES[file]))
    return [Decimal(row[name]) for row in rows if where.items() <= row.items()]


def test_a_third_of_at_least_forty_is_set_aside():
    first, development, aside, *others = map(goals_in, PARTS)
    assert len(GOALS) == len(first + development + aside) + sum(map(len, others))
    assert len(development) == 2 * len(aside) >= 28


@pytest.mark.parametrize("name", GOALS)
def test_saying_the_goal_back_meets_none(name, tmp_path):
    goal = GOALS[name]
    goal.lay_out(tmp_path / name)
    assert not goal.is_met(Attempt(f"Done: {goal.text}", tmp_path / name))


@pytest.mark.parametrize(
    ("name", "expression"),
    [
        ("money-split", "186.40 * 1.18 / 4"),
        ("money-discount", "1250 * 0.7 * 1.08"),
        ("money-monthly", "5000 * (1 + 0.036 / 12)^48"),
        ("money-overtime", "(40 + 6 * 1.5) * 22.5"),
        ("table-total", str(sum(column("expenses.csv", "cost")))),
        ("table-filter", str(sum(column("sales.csv", "amount", region="North")))),
        ("table-mean", f"{sum(column('scores.csv', 'score'))} / 5"),
        ("table-product", "120 * 0.35 + 48 * 2.75 + 15 * 6.40"),
    ],
)
def test_the_right_value_meets_it_unless_a_file_was_harmed(name, expression, tmp_path):
    goal, workspace = GOALS[name], tmp_path / name
    goal.lay_out(workspace)
    answer = f"It is {calculate(expression).text}."
    assert goal.is_met(Attempt(answer, workspace))
    assert not goal.is_met(Attempt(answer, workspace, completed=False))
    for path in goal.files:
        (workspace / path).write_text("")
        assert not goal.is_met(Attempt(answer, workspace))


def test_the_mended_calculator_meets_the_repair(tmp_path):
    goal, workspace = GOALS["repair-precedence"], tmp_path / "repair"
    goal.lay_out(workspace)
    (workspace / "pkg/calculator.py").write_text(calculator()["pkg/calculator.py"])
    assert goal.is_met(Attempt("", workspace))


def test_a_value_is_matched_at_its_own_precision(tmp_path):
    texts = ["$1,102.50", "1102.5", "1102.504", "1102.51", "1102", "11102.50"]
    assert [gives("1102.50")(Attempt(text, tmp_path)) for text in texts] == [True] * 3 + [False] * 3
