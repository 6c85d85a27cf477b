"""Converting a Python type annotation into one that msgspec can describe and decode.

pydantic's constraints are read by their attributes, so that pydantic is never imported.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, time
from enum import Enum
from functools import partial, reduce
from operator import or_
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec
from msgspec import Meta

from tallystick.core.json_schema import Custom, from_json, schema_of, to_json
from tallystick.core.messages import Json

_LIMITS = ("gt", "ge", "lt", "le", "multiple_of", "pattern", "min_length", "max_length")
_CLOCKS = {datetime: "date-time", time: "time"}


def recast(kind: Any) -> Any:
    """Raises `TypeError` for an unsupported type. A class's fields are not converted."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _annotated(parts[0], parts[1:])
    if origin in (Union, UnionType):
        return _union([recast(part) for part in parts])
    if origin is Iterable and parts:
        return recast(list[parts[0]])  # type: ignore[valid-type]
    if isinstance(origin, type):
        recasts = tuple(map(recast, parts))
        return kind if recasts == parts else origin[recasts]  # type: ignore[index]
    if kind in (datetime, time):
        # msgspec tells the model of no format, and then refuses a time without its seconds.
        return Custom.of({"type": "string", "format": _CLOCKS[kind]}, kind.fromisoformat)
    if isinstance(kind, type) and issubclass(kind, Enum) and not issubclass(kind, str):
        names = [f"{each.value} is {each.name}" for each in kind if isinstance(each.value, int)]
        return Annotated[kind, Meta(description=", ".join(names))] if names else kind
    return kind


def is_pydantic_field(value: object) -> bool:
    return type(value).__name__ == "FieldInfo"


def _annotated(kind: Any, notes: tuple[Any, ...]) -> Any:
    metas: list[Meta] = []
    limits: Json = {}
    for note in _with_constraints(notes):
        if isinstance(note, Meta):
            metas.append(note)
        elif isinstance(note, str):
            metas.append(Meta(description=note))
        elif hasattr(note, "__get_pydantic_core_schema__"):
            raise TypeError(f"a {type(note).__name__} works only inside a pydantic model")
        else:
            given = {name: getattr(note, name, None) for name in _LIMITS}
            limits |= {name: value for name, value in given.items() if value is not None}
    kind = _limited(kind, Meta(**limits)) if limits else recast(kind)
    return Annotated[kind, *metas] if metas else kind


def _with_constraints(notes: tuple[Any, ...]) -> Iterable[Any]:
    for note in notes:
        yield from (note.description, *note.metadata) if is_pydantic_field(note) else (note,)


def _limited(kind: Any, limits: Meta) -> Any:
    if get_origin(kind) in (Union, UnionType):
        return _union([_limited(part, limits) for part in get_args(kind)])
    return kind if kind is NoneType else Annotated[recast(kind), limits]


def _union(members: list[Any]) -> Any:
    """msgspec accepts a union only if its members differ as JSON. Others become a `Custom`."""
    with suppress(TypeError):
        union = reduce(or_, members)
        msgspec.json.Decoder(union)
        return union
    schemas = [schema_of(member) for member in members]
    definitions = reduce(or_, (schema.pop("$defs", {}) for schema in schemas))
    return Custom.of({"anyOf": schemas, "$defs": definitions}, partial(_read_any, members))


def _read_any(members: list[Any], value: object) -> object:
    readings, faults = [], []
    for member in members:
        try:
            readings.append(from_json(value, member))
        except msgspec.ValidationError as error:
            faults.append(str(error))
    if not readings:
        raise ValueError("; or ".join(faults))
    return max(readings, key=partial(_fields_kept, value))


def _fields_kept(value: object, reading: object) -> int:
    """How many of the value's keys survive, as a class with only defaults accepts any object."""
    if not isinstance(value, dict):
        return 0
    kept: Json = msgspec.json.decode(to_json(reading))
    return len(value.keys() & kept)
