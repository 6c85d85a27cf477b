"""Describing a Python type to a model as JSON Schema, and converting values to and from JSON.

msgspec knows the standard types. Paths and pydantic models are added here, the latter by their
methods, so that pydantic is never imported.
"""

from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import PurePath
from typing import Any

import msgspec

from tallystick.core.messages import Json

MAX_ITEMS = 1_000_000
"""The most items taken from an iterator, which may be infinite."""


class Custom(type):
    """A type that is only a schema, and a function that reads a value or raises `ValueError`."""

    schema: Json
    read: Callable[[Any], object]

    @classmethod
    def of(cls, schema: Json, read: Callable[[Any], object]) -> "Custom":
        return cls("Custom", (), {"schema": schema, "read": read})

    def __instancecheck__(cls, value: object) -> bool:
        """Accept anything, because msgspec checks the type of what `read` returns."""
        return True


def schema_of(kind: Any) -> Json:
    """Raises `TypeError` for a type that has no JSON form."""
    nested: Json = {}

    def describe(custom: Any) -> Json:
        if isinstance(custom, Custom):
            nested.update(custom.schema.get("$defs", {}))
            return {key: value for key, value in custom.schema.items() if key != "$defs"}
        if not hasattr(custom, "model_json_schema"):
            if custom is object:
                return {}
            if issubclass(custom, PurePath):
                return {"type": "string"}
            raise TypeError(f"{custom.__name__} has no JSON form")
        template = f"#/$defs/{custom.__name__}.{{model}}"
        try:
            described: Json = custom.model_json_schema(ref_template=template)
        except RuntimeError as error:
            raise TypeError(f"{custom.__name__} has no JSON form: {error}") from error
        for name, definition in described.pop("$defs", {}).items():
            nested[f"{custom.__name__}.{name}"] = definition
        return described

    schema = msgspec.json.schema(kind, schema_hook=describe)
    definitions = schema.pop("$defs", {}) | nested
    if reference := schema.pop("$ref", None):
        name = reference.removeprefix("#/$defs/")
        schema = definitions[name] | schema
        if msgspec.json.encode(reference) not in msgspec.json.encode(definitions):
            del definitions[name]
    return schema | {"$defs": definitions} if definitions else schema


def from_json(value: object, kind: Any) -> Any:
    """Raises `msgspec.ValidationError`. A number in quotes is taken for the number."""
    return msgspec.convert(value, kind, strict=False, dec_hook=_read_custom)


def to_json(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=_write_custom)


def _read_custom(kind: Any, value: object) -> object:
    if kind is object:
        return value
    if isinstance(kind, Custom):
        return kind.read(value)
    if hasattr(kind, "model_validate_json"):
        return kind.model_validate_json(msgspec.json.encode(value))
    return kind(value)


def _write_custom(value: Any) -> object:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    # The text of a pandas table or a NumPy array leaves out its middle.
    if hasattr(value, "to_csv"):
        return value.to_csv()
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "keys") and hasattr(value, "__getitem__"):
        return dict(value)
    is_key = isinstance(value, tuple | frozenset)  # As a value, msgspec writes these itself.
    if is_key or not isinstance(value, Iterable) or _has_own_text(value):
        return str(value)
    items = list(islice(value, MAX_ITEMS + 1))
    if len(items) > MAX_ITEMS:
        raise ValueError(f"it gave more than {MAX_ITEMS:,} items")
    return items


def _has_own_text(value: object) -> bool:
    """Whether the value defines `__str__`. An IP network, say, is better named than listed."""
    return type(value).__str__ is not object.__str__
