"""Finding the tables that a query names, and pointing each name at its loaded table."""

import posixpath
from collections.abc import Callable, Iterator

from tallystick.core.errors import ToolError
from tallystick.tables.sql import tree
from tallystick.tables.sql.tree import Node
from tallystick.tables.view import View

PLACES = ("_file", "_row")

_HARMLESS = {"range", "generate_series", "unnest", "json_each", "json_tree"}
_READERS = {"read_csv", "read_csv_auto", "read_parquet", "read_json", "read_json_auto", "read_xlsx"}


def bind_tables(query: Node, load: Callable[[str], View]) -> dict[str, View]:
    """Binds table names in place. Returns the views by their names in the rewritten query."""
    refs = [each for each in tree.walk(query) if each.get("class") == "COLUMN_REF"]
    qualifiers = {name.casefold() for ref in refs for name in ref["column_names"][:-1]}
    wants_places = any(ref["column_names"][-1].lower() in PLACES for ref in refs)
    for node in tree.walk(query):
        qualifiers.add(node.get("relation_name", "").casefold())
    views: dict[str, View] = {}
    for node in list(_table_refs(query)):
        view = load(_table_name(node))
        name = view.with_places if wants_places else view.sql_name
        views[name] = view
        used = (each for each in _short_names(view.name) if each.casefold() in qualifiers - {""})
        alias = node["alias"] or next(used, view.name if wants_places else "")
        kept = {key: node.get(key) for key in ("sample", "column_name_alias")}
        node.clear()
        node.update(tree.table_ref(name) | kept, alias=alias)
    if wants_places:
        _exclude_places_from_stars(query, views)
    return views


def _table_refs(node: Node, known: frozenset[str] = frozenset()) -> Iterator[Node]:
    """Each table that the query reads, except CTEs. A function that may read a file counts too."""
    if tree.is_query(node):
        if node["type"] == "RECURSIVE_CTE_NODE":
            known |= {node["cte_name"].casefold()}
        elif node["type"] not in ("SELECT_NODE", "SET_OPERATION_NODE"):
            raise ToolError(tree.ONE_SELECT)
        for cte in node["cte_map"]["map"]:
            yield from _table_refs(cte["value"], known)
            known |= {cte["key"].casefold()}
    elif node.get("type") == "BASE_TABLE":
        if _table_name(node).casefold() not in known:
            yield node
    elif node.get("type") == "SHOW_REF" and node["query"] is None:
        if not node["qualified_name"]["path"] or node["show_type"] not in ("DESCRIBE", "SUMMARY"):
            raise ToolError("Tables are files here. describe_table shows those of one file.")
        raise ToolError("Write DESCRIBE SELECT * FROM 'file', or use describe_table.")
    elif node.get("type") == "TABLE_FUNCTION":
        yield from [] if tree.function_name(node["function"]) in _HARMLESS else [node]
    for child in tree.children(node):
        if child is not node.get("cte_map"):
            yield from _table_refs(child, known)


def _table_name(node: Node) -> str:
    if node["type"] == "BASE_TABLE":
        return ".".join(node["qualified_name"]["path"])
    name, given = tree.function_name(node["function"]), tree.arguments(node["function"])
    path = tree.constant(given[0], "STRING") if name in _READERS and len(given) == 1 else None
    if path is None:
        raise ToolError(
            f"{name}() can't be used. Name a file in single quotes, as in FROM 'sales.csv' or "
            "FROM 'book.xlsx#Sheet2': its separator, header and types are worked out."
        )
    return path


def _short_names(name: str) -> list[str]:
    """`FROM 'data/sales.csv'` may be called `sales`, as in DuckDB, and a sheet by its own name."""
    path, _, part = name.partition("#")
    return [part.partition("!")[0], posixpath.splitext(posixpath.basename(path))[0]]


def _exclude_places_from_stars(query: Node, views: dict[str, View]) -> None:
    for select in tree.walk(query):
        if select.get("type") != "SELECT_NODE":
            continue
        aliases = [
            node["alias"].casefold()
            for node in tree.within(select["from_table"])
            if node.get("type") == "BASE_TABLE" and node["table_name"] in views
        ]
        if select["from_table"]["type"] in ("PIVOT", "SHOW_REF"):
            continue
        for star in tree.stars(select["select_list"]):
            if aliases and not star["expr"] and star["relation_name"].casefold() in ("", *aliases):
                star["exclude_list"] = list({*star["exclude_list"], *PLACES})
