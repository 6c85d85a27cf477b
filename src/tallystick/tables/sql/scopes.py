"""Each SELECT of a query, with the tables that it reads and where its columns come from.

A check asks about the rows behind a result: which file's rows they are, and in which currency.
`Scope.rows_sql` answers that, by passing such details up through the subqueries between.
"""

import copy
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import duckdb

from tallystick.tables.engine import Engine
from tallystick.tables.sql import tree
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.references import PLACES
from tallystick.tables.sql.tree import Node
from tallystick.tables.view import View, ViewColumn


@dataclass(eq=False)
class Relation:
    """One item of a FROM. `inner` is set for a subquery whose rows are still its tables' rows.

    `united_texts` are the text columns of a UNION.
    """

    node: Node
    columns: set[str]
    view: View | None = None
    inner: "Scope | None" = None
    united_texts: frozenset[str] = frozenset()

    @property
    def alias(self) -> str:
        return str(self.node["alias"])

    @property
    def label(self) -> str:
        if self.view:
            return self.view.label
        return "a subquery" if self.alias.startswith("_") else self.alias


Path = tuple[Relation, ...]
"""From one of a scope's relations, down through subqueries, to a table or a grouped subquery."""


@dataclass(frozen=True)
class Origin:
    """`unnested_in` is the start of `path`, down to a subquery that unnests the column, if any."""

    path: Path
    name: str
    unnested_in: Path = ()

    @property
    def column(self) -> ViewColumn | None:
        view = self.path[-1].view
        return view.columns.get(self.name) if view else None


@dataclass(frozen=True)
class Detail:
    """SQL on the view at the end of `path`, which may use its details. If empty, the row's id."""

    path: Path
    sql: str = ""


