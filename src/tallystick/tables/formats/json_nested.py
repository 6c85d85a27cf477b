"""The types inside a JSON column of lists or objects, whose figures must be exact too."""

import json
from collections.abc import Iterator
from typing import Any

from tallystick.tables.engine import Engine
from tallystick.tables.formats.json_keys import key_spelled_twice
from tallystick.tables.sql.quoting import identifier, literal
from tallystick.tables.words import AMOUNT_KEY, CURRENCY_HEADER

_NEEDS_FLOAT = r"\.\d{7}|\d[eE]|\d{13}\."
_PLAIN_NUMBER = r"[-+]?(0|[1-9]\d{0,17})(\.\d{1,18})?"
_MOST_AMOUNTS = 40
"""An object with more amounts is a map, such as prices by day. Checking each would be slow."""


def nested_sql(engine: Engine, records: str, structure: Any, value: str) -> str:
    """SQL for the column's values. `records` is a query for its JSON in each record, as `j`."""
    if _stays_json(structure):
        return value
    [needs_float] = engine.row(
        f"SELECT bool_or(regexp_matches(j, {literal(_NEEDS_FLOAT)})) FROM ({records})"
    )
    paths = list(_quoted_amounts(structure, "$"))
    by_path = _number_types(engine, records, paths) if 0 < len(paths) <= _MOST_AMOUNTS else {}
    by_type = {"NULL": "VARCHAR", "UBIGINT": "HUGEINT"}
    by_type |= {} if needs_float else {"DOUBLE": "DECIMAL(18,6)"}
    text = json.dumps(_retyped(structure, "$", by_path, by_type))
    return f"json_transform({value}, {literal(text)})"


def currency_field(structure: Any) -> str:
    """The currency key of an object like `{"amount": 5, "currency": "EUR"}`, as SQL, or ""."""
    key = _currency_key(structure) if isinstance(structure, dict) else ""
    return identifier(key) if key and not _stays_json(structure) else ""


def _stays_json(structure: Any) -> bool:
    """DuckDB has no type for an empty object, or for keys that differ only in case."""
    return "{}" in json.dumps(structure) or bool(key_spelled_twice(structure))


def _currency_key(structure: dict[str, Any]) -> str:
    keys = (key for key, kind in structure.items() if kind == "VARCHAR")
    found = [key for key in keys if CURRENCY_HEADER.fullmatch(key.replace("Code", " code"))]
    return found[0] if len(found) == 1 else ""


def _quoted_amounts(structure: Any, path: str) -> Iterator[str]:
    """The paths of strings whose key names an amount. Other strings may be codes or versions."""
    if isinstance(structure, list):
        yield from _quoted_amounts(structure[0], f"{path}[*]")
    for key, inner in structure.items() if isinstance(structure, dict) else ():
        if not key.isidentifier():
            continue
        if AMOUNT_KEY.search(key) and inner == "VARCHAR":
            # A bare `value` may be anything, unless it has a currency.
            yield from [f'{path}."{key}"'] if key != "value" or _currency_key(structure) else ()
        else:
            yield from _quoted_amounts(inner, f'{path}."{key}"')


def _number_types(engine: Engine, records: str, paths: list[str]) -> dict[str, str]:
    """A decimal type for each path that holds nothing but plain numbers."""
    aggregates = []
    for path in paths:
        texts = f"j ->> {literal(path)}" if "[*]" in path else f"[j ->> {literal(path)}]"
        fits = f"[regexp_full_match(t, {literal(_PLAIN_NUMBER)}) FOR t IN {texts}]"
        places = f"[length(split_part(t, '.', 2)) FOR t IN {texts}]"
        aggregates += [f"bool_and(list_bool_and({fits}))", f"max(list_max({places}))"]
    found = engine.row(f"SELECT {', '.join(aggregates)} FROM ({records})")
    return {
        path: f"DECIMAL({18 + places},{places})"
        for path, fits, places in zip(paths, found[::2], found[1::2], strict=True)
        # The point in 1.200 may be a thousands separator.
        if fits and places != 3
    }


def _retyped(structure: Any, path: str, by_path: dict[str, str], by_type: dict[str, str]) -> Any:
    if isinstance(structure, list):
        return [_retyped(each, f"{path}[*]", by_path, by_type) for each in structure]
    if isinstance(structure, dict):
        return {k: _retyped(v, f'{path}."{k}"', by_path, by_type) for k, v in structure.items()}
    return by_path.get(path) or by_type.get(structure, structure)
