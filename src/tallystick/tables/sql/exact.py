"""Rewriting a query where DuckDB's own arithmetic would lose digits."""

import copy
import json
import re
from collections.abc import Iterable
from decimal import Context, Decimal
from typing import Literal

from tallystick.tables.engine import Engine
from tallystick.tables.sql import tree
from tallystick.tables.sql.quoting import identifier, literal
from tallystick.tables.sql.tree import Node

Width = Literal["usual", "wide", "float"]

MACROS = """
-- DuckDB cuts a median of decimals to the column's own places, so 0.015 would be 0.01.
CREATE TEMP MACRO _with_more_places(x DATE) AS x, (x TIMESTAMP) AS x, (x TIME) AS x,
    (x INTERVAL) AS x, (x VARCHAR) AS x, (x) AS x * 1.000000;
-- A quotient that is exactly 1.005 is a little less as a float, and would round down.
CREATE TEMP MACRO _nudged(x) AS
    x + cast_to_type(if(typeof(x) = 'DOUBLE', x::DOUBLE * 4e-16, 0), x);
"""

_QUANTILES = {"median", "quantile_cont", "mad"}
_COMMON_SCALE = 12
_MAX_RECIPROCAL_PLACES = 6


def exact_query(
    engine: Engine, query: Node, width: Width = "usual", *, with_common_scale: bool = False
) -> Node:
    """A copy of the query in which medians, rounding and division by a constant are exact.

    A larger `width` widens products that overflowed. `with_common_scale` gives sums and products
    the same number of places, for a query that `rounds_silently`.
    """
    query = copy.deepcopy(query)
    calls = [node for node in tree.walk(query) if tree.function_name(node)]
    products = (node for node in calls if tree.function_name(node) == "*")
    factors = {id(argument) for node in products for argument in tree.arguments(node)}
    for node in calls:
        name, given = tree.function_name(node), tree.arguments(node)
        if name == "/" and (reciprocal := _reciprocal(given[1])):
            tree.become(node, _wrapped(engine, f"x * {reciprocal}", given[0]))
        elif name in _QUANTILES and given:
            tree.become(given[0], _wrapped(engine, "_with_more_places(x)", given[0]))
        elif name == "round" and given:
            tree.become(given[0], _wrapped(engine, "_nudged(x)", given[0]))
        if tree.function_name(node) == "*" and width != "usual":
            wider = "x * 1::DECIMAL(19, 0)" if width == "wide" else "x * 1::DOUBLE"
            first = tree.arguments(node)[0]
            tree.become(first, _wrapped(engine, wider, first))
    if with_common_scale:
        for node in [each for each in tree.walk(query) if tree.function_name(each) in ("sum", "*")]:
            if id(node) not in factors:
                tree.become(node, _wrapped(engine, f"x + 0::DECIMAL(38, {_COMMON_SCALE})", node))
    return query


def rounds_silently(engine: Engine, sql: str, tables: Iterable[str]) -> bool:
    """Whether the query's plan casts a decimal to fewer places.

    Where UNION, CASE or coalesce meets two wide decimals, DuckDB keeps the fewer places.
    """
    if not re.search(r"(?i)\b(union|case|coalesce|ifnull|if|greatest|least|list_value)\b", sql):
        return False
    # DuckDB can't write out a plan that reads a file, so a row of typed NULLs stands in for each.
    stand_ins = ["_none AS (SELECT 1)"]
    for table in map(identifier, tables):
        cells = (
            f"NULL::{kind} AS {identifier(name)}" for name, kind in engine.columns(f"FROM {table}")
        )
        stand_ins.append(f"{table} AS (SELECT {', '.join(cells)})")
    query = literal(f"WITH {', '.join(stand_ins)} FROM ({sql})")
    plan = json.loads(engine.row(f"SELECT json_serialize_plan({query})")[0])
    return any(map(_is_rounding_cast, tree.walk(plan)))


def _is_rounding_cast(node: Node) -> bool:
    if node.get("type") != "OPERATOR_CAST":
        return False
    before, after = (_decimal(each) for each in (node["children"][0], node))
    return bool(before and after and after[0] == 38 and after[1] < min(before[1], _COMMON_SCALE))


def _decimal(expression: Node) -> tuple[int, int] | None:
    kind = expression.get("return_type", {})
    info = kind.get("type_info")
    return (info["width"], info.get("scale", 0)) if kind.get("id") == "DECIMAL" else None


def _reciprocal(divisor: Node) -> str:
    """Returns "0.01" for the constant 100, since multiplying is exact and dividing gives a float.

    Empty unless the divisor is a constant with a short reciprocal.
    """
    text = tree.constant(divisor, "INTEGER", "NUMERIC") or ""
    if not re.fullmatch(r"\d{1,9}(\.\d{0,9})?", text) or not Decimal(text):
        return ""
    # A repeating decimal such as 1/3 gets 28 digits here, and so is refused as too long.
    reciprocal = format(Context().divide(1, Decimal(text)).normalize(Context()), "f")
    return reciprocal if len(reciprocal.partition(".")[2]) <= _MAX_RECIPROCAL_PLACES else ""


def _wrapped(engine: Engine, template: str, value: Node) -> Node:
    """The template's expression, with `value` in the place of `x`."""
    expression = tree.parse_expression(engine, template)
    tree.become(tree.column_refs(expression)[0], value)
    return expression
