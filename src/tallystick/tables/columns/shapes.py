"""A column's cells, counted by their shape: `1,204.50` and `3,999.75` are both `9,999.99`.

DuckDB does the counting, so that a column of any length comes to Python as a few shapes.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tallystick.tables.columns.cell_kinds import MAX_VALUE_CHARS, Kind, kind_of
from tallystick.tables.columns.patterns import plain_sql
from tallystick.tables.engine import Engine

_MAX_SHAPES = 400


class Range(NamedTuple):
    low: float = 0
    high: float = 0


_ZERO = Range()


@dataclass(frozen=True, slots=True)
class Shape:
    """`first`, `second` and `third` are the ranges of the first runs of digits in these cells.

    `exponents` is the range of their powers of ten, and `has_leading_zero` is true of `007`.
    """

    example: str
    count: int
    kind: Kind
    has_leading_zero: bool = False
    first: Range = _ZERO
    second: Range = _ZERO
    third: Range = _ZERO
    exponents: tuple[int, int] = (0, 0)
    first_equals_second: bool = True

    @property
    def is_nonzero(self) -> bool:
        return bool(self.first.high or self.second.high)


def count_shapes(engine: Engine, source: str, columns: Iterable[int]) -> dict[int, list[Shape]]:
    """Each column's shapes, most common first. Those past the first few hundred count as text."""
    shapes: dict[int, list[Shape]] = {index: [] for index in columns}
    if not shapes:
        return shapes
    cells = ", ".join(f"c{index}" for index in shapes)
    indexes = ", ".join(map(str, shapes))
    # A cell that starts with 0 has a shape of its own, as 0.125 can't be a group of thousands.
    found = engine.rows(rf"""
        WITH cells AS (
            SELECT col, left(cell, {MAX_VALUE_CHARS + 1}) AS cell, count(*) AS n
            FROM (SELECT unnest([{indexes}]) AS col, unnest([{cells}]) AS cell FROM ({source}))
            WHERE cell IS NOT NULL GROUP BY ALL
        ), parts AS (
            SELECT col, n, {plain_sql("cell")} AS text,
                regexp_extract(text, '(\d+)\D*(\d*)\D*(\d*)', ['a', 'b', 'c']) AS runs,
                try_cast(runs['a'] AS DOUBLE) AS a, try_cast(runs['b'] AS DOUBLE) AS b,
                try_cast(runs['c'] AS DOUBLE) AS c,
                try_cast(regexp_extract(text, '\d[eE]([-+]?\d+)', 1) AS INTEGER) AS e
            FROM cells
        ), shapes AS (
            SELECT col, min(text) AS example, sum(n) AS n,
                bool_or(regexp_matches(text, '^0\d+$')), min(a), max(a), min(b), max(b),
                min(c), max(c), min(e), max(e), bool_and(a = b)
            FROM parts WHERE text <> ''
            GROUP BY col, translate(text, '012345678', '999999999'), starts_with(runs['a'], '0')
        )
        SELECT *, sum(n) OVER (PARTITION BY col) FROM shapes
        QUALIFY row_number() OVER (PARTITION BY col ORDER BY n DESC, example) <= {_MAX_SHAPES}
        ORDER BY col, n DESC, example
    """)
    totals: dict[int, int] = {}
    for index, example, count, zero, *ranges, equal, total in found:
        a, b, c, d, e, f, low, high = (each or 0 for each in ranges)
        runs = Range(a, b), Range(c, d), Range(e, f)
        shape = Shape(example, count, kind_of(example), zero, *runs, (low, high), bool(equal))
        shapes[index].append(shape)
        totals[index] = total
    for index, total in totals.items():
        if rest := total - sum(shape.count for shape in shapes[index]):
            shapes[index].append(Shape("other text", rest, "text"))
    return shapes
