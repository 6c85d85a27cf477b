import asyncio
import contextvars
import dataclasses
import datetime
import enum
import functools
import ipaddress
import itertools
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import closing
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


@dataclasses.dataclass
class Margins:
    top: int = 0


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
    (Margins | Point, {"x": 1}, Point(1)),
    (list[Line | Order], [{"lines": [{"price": "2"}]}], [Order(lines=[Line(price=2)])]),
    (Path | str | None, "a", Path("a")),
    (datetime.date | str, "soon", "soon"),
    (datetime.datetime | None, "2026-02-28T09:30:00", datetime.datetime(2026, 2, 28, 9, 30)),
    (Iterable[int], [1], [1]),
    (pydantic.PositiveInt, 1, 1),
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


def test_the_model_is_told_what_numbered_choices_and_times_are(scripted):
    level = enum.Enum("Level", "LOW HIGH")

    def book(day: datetime.datetime, at: datetime.time, how: level, to: tuple = (Path("a"),)):
        return f"{day} {at} {how.name}"

    asked = call("book", day="2026-01-02", at="14:30", how=2)
    agent = scripted(asked, "Done.", tools=[book], enabled_tools=["book"])
    assert agent.run_sync("Go.").steps[0].result == "2026-01-02 00:00:00 14:30:00 HIGH"
    schema = agent.model.requests[0].tools[0].schema["properties"]
    assert schema["day"]["format"] == "date-time"
    assert schema["how"]["description"] == "1 is LOW, 2 is HIGH"


def test_pydantic_fields_and_limits_hold_in_a_signature(scripted):
    def find(
        size: pydantic.PositiveInt,
        page: Annotated[int | None, pydantic.Field(description="From 1.", ge=1)] = None,
        word: str = pydantic.Field("a", max_length=2),
        tags: list[str] = pydantic.Field(default_factory=list),  # noqa: B008
    ):
        return [size, page, word, tags]

    calls = [
        call("find", **{"size": 1} | a) for a in ({}, {"size": 0}, {"page": 0}, {"word": "abc"})
    ]
    agent = scripted(calls, "Done.", tools=[find], enabled_tools=["find"])
    right, *wrong = agent.run_sync("Go.").steps
    assert (right.result, [step.is_error for step in wrong]) == ('[1,null,"a",[]]', [True] * 3)
    assert agent.model.requests[0].tools[0].schema["properties"]["page"]["description"] == "From 1."


def test_only_the_types_that_the_model_supplies_must_be_known(scripted):
    def ask(db: "Unknown", point: "Point", **options: "Unknown") -> "Unknown":  # noqa: F821
        return f"{db} {point}"

    tool = functools.update_wrapper(functools.partial(ask, "db"), ask)
    agent = scripted(call("ask", point={"x": 1}), "Done.", tools=[tool])
    assert agent.run_sync("Go.").steps[0].result == "db Point(x=1)"


class Table:
    def to_csv(self):
        return "k,v\na,1\n"

    def tolist(self):
        return [1]


def _rows():
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        yield from db.execute("select 1 as n")


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (_rows, '[{"n":1}]'),
        (lambda: {"a": 1}.keys(), '["a"]'),
        (lambda: {(1, 2): 3}, '{"(1, 2)":3}'),
        (lambda: Decimal("0.10"), "0.10"),
        (lambda: "é".encode(), "é"),
        (lambda: Table(), "k,v\na,1\n"),
        (lambda: ipaddress.ip_network("10.0.0.0/30"), "10.0.0.0/30"),
        (
            lambda: itertools.count(),
            "Error: f failed: ValueError: it gave more than 1,000,000 items",
        ),
    ],
)
def test_the_model_gets_what_a_returned_value_holds(scripted, function, text):
    agent = scripted(call("f"), "Done.", tools=[FunctionTool(function, name="f")])
    assert agent.run_sync("Go.").steps[0].result == text


async def test_the_users_code_cannot_change_the_record_of_a_call(scripted):
    def grow(items):
        items.append("tool")
        return items

    def approve(request):
        request.args["items"].append("approver")
        return True

    agent = scripted(call("grow", items=[]), "Done.", tools=[grow], approve=approve)
    async for event in agent.stream("Go."):
        if event["type"] == "tool_call":
            event["args"].clear()
    (step,) = event["run"]["steps"]
    assert (step["args"], step["result"]) == ({"items": []}, '["tool"]')


def test_a_script_takes_python_values_and_refuses_a_list_of_replies(scripted):
    def keep(day):
        return [day]

    agent = scripted(call("keep", day=datetime.date(2026, 1, 2)), {"x": 1}, tools=[keep])
    result = agent.run_sync("Give x as 1.", output_type=Point)
    assert (result.steps[0].args, result.output) == ({"day": "2026-01-02"}, Point(1))
    with pytest.raises(UsageError, match="an argument of its own"):
        scripted([call("keep"), "Done."])


def test_output_of_type_str_is_the_answer(scripted):
    assert scripted("Plain.").run_sync("Go.", output_type=str).output == "Plain."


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
        ({"n": 1}, asyncio.CancelledError(), "was cancelled"),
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
def _hidden(item: "Unknown"): ...  # noqa: F821
def _validated(n: Annotated[int, pydantic.AfterValidator(abs)]): ...
async def _generator():
    yield


@pytest.mark.parametrize(
    ("tool", "words"),
    [
        (lambda: 1, "can't name a tool"),
        (_variadic, "name each parameter"),
        (_unsendable, "its parameter lock"),
        (_hidden, "the type of item must be known"),
        (_validated, "only inside a pydantic model"),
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
