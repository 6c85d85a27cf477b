"""Running a query so that no digit is lost without a warning, and fetching its rows."""

import re
from typing import Any

import duckdb

from tallystick.tables.engine import Engine
from tallystick.tables.sql import tree
from tallystick.tables.sql.exact import Width, exact_query, rounds_silently
from tallystick.tables.sql.tree import Node

RESULT = "_result"
"""A view of the result's rows, whose columns are c1, c2 and so on."""

_STORED = "_stored"
_DECIMAL = re.compile(r"DECIMAL\(\d+, ?(\d+)\)")
_MONEY_PLACES = 2
_WIDER: dict[Width, Width] = {"usual": "wide", "wide": "float"}


def execute(engine: Engine, query: Node, tables: list[str]) -> list[str]:
    """Runs the query into the view `RESULT`, and returns its warnings.

    After a division by zero, the query runs again with NULL for such divisions. After an overflow,
    it runs again with wider types.
    """
    width: Width = "usual"
    warnings: list[str] = []
    allows_zero = False
    while True:
        try:
            warnings += _store(engine, query, tables, width)
            break
        except duckdb.Error as error:
            message = str(error).lower()
            if "by zero" in message and not allows_zero:
                allows_zero = True
                engine.rows("SET error_on_division_by_zero = false")
                warnings.append("the query divides by zero in some rows, which gives NULL there")
            elif ("overflow in mult" in message or "needed scale" in message) and width in _WIDER:
                width = _WIDER[width]
            else:
                raise
    if width == "float":
        warnings.append("a product has over 38 digits, so it is exact only to about 15 of them")
    engine.rows("SET error_on_division_by_zero = false")
    return warnings + _create_result_view(engine)


def fetch(engine: Engine, limit: int) -> list[tuple[Any, ...]]:
    """The first rows of `RESULT`, as Python's values."""
    return engine.rows(f"FROM {RESULT} LIMIT {limit}")


def _store(engine: Engine, query: Node, tables: list[str], width: Width) -> list[str]:
    sql = tree.render(engine, exact_query(engine, query, width))
    warnings = []
    if rounds_silently(engine, sql, tables):
        scaled = tree.render(engine, exact_query(engine, query, width, with_common_scale=True))
        if rounds_silently(engine, scaled, tables):
            warnings.append("decimals with different places meet in one column, and were rounded")
        sql = scaled
    engine.rows(f"CREATE OR REPLACE TEMP TABLE {_STORED} AS SELECT * FROM ({sql})")
    return warnings


def _create_result_view(engine: Engine) -> list[str]:
    """Makes `RESULT`, which has the stored rows in the form in which they are shown and saved."""
    cells, warnings = [], []
    for at, (_, kind) in enumerate(engine.columns(f"FROM {_STORED}"), 1):
        cell = f"#{at}"
        if kind in ("DOUBLE", "FLOAT"):
            if engine.row(f"SELECT bool_or(NOT isfinite({cell})) FROM {_STORED}")[0]:
                warnings = ["some results are undefined (infinite or not a number), and are NULL"]
            # Past these digits, a float shows only the noise of binary fractions.
            digits = 15 if kind == "DOUBLE" else 7
            cell = f"if(isfinite({cell}), printf('%.{digits}g', {cell})::DOUBLE, NULL)"
        elif (found := _DECIMAL.fullmatch(kind)) and int(found[1]) > _MONEY_PLACES:
            # Products have many decimal places. Keep only as many as the column's values need.
            places = f"length(rtrim(split_part({cell}::VARCHAR, '.', 2), '0'))"
            (needed,) = engine.row(f"SELECT max({places}) FROM {_STORED}")
            cell += f"::DECIMAL(38, {max(needed or 0, _MONEY_PLACES)})"
        elif kind == "INTERVAL":
            cell += "::VARCHAR"
        elif "TIMESTAMP WITH TIME ZONE" in kind:
            cell += "::" + kind.replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMP")
        cells.append(f"{cell} AS c{at}")
    engine.rows(f"CREATE OR REPLACE TEMP VIEW {RESULT} AS SELECT {', '.join(cells)} FROM {_STORED}")
    return warnings
