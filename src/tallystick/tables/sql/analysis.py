"""A query taken apart for the checks."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

import duckdb

from tallystick.tables.engine import Engine
from tallystick.tables.sql import tree
from tallystick.tables.sql.scopes import Path, Relation, Scope
from tallystick.tables.sql.tree import Node
from tallystick.tables.view import View, ViewColumn

_MAX_INLINED_CTES = 200
_AGGREGATES: set[str] = set()


class Analysis:
    """`scopes` are all the query's SELECTs. `roots` are those that are no other scope's `inner`.

    Checks add to `notes` what is worth saying, but is no reason for a warning.
    """

    def __init__(
        self, engine: Engine, query: Node, views: Mapping[str, View], result_columns: list[str]
    ) -> None:
        self.engine = engine
        self.views = list(dict.fromkeys(views.values()))
        self.notes: list[str] = []
        self._by_name = views
        self._query = copy.deepcopy(query)
        inline_ctes(self._query)
        self._shown = {name.casefold() for name in result_columns}
        self._uses_all = any(
            node.get("columns") is True or node.get("type") in ("SHOW_REF", "PIVOT")
            for node in tree.walk(query)
        )
        self.scopes: list[Scope] = []
        self.roots: list[Scope] = []
        for node in list(tree.walk(self._query)):
            if node.get("type") == "SELECT_NODE" and not any(s.node is node for s in self.scopes):
                self.roots.append(Scope(engine, node, views, aggregate_names(engine)))
                self.scopes += _with_inner(self.roots[-1])
        self._mentioned = mentioned_columns(query) | mentioned_columns(self._query) | self._shown
        for scope in self.scopes:
            self._mentioned |= _renamed_columns(scope, self._mentioned)

    def used_columns(self, view: View) -> list[ViewColumn]:
        return [c for key, c in view.columns.items() if self._uses_all or key in self._mentioned]

    def nodes(self) -> Iterator[Node]:
        return tree.walk(self._query)

    def scope_of(self, relation: Relation) -> Scope | None:
        """The scope of a subquery's SELECT, even one that groups its rows."""
        query = relation.node.get("subquery", {}).get("node")
        return next((scope for scope in self.scopes if scope.node is query), None)

    def mentions(self, name: str) -> bool:
        return name in self._mentioned

    def shows(self, name: str) -> bool:
        return name.casefold() in self._shown

    def readings(self, view: View) -> list[tuple[Scope, Path]] | None:
        """Each place where the query reads a view. None if one can't be followed, as in PIVOT."""
        found = [(s, path) for s in self.roots for path in s.paths() if path[-1].view is view]
        named = [
            n for n in tree.walk(self._query) if self._by_name.get(n.get("table_name", "")) is view
        ]
        return found if found and len(found) == len(named) else None

    def ask(self, sql: str) -> list[tuple[Any, ...]] | None:
        """The query's rows, or None if it can't run, like a correlated subquery on its own."""
        try:
            return self.engine.rows(sql)
        except duckdb.Error:
            return None


def mentioned_columns(query: Node) -> set[str]:
    names = [
        name
        for node in tree.walk(query)
        for name in (*node.get("column_names", ()), *node.get("using_columns", ()))
    ]
    return {name.casefold() for name in names}


def _renamed_columns(scope: Scope, mentioned: set[str]) -> set[str]:
    """The former names of the mentioned columns that were renamed by position, as in `t(a, b)`."""
    found = set()
    for relation in scope.relations:
        if aliases := relation.node.get("column_name_alias"):
            names = scope.names_in(relation.node | {"column_name_alias": []})
            pairs = zip(names, aliases, strict=False)
            found |= {name.casefold() for name, alias in pairs if alias.casefold() in mentioned}
    return found


def _with_inner(scope: Scope) -> Iterator[Scope]:
    yield scope
    for relation in scope.relations:
        if relation.inner:
            yield from _with_inner(relation.inner)


def inline_ctes(query: Node) -> bool:
    """Writes each CTE out where it is used, so that every SELECT can be run alone.

    Returns False if there were too many to write them all out.
    """
    budget = [_MAX_INLINED_CTES]
    _inline_ctes(query, {}, budget)
    return budget[0] >= 0


def _inline_ctes(node: Node, ctes: dict[str, Node], budget: list[int]) -> None:
    if tree.is_query(node):
        ctes = dict(ctes)
        for cte in node["cte_map"]["map"]:
            _inline_ctes(cte["value"], ctes, budget)
            body = cte["value"]["query_node"]
            if body["type"] == "RECURSIVE_CTE_NODE":
                ctes.pop(cte["key"].casefold(), None)
            else:
                ctes[cte["key"].casefold()] = cte["value"]
        node["cte_map"]["map"] = [
            c for c in node["cte_map"]["map"] if c["key"].casefold() not in ctes
        ]
    elif node.get("type") == "BASE_TABLE" and (cte := ctes.get(node["table_name"].casefold())):
        # CTEs that each use the one before twice would double in size at every step.
        budget[0] -= 1 + sum(map(tree.is_query, tree.walk(cte)))
        if budget[0] >= 0:
            node["alias"] = node["alias"] or node["table_name"]
            renamed = node.get("column_name_alias") or cte["aliases"]
            subquery = tree.subquery_ref(copy.deepcopy(cte["query_node"]))
            tree.become(node, subquery | {"column_name_alias": renamed})
        return
    for child in tree.children(node):
        if child is not node.get("cte_map"):
            _inline_ctes(child, ctes, budget)


def aggregate_names(engine: Engine) -> frozenset[str]:
    """The names of the aggregate functions. Listing them is slow, so a process asks once."""
    if not _AGGREGATES:
        found = engine.rows(
            "SELECT DISTINCT function_name FROM duckdb_functions() "
            "WHERE function_type = 'aggregate'"
        )
        _AGGREGATES.update({name for (name,) in found}, ["corr_p_value", "geomean", "wavg"])
    return frozenset(_AGGREGATES)
