import asyncio
import contextvars
import dataclasses
import datetime
import enum
import functools
import threading
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal, TypedDict

import msgspec
import numpy
import pydantic
import pytest

from tallystick import Agent, FunctionTool, ToolError, UsageError
from tallystick.testing import call
from tests.doubles import gemini as google


class Colour(enum.Enum):
    RED = "red"


@dataclasses.dataclass
class Point:
    x: int


class Pair(TypedDict):
    left: str


class Line(pydantic.BaseModel):
    price: Decimal


class Order(pydantic.BaseModel):
    lines: list[Line]

    @pydantic.field_validator("lines")
    @classmethod
    def _not_empty(cls, lines):
        if not lines:
            raise ValueError("an order needs a line")
        return lines


VALUES = [
    (int, 3, 3),
    (int | None, None, None),
    (Literal["a", "b"], "b", "b"),
    (Colour, "red", Colour.RED),
    (datetime.date, "2026-02-28", datetime.date(2026, 2, 28)),
    (Decimal, "0.10", Decimal("0.10")),
    (Path, "a/b", Path("a/b")),
    (tuple[int, str], [1, "a"], (1, "a")),
    (list[Point], [{"x": 1}], [Point(1)]),
    (Pair, {"left": "a"}, {"left": "a"}),
    (Order, {"lines": [{"price": "1.5"}]}, Order(lines=[Line(price=Decimal("1.5"))])),
    (Line | None, {"price": "2"}, Line(price=Decimal(2))),
]


@pytest.mark.parametrize(("kind", "sent", "value"), VALUES)
def test_a_type_works_as_an_argument_a_result_and_the_output(gemini, folder, kind, sent, value):
    received = []

    def keep(item: kind):
        received.append(item)
        return [item]

    gemini.script(google.call("keep", item=sent), msgspec.json.encode(sent).decode())
    with Agent(workspace=folder, tools=[keep], numbers="off") as agent:
        result = agent.run_sync("Go.", output_type=kind)
    assert (result.error_message, received, result.output) == (None, [value], value)
    assert msgspec.json.decode(result.steps[0].result) == [result.to_dict()["output"]] == [sent]


def test_the_signature_and_docstring_tell_the_model(scripted):
    def rate(currency: Annotated[str, "An ISO code."], days: int = 1) -> float:
        """Give the rate."""

    agent = scripted("Hi.", tools=[rate], enabled_tools=["rate"])
    agent.run_sync("Hi")
    (tool,) = agent.model.requests[0].tools
    assert (tool.description, tool.schema["required"]) == ("Give the rate.", ["currency"])
    assert tool.schema["properties"]["currency"]["description"] == "An ISO code."


def test_methods_partials_objects_and_decorated_functions_are_tools(scripted):
    class Shop:
        def price(self, n: int, /) -> int:
            return n * 2

        async def __call__(self) -> object:
            return numpy.arange(3)

    def greet(greeting: str, name: str) -> str:
        return f"{greeting} {name}"

    async def late() -> str:
        return "late"

    wrapped = functools.wraps(late)(lambda: late())
    tools = [Shop().price, Shop(), functools.partial(greet, greeting="Hi"), wrapped]
    calls = [call("price", n="4"), call("Shop"), call("greet", name="Al"), call("late")]
    steps = scripted(calls, "Done.", tools=tools).run_sync("Go.").steps
    assert [step.result for step in steps] == ["8", "[0,1,2]", "Hi Al", "late"]


def test_null_means_the_default_unless_the_type_takes_it(scripted):
    def pick(size: int = 5, limit: int | None = 9, where: Path = Path("here")) -> str:
        return f"{size} {limit} {where}"

    agent = scripted(call("pick", size=None, limit=None, where=None), "Done.", tools=[pick])
    assert agent.run_sync("Go.").steps[0].result == "5 None here"


