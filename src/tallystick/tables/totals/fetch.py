"""Fetching the rows in which totals are sought.

A short table is fetched whole. From a long one we fetch the likely rows and the sums between them.
"""

from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any

from tallystick.tables.columns.convert import stored_source
from tallystick.tables.engine import Engine
from tallystick.tables.results import ColumnType
from tallystick.tables.sql.quoting import literal
from tallystick.tables.table import Column, Table
from tallystick.tables.totals.rows import Item
from tallystick.tables.words import TOTAL_IN_SQL

_MAX_CELLS_IN_FULL = 20_000
_MAX_CANDIDATES = 20_000
_EDGE_ROWS = 3
_SEARCHED_ROWS = 1000
_MAX_COLUMNS = 40
# A label counts as missing in a column where at least this share of the rows have one.
_USUALLY_FILLED = 0.5


def columns_of_type(table: Table, types: Collection[ColumnType]) -> list[Column]:
    found = [each for each in table.columns if each.type in types and not each.is_empty]
    return found[:_MAX_COLUMNS]


def fetch_items(engine: Engine, table: Table, numbers: Sequence[Column]) -> list[Item]:
    """The table's rows, with these columns as their figures. A time counts in seconds."""
    filled = [column for column in table.columns if not column.is_empty]
    labels = columns_of_type(table, ("text", "date", "timestamp"))
    if not numbers or table.rows < 2:
        return []
    source = f"{stored_source(table.stored)} WHERE ({table.kept})"
    usual = [c for c in labels if (c.filled or 0) > _USUALLY_FILLED * table.rows or c.unread]
    usual = [c for c in usual if c.filled != table.rows or table.kept != "true"]
    missing_labels = " + ".join(["0", *(f"({c.stored} IS NULL)::INTEGER" for c in usual)])
    # A word in a column of numbers takes the place of a label too.
    missing_labels += "".join(
        f" + ({c.unread} IS NOT NULL)::INTEGER" for c in numbers[:1] if c.unread
    )
    words = [c.stored for c in labels if c.type == "text"] + [c.unread for c in filled if c.unread]
    cells = [table.row, missing_labels, f"concat_ws(' ', {', '.join(['NULL', *words])})"]
    cells += map(_value_sql, [*numbers, *labels])
    query = f"SELECT {', '.join(cells)} FROM {source}"
    if table.rows * len(numbers) <= _MAX_CELLS_IN_FULL:
        return [_item(row, len(numbers)) for row in engine.rows(query)]
    found = _candidates(engine, table, source, missing_labels, words)
    rows = engine.rows(f"{query} AND file_row_number IN ({', '.join(map(str, found))})")
    items = [_item(row, len(numbers)) for row in rows]
    items += _blocks(engine, table, source, numbers, found)
    return sorted(items, key=lambda item: item.row)


def _candidates(
    engine: Engine, table: Table, source: str, missing_labels: str, words: Sequence[str]
) -> list[int]:
    """The rows that may be totals: the first and last, and those with a total word or no label."""
    first, last = 0, table.rows - 1
    if table.kept != "true":
        first, last = engine.row(f"SELECT min(file_row_number), max(file_row_number) FROM {source}")
    found = {*range(first, first + _EDGE_ROWS), *range(last - _EDGE_ROWS + 1, last + 1)}
    # Searching for words is slow, and a table with totals has one near its top or its bottom.
    tests = [f"regexp_matches({each}, {literal(TOTAL_IN_SQL)})" for each in words]
    ends = " UNION ALL ".join(
        f"FROM {source} AND file_row_number {test}"
        for test in (f"< {first + _SEARCHED_ROWS}", f"> {last - _SEARCHED_ROWS}")
    )
    seen = engine.row(f"SELECT 0, {', '.join(f'bool_or({each})' for each in tests)} FROM ({ends})")
    tests = [test for test, is_seen in zip(tests, seen[1:], strict=True) if is_seen]
    for test in [*tests, f"{missing_labels} > 0"]:
        query = f"SELECT file_row_number FROM {source} AND {test} LIMIT {_MAX_CANDIDATES + 1}"
        rows = engine.rows(query)
        if len(rows) <= _MAX_CANDIDATES:
            found.update(row for (row,) in rows)
    return sorted(found)


def _blocks(
    engine: Engine, table: Table, source: str, numbers: Sequence[Column], candidates: list[int]
) -> list[Item]:
    """The rows between one candidate and the next, added up."""
    sums = ", ".join(f"sum({_value_sql(column)})" for column in numbers)
    marks = ", ".join(map(str, candidates))
    cells = f"SELECT min({table.row}), count(*), {sums}"
    if len(candidates) <= 2 * _EDGE_ROWS:
        first, last = candidates[_EDGE_ROWS - 1], candidates[-_EDGE_ROWS]
        query = f"{cells} FROM {source} AND file_row_number BETWEEN {first + 1} AND {last - 1}"
    else:
        query = (
            f"{cells} FROM (SELECT *, file_row_number AS at_row FROM {source}) "
            f"ASOF JOIN (SELECT unnest([{marks}]) AS mark) ON at_row >= mark "
            "WHERE at_row > mark GROUP BY mark"
        )
    return [
        Item(row, tuple(map(_exact, found)), count=count, is_block=True)
        for row, count, *found in engine.rows(query)
        if count
    ]


def _value_sql(column: Column) -> str:
    return f"epoch({column.stored})" if column.type == "time" else column.stored


def _item(row: tuple[Any, ...], width: int) -> Item:
    number, missing, text, *cells = row
    return Item(number, tuple(map(_exact, cells[:width])), tuple(cells[width:]), text, missing)


def _exact(number: float | Decimal | None) -> Decimal | None:
    return None if number is None else Decimal(str(number))
