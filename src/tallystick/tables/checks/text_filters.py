"""The conditions by which a query picks rows for their text."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

from tallystick.tables.checks.fragments import spelled_name
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.scopes import Origin, Scope, from_sql
from tallystick.tables.sql.tree import Node

_LOGIC = ("CONJUNCTION_AND", "CONJUNCTION_OR", "OPERATOR_NOT")
_ORDERING = ("THAN", "BETWEEN")


class TextTest(NamedTuple):
    """`rows_sql` gives each cell of the column as `v`, and `passes_sql` tests a `v`."""

    origin: Origin
    condition: Node
    rows_sql: str
    passes_sql: str


def text_tests(analysis: Analysis, scope: Scope) -> Iterator[TextTest]:
    engine = analysis.engine
    for part, origin in (e for each in _conditions(scope) for e in _text_parts(scope, each)):
        condition = copy.deepcopy(part)
        for ref in tree.column_refs(condition):
            ref["column_names"] = ["v"]
        last = origin.path[-1]
        table = identifier(last.view.sql_name) if last.view else f"({from_sql(engine, last.node)})"
        rows = f"SELECT {identifier(spelled_name(engine, last, origin.name))} AS v FROM {table}"
        passes = f"coalesce({tree.render_expression(engine, condition)}, false)"
        yield TextTest(origin, condition, rows, passes)


def text_origin(scope: Scope, expression: Node) -> Origin | None:
    origin = scope.plain_origin(expression)
    if origin and origin.column:
        is_nested = any(part.is_nested for part in origin.column.parts.values())
        return origin if origin.column.type == "text" and not is_nested else None
    return origin if origin and origin.name in origin.path[-1].united_texts else None


def _conditions(scope: Scope) -> Iterator[Node]:
    for node in tree.within(scope.node):
        for key in ("where_clause", "having", "condition", "filter", "filter_expr", "when_expr"):
            if node.get(key):
                yield node[key]
        if tree.function_name(node) in ("if", "count_if", "countif") and node["arguments"]:
            yield tree.arguments(node)[0]


def _text_parts(scope: Scope, condition: Node) -> Iterator[tuple[Node, Origin]]:
    """The largest parts of a condition that compare one column, and no other, with some text."""
    origins = {text_origin(scope, ref) for ref in tree.column_refs(condition)}
    nodes = list(tree.within(condition))
    has_text = any(tree.constant(node, "STRING") for node in nodes)
    is_ordering = any(word in str(node.get("type")) for node in nodes for word in _ORDERING)
    if len(origins) == 1 and has_text and not is_ordering and (origin := origins.pop()):
        yield condition, origin
    elif condition["type"] in _LOGIC:
        for child in condition["children"]:
            yield from _text_parts(scope, child)
