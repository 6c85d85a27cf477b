"""The wrong sums that a script gets if its join counts some rows of a table twice.

They are worked out from whole files, so they cover any way of joining. The pandas checks in
`sandbox/startup` overlap with this, but only they see filtered rows and keys with unlike names.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations, product

import duckdb

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Pitfall, is_long_enough
from tallystick.tables.catalog import Catalog
from tallystick.tables.engine import Engine
from tallystick.tables.results import NUMBER_TYPES
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.text import value_text
from tallystick.tables.view import View
from tallystick.tables.words import ID_HEADER, LOOKED_UP_HEADER
from tallystick.workspace.paths import Workspace

_SECONDS = 10
_MOST_KEYS = 3
_MOST_COLUMNS = 6
_MOST_GROUPS = 12
_FEWEST_ROWS = 3
_LOOKUP_RATIO = 3
"""A table over this many times shorter than the other is a lookup table, and is meant to repeat."""


def join_pitfalls(paths: Sequence[str], workspace: Workspace) -> list[Pitfall]:
    found: list[Pitfall] = []
    with suppress(ToolError, duckdb.Error), Engine(workspace.root, _SECONDS) as engine:
        catalog = Catalog(engine, workspace)
        for own, other in permutations([catalog.view(path) for path in paths], 2):
            shared = [each for each in own.columns if each in other.columns]
            # Files with the same columns are months of one table, which are stacked and not joined.
            is_joinable = len(shared) <= _MOST_KEYS and len(shared) < len(own.columns)
            if is_joinable and own.rows >= _FEWEST_ROWS and other.rows <= own.rows * _LOOKUP_RATIO:
                for key in shared:
                    found += _inflated_sums(engine, own, other, key)
                    found += _inflated_products(engine, own, other, key)
    return list(dict.fromkeys(found))


def _inflated_sums(engine: Engine, own: View, other: View, key: str) -> Iterator[Pitfall]:
    """The sums of all rows and of each group, for both an inner and a left join."""
    name = own.columns[key].name
    matches = f"SELECT {identifier(other.columns[key].name)}::VARCHAR AS _key, count(*) AS _n"
    joined = (
        f"FROM {identifier(own.sql_name)} LEFT JOIN ({matches} FROM {identifier(other.sql_name)} "
        f"GROUP BY 1) ON {identifier(name)}::VARCHAR = _key"
    )
    most, usual = engine.row(f"SELECT max(_n), median(_n) {joined}")
    # Repeats are intended if most rows repeat and the other table has no amounts of its own, as
    # when a plan's fee is added once for each member.
    has_amounts = any(each.type == "decimal" for each in other.columns.values())
    if (most or 0) < 2 or (usual > 1 and not has_amounts):
        return
    labels = [identifier(each.name) for each in own.columns.values() if each.type == "text"]
    for amount in _amounts(own, key):
        value = identifier(amount)
        sums = (
            f"sum({value} * _n), sum({value}) FILTER (_n > 0), "
            f"sum({value} * coalesce(_n, 1)), sum({value})"
        )
        for group in ("()", *(e for e in labels[:_MOST_COLUMNS] if e != identifier(name))):
            few = f"QUALIFY count(*) OVER () <= {_MOST_GROUPS}"
            for row in engine.rows(f"SELECT {sums} {joined} GROUP BY {group} {few}"):
                for wrong, right in (pair for pair in (row[:2], row[2:]) if pair[0] != pair[1]):
                    reason = (
                        f'a join with {other.label} on "{name}" repeats "{amount}" of {own.label}; '
                        f"with each row once, the sum is {value_text(right)}"
                    )
                    if is_long_enough(wrong):
                        yield Pitfall(value_text(wrong), reason, is_certain=False)


def _inflated_products(engine: Engine, own: View, other: View, key: str) -> Iterator[Pitfall]:
    """Inflated sums of products, like hours times rates where some workers have two rates."""
    name = own.columns[key].name
    numbers = (each.name for each in other.columns.values() if each.type in NUMBER_TYPES)
    prices = list(filter(LOOKED_UP_HEADER.search, numbers))[:_MOST_KEYS]
    for amount, price in product(_amounts(own, key), prices):
        wrong, least, most = engine.row(
            f"SELECT sum({identifier(amount)} * _prices), min(_n), max(_n) "
            f"FROM {identifier(own.sql_name)} JOIN ("
            f"SELECT {identifier(other.columns[key].name)}::VARCHAR AS _key, count(*) AS _n, "
            f"sum({identifier(price)}) AS _prices FROM {identifier(other.sql_name)} GROUP BY 1"
            f") ON {identifier(name)}::VARCHAR = _key"
        )
        if wrong and least == 1 < most and is_long_enough(wrong):
            reason = f'a join with {other.label} on "{name}" takes some rows at several "{price}"'
            yield Pitfall(value_text(wrong), reason, is_certain=False)


def _amounts(view: View, key: str) -> list[str]:
    """The columns that a join should not repeat."""
    numbers = (e.name for at, e in view.columns.items() if at != key and e.type in NUMBER_TYPES)
    amounts = (e for e in numbers if not (ID_HEADER.search(e) or LOOKED_UP_HEADER.search(e)))
    return list(amounts)[:_MOST_COLUMNS]
