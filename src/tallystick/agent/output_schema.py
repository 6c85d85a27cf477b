"""Checking the user's JSON Schema, and an answer against it."""

import faulthandler
import subprocess
import sys
from itertools import islice
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, SchemaError
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from tallystick.core.errors import UsageError
from tallystick.core.messages import Json
from tallystick.core.shortening import clip

_PATTERN_SECONDS = 3


def check(schema: Json) -> None:
    try:
        _validator(schema).check_schema(schema)
    except SchemaError as error:
        raise UsageError(
            f"the output schema is not valid at {error.json_path}: {error.message}"
        ) from error
    except RecursionError as error:
        raise UsageError("the output schema is nested too deeply") from error


def mismatch(schema: Json, value: object) -> str:
    """How the value fails the schema. Empty if it doesn't."""
    if b'"pattern' in msgspec.json.encode(schema):
        return _mismatch_in_subprocess(schema, value)
    return _mismatch(_validator(schema), value)


def _mismatch(validator: Validator, value: Any) -> str:
    try:
        faults = list(islice(validator.iter_errors(value), 5))
    except (Unresolvable, RecursionError) as error:
        return f"The schema's references can't be followed: {error}."
    listed = "; ".join(f"{fault.json_path}: {clip(fault.message, 200)}" for fault in faults)
    return listed and f"The answer does not match the schema: {listed}."


def _mismatch_in_subprocess(schema: Json, value: object) -> str:
    """`re` can backtrack for ever, which in this process would block every run."""
    command, given = [sys.executable, "-P", "-m", __name__], msgspec.json.encode([schema, value])
    done = subprocess.run(command, input=given, capture_output=True, check=False)
    if b"Timeout (" in done.stderr:
        return "A pattern in the schema takes too long on the answer."
    if done.returncode:
        return "The schema's patterns could not be checked."
    return done.stdout.decode()


def _validator(schema: Json) -> Validator:
    named = isinstance(schema.get("$schema"), str)
    kind = validator_for(schema, Draft202012Validator) if named else Draft202012Validator
    # An empty registry, so that a `$ref` can't make this process fetch a URL.
    validator: Validator = kind(schema, registry=Registry())
    return validator


if __name__ == "__main__":
    schema, value = msgspec.json.decode(sys.stdin.buffer.read())
    validator = _validator(schema)
    # This timer fires while the interpreter is busy, and even if the parent has been killed.
    faulthandler.dump_traceback_later(_PATTERN_SECONDS, exit=True)
    sys.stdout.buffer.write(_mismatch(validator, value).encode())
