"""The calculator as the model sees it.

Both tools run in a thread, and import the calculator only when they are first called.
"""

import json
from typing import Annotated

from msgspec import Meta

from tallystick.core.errors import TallyError, ToolError
from tallystick.core.evidence import Evidence, Span
from tallystick.core.facts import Calculated
from tallystick.core.function_tool import tool
from tallystick.core.messages import Json, Outcome
from tallystick.core.tool import Tool

_VALUE_KEY = '"text": "'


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
        return _outcome(_encode(answer), [answer], digits)
    answers = _answers(expressions or [], digits)
    text = _encode({"results": answers})
    if all("error" in answer for answer in answers):
        return Outcome.failure(f"every expression failed: {text}")
    return _outcome(text, answers, digits)


@tool("read", alias_of="calculator")
def calculate(expression: str) -> Outcome:
    """Do arithmetic exactly, and return the value alone."""
    answer = _answer(expression, None)
    fact = _fact(answer, None)
    return Outcome(fact.text, facts=(fact,), evidence=(_evidence(fact, 0),))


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


def _outcome(text: str, answers: list[Json], digits: int | None) -> Outcome:
    """`text` is JSON that holds the answers. Only each answer's value counts as data."""
    facts = tuple(_fact(answer, digits) for answer in answers if "error" not in answer)
    evidence, start = [], 0
    for fact in facts:
        # JSON escapes the quotes in an expression, so this can only be the key.
        start = text.index(_VALUE_KEY, start) + len(_VALUE_KEY)
        evidence.append(_evidence(fact, start))
    return Outcome(text, facts=facts, evidence=tuple(evidence))


def _fact(answer: Json, digits: int | None) -> Calculated:
    from tallystick.calc import operands

    expression, fraction = answer["expression"], answer.get("fraction", "")
    return Calculated(expression, answer["text"], operands(expression), digits, fraction)


def _evidence(fact: Calculated, start: int) -> Evidence:
    value = Span(start, start + len(fact.text))
    return Evidence("calculation", fact.expression, (value,), literals=fact.operands)


def _encode(reply: Json) -> str:
    return json.dumps(reply, ensure_ascii=False)


TOOLS: tuple[Tool, ...] = (calculator, calculate)
