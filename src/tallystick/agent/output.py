"""Typed output: reading an answer as JSON that matches the user's schema."""

import re
from collections.abc import Callable

import msgspec

from tallystick.core.errors import TallyError
from tallystick.core.messages import Json

_FENCED = re.compile(r"```(?:json)?\s*\n(.*)```", re.DOTALL | re.IGNORECASE)

OutputCheck = Callable[[object], object]
"""A further check on output that matches its schema. It raises `InvalidOutput`."""


class InvalidOutput(TallyError):
    pass


def check_schema(schema: Json) -> None:
    from tallystick.agent.output_schema import check

    check(schema)


def parse_output(answer: str, schema: Json | None) -> object:
    if schema is None:
        return None
    fenced = _FENCED.fullmatch(answer.strip())
    try:
        value = msgspec.json.decode(fenced[1] if fenced else answer)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidOutput(f"The answer is not JSON: {error}.") from error
    from tallystick.agent.output_schema import mismatch

    if problem := mismatch(schema, value):
        raise InvalidOutput(problem)
    return value