class Scope:
    def __init__(
        self, engine: Engine, node: Node, views: Mapping[str, View], aggregates: frozenset[str]
    ) -> None:
        self.engine = engine
        self.node = node
        self._views = views
        self._aggregates = aggregates
        self.relations = [self._relation(each) for each in _from_items(node["from_table"])]
        self._name_positions()

    @cached_property
    def aggregates(self) -> list[Node]:
        return [each for each in tree.within(self.node) if self._is_aggregate(each)]

    @property
    def keeps_rows(self) -> bool:
        node = self.node
        is_distinct = any(each["type"] == "DISTINCT_MODIFIER" for each in node["modifiers"])
        is_grouped = node["group_expressions"] or node["aggregate_handling"] != "STANDARD_HANDLING"
        return not (is_distinct or is_grouped or self.aggregates)

    def paths(self) -> Iterator[Path]:
        for relation in self.relations:
            below = relation.inner.paths() if relation.inner else [()]
            yield from ((relation, *path) for path in below)

    def relation_of(self, ref: Node) -> tuple[Relation, str] | None:
        """The relation that a column belongs to, and the column's name in lower case."""
        names = [name.casefold() for name in ref["column_names"]]
        for relation in self.relations:
            if len(names) > 1 and names[0] == relation.alias.casefold():
                return relation, names[1]
        return next(((each, names[0]) for each in self.relations if names[0] in each.columns), None)

    def origins(self, expression: Node | None) -> list[Origin]:
        found = []
        for ref in tree.column_refs(expression):
            match self.relation_of(ref):
                case (Relation(inner=Scope() as inner) as relation, name):
                    item = inner.item(name) or tree.column_ref(name)
                    unnests = "unnest" in map(tree.function_name, tree.within(item))
                    for each in inner.origins(item):
                        deeper = each.unnested_in and (relation, *each.unnested_in)
                        unnested_in = (relation,) if unnests else deeper
                        found.append(Origin((relation, *each.path), each.name, unnested_in))
                case (relation, name):
                    found.append(Origin((relation,), name))
        return found

    def plain_origin(self, expression: Node) -> Origin | None:
        """Where a column comes from, if nothing is done to it on the way."""
        found = self.relation_of(expression) if expression["class"] == "COLUMN_REF" else None
        if found is None:
            return None
        relation, name = found
        if relation.inner is None:
            return Origin((relation,), name)
        below = relation.inner.plain_origin(relation.inner.item(name) or tree.column_ref(name))
        return below and Origin((relation, *below.path), below.name)

    def item(self, name: str) -> Node | None:
        """The item of the select list that gives the column of this name."""
        for item in self.node["select_list"]:
            if tree.item_name(item) == name:
                return dict(item)
        return None

    def group_keys(self) -> list[Node]:
        items = self.node["select_list"]
        if self.node["aggregate_handling"] == "FORCE_AGGREGATES":
            return [item for item in items if not any(map(self._is_aggregate, tree.within(item)))]
        keys = []
        for key in self.node["group_expressions"]:
            if position := tree.constant(key, "INTEGER"):
                key = items[min(int(position), len(items)) - 1]
            elif key["class"] == "COLUMN_REF" and not self.relation_of(key):
                key = self.item(key["column_names"][-1].casefold()) or key
            keys.append(key)
        return keys

    def rows_sql(self, items: Mapping[str, Node | Detail], without: tuple[Node, ...] = ()) -> str:
        """SQL that selects these items for the rows that the SELECT reads, before any grouping.

        Parts of the WHERE clause that are in `without` are not applied.
        """
        copies: dict[int, Node] = {}
        query = copy.deepcopy(self.node, copies)
        conditions = tree.conjuncts(self.node["where_clause"])
        kept = [each for each in conditions if not any(each is other for other in without)]
        # A condition or a group may use a name from the select list.
        named = [
            item
            for item in query["select_list"]
            if item["alias"]
            and not any(
                self._is_aggregate(n) or n.get("class") == "WINDOW" for n in tree.within(item)
            )
        ]
        for name, item in items.items():
            named.append(
                (self._carry(item, copies) if isinstance(item, Detail) else item) | {"alias": name}
            )
        query |= {
            "select_list": named,
            "where_clause": tree.all_of(kept),
            "group_expressions": [],
            "group_sets": [],
            "aggregate_handling": "STANDARD_HANDLING",
            "having": None,
            "qualify": None,
            "modifiers": [],
        }
        return f"SELECT {', '.join(items)} FROM ({tree.render(self.engine, query)})"

    def _carry(self, detail: Detail, copies: dict[int, Node]) -> Node:
        """Adds the detail to each subquery on its path, in the copy of the query."""
        *between, last = detail.path
        name = self.engine.new_name("detail")
        node = copies[id(last.node)]
        if last.view is None:
            wrapper = tree.parse(self.engine, f"SELECT *, row_number() OVER () AS {name}")
            wrapper["from_table"] = dict(node)
            tree.become(node, tree.subquery_ref(wrapper))
        else:
            if node["type"] == "BASE_TABLE":
                places = ", ".join(("", *PLACES)) * (node["table_name"] == last.view.with_places)
                columns, source = last.view.own_columns, identifier(last.view.with_details)
                query = tree.parse(self.engine, f"SELECT {columns}{places} FROM {source}")
                tree.become(node, tree.subquery_ref(query))
            sql = detail.sql or "(_table::BIGINT << 40) + _row"
            item = tree.parse_expression(self.engine, f"{sql} AS {name}")
            node["subquery"]["node"]["select_list"].append(item)
        for relation in reversed(between):
            below, name = name, self.engine.new_name("detail")
            select = copies[id(relation.node["subquery"]["node"])]
            select["select_list"].append(tree.column_ref(below, alias=name))
        return tree.column_ref(name)

    def _relation(self, node: Node) -> Relation:
        view = self._views.get(node.get("table_name", ""))
        node["alias"] = node["alias"] or (view.sql_name if view else self.engine.new_name("rows"))
        is_renamed = bool(node.get("column_name_alias"))
        if view and not is_renamed:
            return Relation(node, {*view.columns, *PLACES}, view)
        relation = Relation(node, set())
        query = node["subquery"]["node"] if node["type"] == "SUBQUERY" else None
        # A subquery that uses its neighbour's columns can't be described alone.
        with suppress(duckdb.Error):
            described = self.engine.columns(from_sql(self.engine, node))
            relation.columns = {name.casefold() for name, _ in described}
            if query and query["type"] == "SET_OPERATION_NODE":
                texts = (name.casefold() for name, kind in described if kind == "VARCHAR")
                relation.united_texts = frozenset(texts)
        if query and query["type"] == "SELECT_NODE" and not is_renamed:
            inner = Scope(self.engine, query, self._views, self._aggregates)
            relation.inner = inner if inner.keeps_rows and inner.relations else None
        return relation

    def _name_positions(self) -> None:
        """Writes a column such as `#2` by its name, since the checks follow names."""
        # On its own in an ORDER BY or a DISTINCT ON, `#2` refers to the select list instead.
        keys = [each["expression"] for m in self.node["modifiers"] for each in m.get("orders", ())]
        keys += [each for m in self.node["modifiers"] for each in m.get("distinct_on_targets", ())]
        for node in list(tree.within(self.node)):
            if node.get("class") == "POSITIONAL_REFERENCE" and not any(node is k for k in keys):
                columns = [(r.alias, n) for r in self.relations for n in self.names_in(r.node)]
                if node["index"] <= len(columns):
                    tree.become(node, tree.column_ref(*columns[node["index"] - 1]))

    def names_in(self, item: Node) -> list[str]:
        """The columns of an item of a FROM, in order. Empty if it can't be described alone."""
        try:
            return [name for name, _ in self.engine.columns(from_sql(self.engine, item))]
        except duckdb.Error:
            return []

    def _is_aggregate(self, node: Node) -> bool:
        return tree.calls_any(node, self._aggregates)


def from_sql(engine: Engine, item: Node) -> str:
    """`SELECT * FROM` this item of a FROM."""
    return tree.render(engine, tree.parse(engine, "SELECT * FROM x") | {"from_table": item})


def _from_items(node: Node) -> Iterator[Node]:
    if node["type"] == "JOIN":
        yield from _from_items(node["left"])
        yield from _from_items(node["right"])
    elif node["type"] != "EMPTY":
        yield node
