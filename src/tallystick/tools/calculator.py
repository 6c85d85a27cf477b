"""The calculator as the model sees it.

Both tools run in a thread, and import the calculator only when they are first called.
"""

import json
from typing import Annotated

from msgspec import Meta

from tallystick.core.errors import TallyError, ToolError
from tallystick.core.facts import Calculated
from tallystick.core.function_tool import tool
from tallystick.core.messages import Json, Outcome
from tallystick.core.tool import Tool


@tool("read")
def calculator(
    expression: Annotated[str, Meta(description="For example 1200 * (1 + 4%)^3")] | None = None,
    expressions: Annotated[list[str], Meta(description="Several at once")] | None = None,
    digits: Annotated[int, Meta(description="Significant digits, if 16 are too few")] | None = None,
) -> Outcome:
    """Do arithmetic exactly: + - * / ^ %, sqrt, log, round(x, 2), sum, mean and more."""
    if expression and expressions:
        raise ToolError("give either 'expression' or 'expressions', not both.")
    if expression is None and expressions is None:
        raise ToolError("missing required parameter. Provide either 'expression' or 'expressions'.")
    if expression is not None and not expressions:
        answer = _answer(expression, digits)
        return Outcome(_encode(answer), facts=_facts([answer], digits))
    answers = _answers(expressions or [], digits)
    text = _encode({"results": answers})
    facts = _facts(answers, digits)
    return (
        Outcome(text, facts=facts) if facts else Outcome.failure(f"every expression failed: {text}")
    )


@tool("read", alias_of="calculator")
def calculate(expression: str) -> Outcome:
    """Do arithmetic exactly, and return the value alone."""
    answer = _answer(expression, None)
    return Outcome(answer["text"], facts=_facts([answer], None))


def _answer(expression: str, digits: int | None) -> Json:
    (answer,) = _answers([expression], digits)
    if "error" in answer:
        raise ToolError(answer["error"])
    return answer


def _answers(expressions: list[str], digits: int | None) -> list[Json]:
    from tallystick.calc.batch import answer_all

    try:
        return answer_all(expressions, digits)
    except TallyError as error:
        raise ToolError(str(error)) from error


def _facts(answers: list[Json], digits: int | None) -> tuple[Calculated, ...]:
    from tallystick.calc import operands

    return tuple(
        Calculated(answer["expression"], answer["text"], operands(answer["expression"]), digits)
        for answer in answers
        if "error" not in answer
    )


def _encode(reply: Json) -> str:
    return json.dumps(reply, ensure_ascii=False)


TOOLS: tuple[Tool, ...] = (calculator, calculate)
