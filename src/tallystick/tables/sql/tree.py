"""A query as the tree of plain dictionaries that DuckDB parses it into, and back again."""

import json
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any

from tallystick.core.errors import ToolError
from tallystick.tables.engine import Engine
from tallystick.tables.limits import MAX_SQL_CHARS
from tallystick.tables.sql.quoting import literal

Node = dict[str, Any]

ONE_SELECT = "A query is one SELECT, which reads and changes nothing."


def parse(engine: Engine, sql: str) -> Node:
    if len(sql) > MAX_SQL_CHARS:
        raise ToolError(f"The query is longer than {MAX_SQL_CHARS:,} characters.")
    text = sql.encode(errors="replace").decode()
    parsed = json.loads(engine.row(f"SELECT json_serialize_sql({literal(text)})")[0])
    if parsed.get("error") and parsed.get("error_type") == "parser":
        raise ToolError(f"The query is not valid SQL: {parsed['error_message']}")
    if parsed.get("error") or len(parsed["statements"]) != 1:
        hint = " A PIVOT needs its values listed: ON x IN ('a', 'b')." * ("pivot" in sql.lower())
        raise ToolError(ONE_SELECT + hint)
    node: Node = parsed["statements"][0]["node"]
    return node


def render(engine: Engine, query: Node) -> str:
    document = {"error": False, "statements": [{"node": query, "named_param_map": []}]}
    return str(engine.row(f"SELECT json_deserialize_sql({literal(json.dumps(document))})")[0])


def parse_expression(engine: Engine, sql: str) -> Node:
    node: Node = parse(engine, f"SELECT {sql}")["select_list"][0]
    return node


def render_expression(engine: Engine, expression: Node) -> str:
    query = parse(engine, "SELECT 1") | {"select_list": [expression | {"alias": ""}]}
    return render(engine, query).removeprefix("SELECT ")


def children(node: Node) -> Iterator[Node]:
    for value in node.values():
        yield from _nodes_in(value)


def _nodes_in(value: object) -> Iterator[Node]:
    if isinstance(value, dict):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _nodes_in(item)


def walk(node: Node | None, stop: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """Yields all nodes, parents first. Skips a child for which `stop` holds, and its subtree."""
    pending = [node] if node else []
    while pending:
        current = pending.pop()
        yield current
        pending += reversed([child for child in children(current) if not stop(child)])


def is_query(node: Node) -> bool:
    return "cte_map" in node


def within(node: Node | None) -> Iterator[Node]:
    """Like `walk`, but doesn't enter subqueries."""
    return walk(node, is_query)


def column_refs(node: Node | None) -> list[Node]:
    return [each for each in within(node) if each.get("class") == "COLUMN_REF"]


def stars(items: Iterable[Node]) -> list[Node]:
    """Each `*`, `t.*` or `COLUMNS(…)` in these expressions, but not in their subqueries."""
    return [node for item in items for node in within(item) if node.get("class") == "STAR"]


def column_ref(*names: str, alias: str = "") -> Node:
    return {"class": "COLUMN_REF", "type": "COLUMN_REF", "alias": alias, "column_names": [*names]}


def function_name(node: Node) -> str:
    """The function's name in lower case, or "" for a node that calls no function."""
    return str(node.get("function_name", "")).lower()


def item_name(item: Node) -> str:
    """A select item's name, in lower case. Empty for an expression with no alias."""
    return str(item["alias"] or item.get("column_names", [""])[-1]).casefold()


def calls_any(node: Node, functions: Container[str]) -> bool:
    return node.get("class") == "FUNCTION" and function_name(node) in functions


def arguments(node: Node) -> list[Node]:
    return [argument["expression"] for argument in node["arguments"]]


def constant(node: Node, *kinds: str) -> str | None:
    """A constant's text, if it is of one of these kinds: STRING, INTEGER or NUMERIC."""
    is_wanted = node.get("class") == "CONSTANT" and node["literal"]["kind"] in kinds
    return str(node["literal"]["text"]) if is_wanted else None


def conjuncts(condition: Node | None) -> list[Node]:
    """The parts of `a AND b AND c`."""
    if condition is None:
        return []
    if condition["type"] != "CONJUNCTION_AND":
        return [condition]
    return [part for child in condition["children"] for part in conjuncts(child)]


def all_of(conditions: list[Node]) -> Node | None:
    if len(conditions) < 2:
        return conditions[0] if conditions else None
    return {"class": "CONJUNCTION", "type": "CONJUNCTION_AND", "alias": "", "children": conditions}


def become(node: Node, other: Node) -> None:
    """Replaces the contents of `node` with those of `other`, in place. `node` keeps its alias."""
    replacement = other | {"alias": node.get("alias", "")}
    node.clear()
    node.update(replacement)


def table_ref(name: str) -> Node:
    return {
        "type": "BASE_TABLE",
        "table_name": name,
        "schema_name": "",
        "catalog_name": "",
        "qualified_name": {"path": [name]},
    }


def subquery_ref(query: Node) -> Node:
    return {"type": "SUBQUERY", "subquery": {"node": query, "named_param_map": []}}


def tests_for_null(node: Node) -> bool:
    return node.get("type") in ("OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL", "OPERATOR_COALESCE")
