"""Typed output: reading an answer as JSON that matches the user's schema."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

import msgspec

from tallystick.core.errors import TallyError, UsageError
from tallystick.core.messages import Json
from tallystick.core.shortening import clip

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

_FENCED = re.compile(r"```(?:json)?\s*\n(.*)```", re.DOTALL | re.IGNORECASE)
_PATTERN_SECONDS = 2

OutputCheck = Callable[[object], object]
"""A further check on output that matches its schema. It raises `InvalidOutput`."""


class InvalidOutput(TallyError):
    pass


def check_schema(schema: Json) -> None:
    from jsonschema import SchemaError

    try:
        _validator(schema).check_schema(schema)
    except SchemaError as error:
        raise UsageError(
            f"the output schema is not valid at {error.json_path}: {error.message}"
        ) from error
    except RecursionError as error:
        raise UsageError("the output schema is nested too deeply") from error


def parse_output(answer: str, schema: Json | None) -> object:
    if schema is None:
        return None
    from referencing.exceptions import Unresolvable

    fenced = _FENCED.fullmatch(answer.strip())
    try:
        value = msgspec.json.decode(fenced[1] if fenced else answer)
        faults = list(islice(_validator(schema).iter_errors(value), 5))
    except msgspec.DecodeError as error:
        raise InvalidOutput(f"The answer is not JSON: {error}.") from error
    except (Unresolvable, RecursionError) as error:
        raise InvalidOutput(f"The schema's references can't be followed: {error}.") from error
    if faults:
        listed = "; ".join(f"{fault.json_path}: {clip(fault.message, 200)}" for fault in faults)
        raise InvalidOutput(f"The answer does not match the schema: {listed}.")
    return value


def _validator(schema: Json) -> "Validator":
    from jsonschema import Draft202012Validator
    from jsonschema.validators import extend, validator_for
    from referencing import Registry

    named = isinstance(schema.get("$schema"), str)
    kind = validator_for(schema, Draft202012Validator) if named else Draft202012Validator
    kind = extend(kind, {"pattern": _match_pattern})  # type: ignore[no-untyped-call]
    # An empty registry, so that a `$ref` can't make this process fetch a URL.
    validator: Validator = kind(schema, registry=Registry())
    return validator


def _match_pattern(
    validator: "Validator", pattern: str, value: object, schema: Json
) -> Iterator["ValidationError"]:
    """`re` can backtrack for ever, holding the interpreter and so every other run with it."""
    import regex
    from jsonschema import ValidationError

    try:
        if isinstance(value, str) and not regex.search(pattern, value, timeout=_PATTERN_SECONDS):
            yield ValidationError(f"{value!r} does not match {pattern!r}")
    except TimeoutError as error:
        raise InvalidOutput(f"The pattern {pattern!r} takes too long on the answer.") from error
