"""Typed output: reading an answer as JSON that matches the user's schema."""

import faulthandler
import re
import subprocess
import sys
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, Any

import msgspec

from tallystick.core.errors import TallyError, UsageError
from tallystick.core.messages import Json
from tallystick.core.shortening import clip

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

_FENCED = re.compile(r"```(?:json)?\s*\n(.*)```", re.DOTALL | re.IGNORECASE)
_PATTERN_SECONDS = 3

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
    fenced = _FENCED.fullmatch(answer.strip())
    try:
        value = msgspec.json.decode(fenced[1] if fenced else answer)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidOutput(f"The answer is not JSON: {error}.") from error
    has_patterns = b'"pattern' in msgspec.json.encode(schema)
    misfit = _misfit_apart(schema, value) if has_patterns else _misfit(_validator(schema), value)
    if misfit:
        raise InvalidOutput(misfit)
    return value


def _misfit(validator: "Validator", value: Any) -> str:
    from referencing.exceptions import Unresolvable

    try:
        faults = list(islice(validator.iter_errors(value), 5))
    except (Unresolvable, RecursionError) as error:
        return f"The schema's references can't be followed: {error}."
    listed = "; ".join(f"{fault.json_path}: {clip(fault.message, 200)}" for fault in faults)
    return listed and f"The answer does not match the schema: {listed}."


def _misfit_apart(schema: Json, value: object) -> str:
    """In a process of its own: `re` can backtrack for ever, and would hold every run with it."""
    command, given = [sys.executable, "-P", "-m", __name__], msgspec.json.encode([schema, value])
    done = subprocess.run(command, input=given, capture_output=True, check=False)
    if b"Timeout (" in done.stderr:
        return "A pattern in the schema takes too long on the answer."
    return (
        "The schema's patterns could not be checked." if done.returncode else done.stdout.decode()
    )


def _validator(schema: Json) -> "Validator":
    from jsonschema import Draft202012Validator
    from jsonschema.validators import validator_for
    from referencing import Registry

    named = isinstance(schema.get("$schema"), str)
    kind = validator_for(schema, Draft202012Validator) if named else Draft202012Validator
    # An empty registry, so that a `$ref` can't make this process fetch a URL.
    validator: Validator = kind(schema, registry=Registry())
    return validator


if __name__ == "__main__":
    schema, value = msgspec.json.decode(sys.stdin.buffer.read())
    validator = _validator(schema)
    # This timer needs no interpreter, and outlives a parent that is killed.
    faulthandler.dump_traceback_later(_PATTERN_SECONDS, exit=True)
    sys.stdout.buffer.write(_misfit(validator, value).encode())
