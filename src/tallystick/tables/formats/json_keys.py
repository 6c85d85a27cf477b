"""JSON keys that differ only in case, such as `Amount` and `amount`. SQL can't tell them apart."""

from dataclasses import replace
from typing import Any

from tallystick.core.wording import listed
from tallystick.tables.engine import Engine
from tallystick.tables.table import RawTable


def with_keys_united(engine: Engine, raw: RawTable, keys: list[str]) -> RawTable:
    """Merges keys that differ only in case into one column, if no record has values for two."""
    groups: dict[str, list[int]] = {}
    for at, key in enumerate(keys):
        groups.setdefault(key.strip().lower(), []).append(at)
    cells = {at: f"c{at}" for at in range(len(keys))}
    notes: list[str] = []
    doubts: dict[str, str] = {}
    for group in (each for each in groups.values() if len(each) > 1):
        spellings = listed([f'"{keys[at]}"' for at in group])
        columns = ", ".join(f"c{at}" for at in group)
        clashes = f"FROM ({raw.source}) WHERE list_count([{columns}]) > 1 LIMIT 1"
        # Symbols, such as `mW` and `MW`, differ in case on purpose.
        is_word = len(keys[group[0]]) > 2 or keys[group[0]].lower() == "id"
        if is_word and raw.nested.isdisjoint(group) and not engine.rows(clashes):
            notes.append(f"the keys {spellings} were read as one column")
            cells[group[0]] = f"coalesce({columns})"
            cells = {at: cell for at, cell in cells.items() if at not in group[1:]}
            continue
        names = listed([f'"{raw.names[at]}"' for at in group])
        remark = f"SQL can't tell the keys {spellings} apart, so they are the columns {names}"
        # Keys that always come together, as `t` and `T` may, are different things.
        misses = f"FROM ({raw.source}) WHERE c{group[0]} IS NULL AND "
        misses += f"({' OR '.join(f'c{at} IS NOT NULL' for at in group[1:])}) LIMIT 1"
        notes.append(remark)
        if engine.rows(misses):
            doubts[raw.names[group[0]]] = remark
    named = ", ".join(f"{cell} AS c{index}" for index, cell in enumerate(cells.values()))
    return replace(
        raw,
        source=f"SELECT _row, {named} FROM ({raw.source})",
        names=[raw.names[at] for at in cells],
        nested={index for index, at in enumerate(cells) if at in raw.nested},
        notes=notes,
        doubts=doubts,
    )


def key_spelled_twice(structure: Any) -> str:
    """A key of a nested object that comes in two cases, or ""."""
    if isinstance(structure, dict):
        spellings: dict[str, str] = {}
        for key in structure:
            if spellings.setdefault(key.lower(), key) != key:
                return str(key)
        structure = list(structure.values())
    inner = structure if isinstance(structure, list) else ()
    return next(filter(None, map(key_spelled_twice, inner)), "")
