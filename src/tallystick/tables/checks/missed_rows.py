"""A filter or a CASE that handles times or empty cells in a way its writer likely didn't mean."""

import re
from collections.abc import Iterator

from tallystick.core.wording import counted
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import literal
from tallystick.tables.sql.scopes import Scope
from tallystick.tables.sql.tree import Node

_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_NOT_LIKE = ("!~~", "!~~*")


def missed_rows(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        for condition in tree.conjuncts(scope.node["where_clause"]):
            yield from _rest_of_the_last_day(analysis, scope, condition)
            yield from _empty_cells(analysis, scope, condition)
        for node in tree.within(scope.node):
            if node.get("type") == "CASE_EXPR":
                yield from _empty_cells_in_else(analysis, scope, node)


def _rest_of_the_last_day(analysis: Analysis, scope: Scope, condition: Node) -> Iterator[str]:
    """Compared with a timestamp, a date means the midnight at the start of that day."""
    if condition["type"] == "COMPARE_BETWEEN":
        cell, limit = condition["input"], condition["upper"]
    elif condition["type"] == "COMPARE_LESSTHANOREQUALTO":
        cell, limit = condition["left"], condition["right"]
    else:
        return
    day = tree.constant(limit.get("child", limit), "STRING") or ""
    origin = scope.plain_origin(cell)
    if origin and origin.column and origin.column.type == "timestamp" and _DAY.fullmatch(day):
        is_later = f"_cell::DATE = '{day}' AND _cell > '{day}'"
        if count := _count_without(analysis, scope, condition, cell, is_later):
            yield (
                f'"{origin.column.name}" has times, so the filter ends at the midnight that begins '
                f"{day}, and leaves out {counted(count, 'row')} of that day. Compare its ::DATE"
            )


def _empty_cells(analysis: Analysis, scope: Scope, condition: Node) -> Iterator[str]:
    """In SQL an empty cell is neither equal nor unequal to a text, so `<>` drops its row too."""
    match condition:
        case {"type": "COMPARE_NOTEQUAL", "left": cell, "right": other}:
            pass
        case {"type": "OPERATOR_NOT", "children": [{"type": "COMPARE_IN", "children": operands}]}:
            cell, other = operands[:2]
        case _ if tree.function_name(condition) in _NOT_LIKE:
            cell, other = tree.arguments(condition)
        case _:
            return
    origin = scope.plain_origin(cell)
    # `<> ''` is meant to drop empty cells.
    if origin and origin.column and (tree.constant(other, "STRING") or "").strip():
        is_text = origin.column.type == "text"
        if count := is_text and _count_without(analysis, scope, condition, cell, "_cell IS NULL"):
            yield (
                f"{tree.render_expression(analysis.engine, condition)} also leaves out "
                f'{counted(count, "row")} where "{origin.column.name}" is empty. To keep them, '
                "compare its coalesce(…, '')"
            )


def _empty_cells_in_else(analysis: Analysis, scope: Scope, case: Node) -> Iterator[str]:
    """An empty cell is neither under nor over a limit, so it lands in the last band."""
    band = tree.constant(case["else_expr"], "STRING")
    cells = [ref for each in case["case_checks"] for ref in tree.column_refs(each["when_expr"])]
    origins = {scope.plain_origin(each) for each in cells}
    origin = origins.pop() if len(origins) == 1 else None
    if not (band and origin and origin.column and origin.column.type != "text"):
        return
    if any(map(tree.tests_for_null, tree.walk(case))):
        return
    rows = scope.rows_sql({"_cell": cells[0], "_band": case})
    found = analysis.ask(
        f"SELECT count(*) - count(_cell), count(_cell) FROM ({rows}) WHERE _band = {literal(band)}"
    )
    if found and all(found[0]):
        yield (
            f"ELSE {literal(band)} also takes {counted(found[0][0], 'row')} where "
            f'"{origin.column.name}" is empty. To keep them apart, add WHEN … IS NULL'
        )


def _count_without(analysis: Analysis, scope: Scope, condition: Node, cell: Node, test: str) -> int:
    """The number of rows that pass the other conditions, and whose `_cell` passes the test."""
    rows = scope.rows_sql({"_cell": cell}, without=(condition,))
    found = analysis.ask(f"SELECT count(*) FROM ({rows}) WHERE {test}")
    return found[0][0] if found else 0
