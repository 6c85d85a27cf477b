"""Rewriting a query so that each row of its result also lists the ids of the rows that made it.

Every SELECT gains a last column with that list. A join concatenates the lists of its two sides, and
a group the lists of its rows. A subquery in a condition only chooses rows, so it is left as it is.
"""

import copy

from tallystick.tables.engine import Engine
from tallystick.tables.provenance import needed_columns
from tallystick.tables.provenance.needed_columns import NeededColumns
from tallystick.tables.provenance.row_ids import References, RowsUnknown
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import aggregate_names
from tallystick.tables.sql.tree import Node

_NO_IDS = "[]::BIGINT[]"
_PICKS_ONE_ROW = {"lag", "lead", "first_value", "last_value", "nth_value"}
_KEEPS_NULLS = {"list", "array_agg", "first", "last", "arg_max", "arg_min", "max_by", "min_by"}


class Annotator:
    """Adds the column of ids to a query.

    With `is_narrow`, a group lists only the rows that the needed aggregates took a value from. The
    first `dropped` WHERE conditions are taken out, to show which rows they exclude.

    Afterwards `followed` has the numbers of the table references whose rows are listed, and
    `conditions` has all the WHERE conditions.
    """

    def __init__(
        self, engine: Engine, references: References, *, is_narrow: bool, dropped: int = 0
    ) -> None:
        self._engine = engine
        self._references = references
        self._is_narrow = is_narrow
        self._dropped = dropped
        self._aggregates = aggregate_names(engine)
        self.followed: set[int] = set()
        self.conditions: list[Node] = []

    def annotate(self, query: Node, needed: NeededColumns, name: str = "") -> str:
        """Changes the query in place, and returns the name of its new column."""
        name = name or self._engine.new_name("ids")
        if query["type"] == "SET_OPERATION_NODE":
            self._union(query, needed, name)
        elif query["type"] == "SELECT_NODE" and not query["cte_map"]["map"]:
            self._select(query, needed, name)
        else:
            raise RowsUnknown("the query is recursive")
        return name

    def _union(self, query: Node, needed: NeededColumns, name: str) -> None:
        if not query["setop_type"].startswith("UNION"):
            raise RowsUnknown(f"the query uses {query['setop_type']}")
        if query["setop_type"] == "UNION":
            needed = needed_columns.by_position(needed, query)
        elif needed is not None:
            needed = frozenset(key for key in needed if isinstance(key, str)) or None
        part = self._engine.new_name("ids")
        for child in query["children"]:
            self.annotate(child, needed, part)
        is_distinct, query["setop_all"] = not query["setop_all"], True
        self._wrap(query, part, name, is_distinct=is_distinct)

    def _select(self, select: Node, needed: NeededColumns, name: str) -> None:
        if select.get("sample"):
            raise RowsUnknown("the query takes a sample")
        wanted = needed_columns.wanted_items(select, needed)
        is_grouped = self._is_grouped(select)
        sources = self._sources(select["from_table"], needed_columns.passed_down(wanted, needed))
        _hide_from_stars(select, sources)
        self._drop_conditions(select)
        own = _concatenated([column for _, column in sources])
        if is_grouped:
            own = self._ids_of_group(own, wanted)
        lists = [own]
        for node in (node for item in wanted for node in tree.within(item)):
            if node.get("class") == "WINDOW":
                lists.append(self._ids_of_window(node, own))
            elif node.get("class") == "SUBQUERY" and node["subquery_type"] == "SCALAR":
                lists.append(self._ids_of_subquery(node["subquery"]["node"]))
        distinct = [m for m in select["modifiers"] if m.get("distinct_on_targets") == []]
        column = self._engine.new_name("ids") if distinct else name
        select["select_list"].append(self._parse(_concatenated(lists)) | {"alias": column})
        if distinct:
            select["modifiers"].remove(distinct[0])
            self._wrap(select, column, name, is_distinct=True)

    def _sources(self, table: Node, needed: NeededColumns) -> list[tuple[str, str]]:
        """Each relation in FROM that supplies ids, as its alias and the name of its id column."""
        if table.get("sample"):
            raise RowsUnknown("the query takes a sample")
        kind = table["type"]
        if kind == "JOIN":
            sides = [table["left"], table["right"]]
            if table["join_type"] in ("SEMI", "ANTI"):
                sides.pop()
            # A grouped subquery that only other columns use is not a source of this column.
            sides = [side for side in sides if not self._is_unused_total(side, needed)] or sides
            found = [source for side in sides for source in self._sources(side, needed)]
            return [(table["alias"] or alias, column) for alias, column in found]
        if kind == "SUBQUERY":
            needed = needed_columns.renamed(needed, table.get("column_name_alias") or [])
            return [(table["alias"], self.annotate(table["subquery"]["node"], needed))]
        if (number := self._references.number_of(table)) is not None:
            self.followed.add(number)
            self._references.add_ids(table, name := self._engine.new_name("ids"))
            return [(table["alias"], name)]
        if kind == "PIVOT" and table["pivots"][0]["unpivot_names"]:
            found = self._sources(table["source"], None)
            for star in tree.stars(table["pivots"][0]["entries"]):
                star["exclude_list"] += [column for _, column in found]
            return [(table["alias"], column) for _, column in found]
        if kind in ("EMPTY", "EXPRESSION_LIST", "TABLE_FUNCTION"):
            return []
        raise RowsUnknown(
            "the query uses PIVOT" if kind == "PIVOT" else "the query sums up a table"
        )

    def _is_unused_total(self, table: Node, needed: NeededColumns) -> bool:
        """Whether the table is a grouped subquery, none of whose aggregates the cell needs."""
        inner = table["subquery"]["node"] if table["type"] == "SUBQUERY" else {}
        if not needed or inner.get("type") != "SELECT_NODE" or not self._is_grouped(inner):
            return False
        wanted = needed_columns.wanted_items(
            inner, needed_columns.renamed(needed, table.get("column_name_alias") or [])
        )
        return not self._aggregates_in(wanted)

    def _drop_conditions(self, select: Node) -> None:
        kept = []
        for condition in tree.conjuncts(select["where_clause"]):
            self.conditions.append(condition)
            if len(self.conditions) > self._dropped:
                kept.append(condition)
        select["where_clause"] = tree.all_of(kept)

    def _is_grouped(self, select: Node) -> bool:
        return bool(
            select["group_sets"]
            or select["having"]
            or select["aggregate_handling"] == "FORCE_AGGREGATES"
            or self._aggregates_in([*select["select_list"], *select["modifiers"]])
        )

    def _aggregates_in(self, items: list[Node]) -> list[Node]:
        return [
            node
            for item in items
            for node in tree.within(item)
            if tree.calls_any(node, self._aggregates)
        ]

    def _ids_of_group(self, ids: str, wanted: list[Node]) -> str:
        aggregates = self._aggregates_in(wanted) if self._is_narrow else []
        taken = " OR ".join(f"({self._takes_row(each)})" for each in aggregates) or "true"
        return f"flatten(list({ids}) FILTER (WHERE {taken}))"

    def _takes_row(self, aggregate: Node) -> str:
        """The condition on which an aggregate takes a value from a row."""
        conditions = [self._render(aggregate["filter"])] if aggregate["filter"] else []
        function, given = tree.function_name(aggregate), tree.arguments(aggregate)
        if given and not tree.stars([aggregate]) and function not in _KEEPS_NULLS:
            value = f"({self._render(given[0])})"
            is_choice = given[0]["class"] == "CASE" or tree.function_name(given[0]) == "if"
            if function == "count_if":
                conditions.append(value)
            elif function == "sum" and is_choice:
                conditions.append(f"{value} <> 0")
            else:
                conditions.append(f"{value} IS NOT NULL")
        return " AND ".join(f"({each})" for each in conditions) or "true"

    def _ids_of_window(self, window: Node, ids: str) -> str:
        function = tree.function_name(window)
        if function in _PICKS_ONE_ROW:
            picked = copy.deepcopy(window)
            picked["arguments"] = picked["arguments"][:2]
            picked["arguments"][0]["expression"] = self._parse(ids)
            return self._render(picked)
        listing = self._parse(f"list({ids}) OVER ()")
        kept = ["partitions"]
        if function in self._aggregates:
            kept += ["orders", "start", "end", "start_expr", "end_expr"]
            kept += ["filter_expr", "exclude_clause"]
        return f"flatten({self._render(listing | {key: window[key] for key in kept})})"

    def _ids_of_subquery(self, query: Node) -> str:
        query = copy.deepcopy(query)
        name = self.annotate(query, None)
        return f"(SELECT {name} FROM ({tree.render(self._engine, query)}) LIMIT 1)"

    def _wrap(self, query: Node, column: str, name: str, *, is_distinct: bool) -> None:
        """Wraps the query in a SELECT that names its ids `name` and takes over its modifiers."""
        ids, grouping = (
            (f"flatten(list({column}))", "GROUP BY ALL") if is_distinct else (column, "")
        )
        outer = tree.parse(
            self._engine, f"SELECT * EXCLUDE ({column}), {ids} AS {name} FROM t {grouping}"
        )
        outer["from_table"] = tree.subquery_ref(query | {"modifiers": []}) | {"alias": ""}
        if any(each["type"] != "ORDER_MODIFIER" for each in query["modifiers"]):
            outer["modifiers"] = query["modifiers"]
            for ref in (ref for each in outer["modifiers"] for ref in tree.column_refs(each)):
                del ref["column_names"][:-1]
        query.clear()
        query.update(outer)

    def _parse(self, sql: str) -> Node:
        return tree.parse_expression(self._engine, sql)

    def _render(self, expression: Node) -> str:
        return tree.render_expression(self._engine, expression)


def _concatenated(lists: list[str]) -> str:
    return lists[0] if len(lists) == 1 else f"list_concat({', '.join([_NO_IDS, *lists, _NO_IDS])})"


def _hide_from_stars(select: Node, sources: list[tuple[str, str]]) -> None:
    for star in tree.stars(select["select_list"]):
        if not star["expr"]:
            star["exclude_list"] += [
                column
                for alias, column in sources
                if star["relation_name"].casefold() in ("", alias.casefold())
            ]
