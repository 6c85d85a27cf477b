"""The calculator as the model calls it."""

import asyncio
import json
import subprocess
import sys

import pytest

from tallystick.core.errors import ToolError
from tallystick.core.facts import Calculated
from tallystick.core.tool import ToolContext
from tallystick.tools.calculator import calculate, calculator


@pytest.fixture
def call(folder, home):
    return lambda tool=calculator, **args: tool.run(ToolContext(folder, home), args)


async def test_one_expression_gives_its_result_and_a_fact(call):
    outcome = await call(expression="1/3")
    assert json.loads(outcome.text) == {
        "expression": "1/3",
        "result": 0.3333333333333333,
        "text": "0.3333333333333333",
        "exact": False,
        "fraction": "1/3",
    }
    assert outcome.facts == (Calculated("1/3", "0.3333333333333333", ("1", "3"), fraction="1/3"),)


async def test_a_fact_has_each_literal_once_in_plain_decimal(call):
    outcome = await call(expression="-15% of $1,200.50 + 2.5e3 + 015 + .5 + 0.0", digits=20)
    (fact,) = outcome.facts
    assert (fact.operands, fact.digits) == (("15", "1200.5", "2500", "0.5", "0"), 20)


async def test_the_alias_gives_the_bare_value(call):
    outcome = await call(calculate, expression="2^10")
    assert (outcome.text, outcome.facts) == ("1024", (Calculated("2^10", "1024", ("2", "10")),))


async def test_a_failure_stays_with_its_item(call):
    outcome = await call(expressions=["2 + 3", "1 / 0", "4"])
    first, second, third = json.loads(outcome.text)["results"]
    assert first == {"expression": "2 + 3", "result": 5, "text": "5", "exact": True}
    assert second["error"].startswith("division by zero")
    assert third["result"] == 4
    assert not outcome.is_error
    assert [fact.text for fact in outcome.facts] == ["5", "4"]


async def test_a_batch_in_which_nothing_worked_is_an_error(call):
    outcome = await call(expressions=["1 / 0", "(" * 200_000])
    assert outcome.is_error
    assert outcome.text.startswith("Error: ")
    assert "division by zero" in outcome.text
    assert len(outcome.text) < 500


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ({}, "missing required parameter"),
        ({"expression": "1", "expressions": ["2"]}, "not both"),
        ({"expression": " "}, "expression cannot be empty"),
        ({"expressions": []}, "'expressions' array cannot be empty"),
        ({"expressions": ["1"] * 1001}, "too many expressions"),
        ({"expressions": ["1"], "digits": 0}, "digits must be"),
        ({"expression": "10 / 0"}, "division by zero"),
    ],
)
async def test_a_bad_request_says_what_is_wrong(call, args, expected):
    with pytest.raises(ToolError, match=expected):
        await call(**args)


@pytest.mark.slow
async def test_a_heavy_batch_is_cut_off_while_the_event_loop_keeps_turning(call):
    heavy = "a = 3^100000 / 7^50000;" + "b = a * (a + 1);" * 5000 + "1"
    task = asyncio.ensure_future(call(expressions=["1 + 1", *[heavy] * 50]))
    turns = 0
    while not task.done():
        await asyncio.sleep(0.001)
        turns += 1
    results = json.loads(task.result().text)["results"]
    assert results[0]["result"] == 2
    assert results[-1]["error"].startswith("too much work for one batch")
    assert turns > 10


@pytest.mark.parametrize(
    ("module", "absent"),
    [("tallystick.tools.calculator", {"flint"}), ("tallystick.cli.calc", {"asyncio", "msgspec"})],
)
def test_importing_loads_only_what_is_needed(module, absent):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert absent.isdisjoint(loaded)
