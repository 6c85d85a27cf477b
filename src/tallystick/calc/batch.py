"""The calculator's request and reply as JSON, shared by the agent's tool and the MCP server."""

import time
from collections.abc import Sequence
from typing import Any

from tallystick.calc.calculation import calculate, check_digits
from tallystick.calc.errors import CalcError, excerpt
from tallystick.calc.limits import BATCH_CPU_SECONDS, MAX_BATCH, MAX_LENGTH


def answer(expression: str, digits: int | None = None) -> dict[str, Any]:
    """One expression's result, or its `error`."""
    try:
        return calculate(expression, digits=digits).as_json()
    except CalcError as error:
        return _failure(expression, error)


def answer_all(expressions: Sequence[str], digits: int | None = None) -> list[dict[str, Any]]:
    """An answer for each expression. Raises only if the request as a whole is invalid."""
    if digits is not None:
        check_digits(digits)
    if not expressions:
        raise CalcError("'expressions' array cannot be empty", 'give one or more, as in ["2 + 3"]')
    if len(expressions) > MAX_BATCH:
        raise CalcError("too many expressions", f"send at most {MAX_BATCH:,} at a time")
    deadline = time.thread_time() + BATCH_CPU_SECONDS
    late = CalcError("too much work for one batch", "send this expression again")
    return [
        answer(expression, digits) if time.thread_time() < deadline else _failure(expression, late)
        for expression in expressions
    ]


def _failure(expression: str, error: CalcError) -> dict[str, Any]:
    shown = expression if len(expression) < MAX_LENGTH else excerpt(expression)
    return {"expression": shown, "error": str(error)}