@pytest.mark.parametrize(
    ("args", "raised", "words"),
    [
        ({"n": "many"}, None, "wrong arguments for fail"),
        ({"n": None}, None, "It takes: n."),
        ({"n": 1}, ToolError("Try 2."), "Error: Try 2."),
        ({"n": 1}, KeyError("k"), "fail failed: KeyError"),
        ({"n": 1}, StopIteration(), "StopIteration"),
        ({"n": 1}, SystemExit(1), "SystemExit"),
    ],
)
@pytest.mark.parametrize("is_async", [False, True])
def test_a_failure_goes_to_the_model(scripted, args, raised, words, is_async):
    def fail(n: int) -> None:
        raise raised

    async def fail_later(n: int) -> None:
        raise raised

    tool = FunctionTool(fail_later if is_async else fail, name="fail")
    result = scripted(call("fail", **args), "Done.", tools=[tool]).run_sync("Go.")
    assert result.answer == "Done." and result.steps[0].is_error
    assert words in result.steps[0].result


def _variadic(*numbers: int): ...
def _unsendable(lock: threading.Event): ...
def _generator():
    yield


@pytest.mark.parametrize(
    ("tool", "words"),
    [
        (lambda: 1, "can't name a tool"),
        (_variadic, "name each parameter"),
        (_unsendable, "its parameter lock"),
        (_generator, "generator"),
        (FunctionTool(lambda: 1, name="calculator"), "two tools are named calculator"),
    ],
)
def test_what_cannot_be_a_tool_is_refused_at_once(tool, words):
    with pytest.raises(UsageError, match=words):
        Agent(tools=[tool])


async def test_blocking_tools_stall_neither_the_loop_nor_each_other(scripted):
    meeting = threading.Barrier(41, timeout=50)

    def meet() -> None:
        meeting.wait()

    agent = scripted(*[call("meet")] * 40, *["Met."] * 40, tools=[meet])
    *results, _ = await asyncio.gather(
        *(agent.run("Meet.") for _ in range(40)), asyncio.to_thread(meeting.wait)
    )
    assert not any(result.steps[0].is_error for result in results)


async def test_tools_see_the_callers_loop_and_context(scripted):
    user, loop = contextvars.ContextVar("user"), asyncio.get_running_loop()

    async def here() -> str:
        return f"{asyncio.get_running_loop() is loop} {user.get()}"

    def there() -> str:
        return user.get()

    user.set("al")
    result = await scripted([call("here"), call("there")], "Done.", tools=[here, there]).run("Go.")
    assert [step.result for step in result.steps] == ["True al", "al"]


def test_only_a_read_only_tool_is_offered_in_a_read_only_run(scripted):
    tools = [
        FunctionTool(lambda: 1, name="look", read_only=True),
        FunctionTool(lambda: 2, name="act"),
    ]
    agent = scripted([call("look"), call("act")], "Done.", tools=tools, read_only=True)
    assert [step.is_error for step in agent.run_sync("Go.").steps] == [False, True]


def test_what_the_type_refuses_goes_back_to_the_model(scripted):
    agent = scripted('{"lines": []}', '{"lines": [{"price": 2}]}', numbers="off")
    assert agent.run_sync("Order.", output_type=Order).output.lines == [Line(price=Decimal(2))]
    assert "an order needs a line" in agent.model.requests[1].history.turns[-1].text


def test_output_that_is_never_valid_is_a_failure_with_no_output(scripted):
    result = scripted(*['"2026-02-30"'] * 3).run_sync("When?", output_type=datetime.date)
    assert (result.status, result.error, result.output) == ("failed", "invalid_output", None)


@pytest.mark.parametrize(
    "asked",
    [
        {"output_type": {"type": "object"}},
        {"output_schema": Point},
        {"output_type": Point, "output_schema": {}},
        {"output_type": threading.Event},
    ],
)
def test_a_wrong_request_for_output_is_refused(scripted, asked):
    with pytest.raises(UsageError, match="output_"):
        scripted().run_sync("Go.", **asked)
