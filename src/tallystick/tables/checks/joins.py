"""The pairs of tables that a SELECT joins by equal keys, however the join is written."""

from collections.abc import Iterator
from dataclasses import dataclass

from tallystick.tables.checks.fragments import spelled_name
from tallystick.tables.sql import tree
from tallystick.tables.sql.scopes import Relation, Scope
from tallystick.tables.sql.tree import Node


@dataclass
class Join:
    """`keys` has each side's half of the conditions. An outer join keeps the `preserved` side."""

    scope: Scope
    keys: dict[Relation, list[Node]]
    preserved: list[Relation]

    def other(self, relation: Relation) -> Relation:
        return next(each for each in self.keys if each is not relation)

    def keys_sql(self, side: Relation, where: Node | None = None) -> str:
        """A query for one side's keys, each as a struct `k` with fields `k0`, `k1` and so on."""
        engine = self.scope.engine
        keys = (tree.render_expression(engine, key) for key in self.keys[side])
        fields = ", ".join(f"k{at} := {key}" for at, key in enumerate(keys))
        query = tree.parse(engine, f"SELECT struct_pack({fields}) AS k")
        return tree.render(engine, query | {"from_table": side.node, "where_clause": where})


def joins_in(scope: Scope) -> list[Join]:
    found: dict[frozenset[Relation], Join] = {}
    for sides, preserved in _equalities(scope):
        owners = [relations_in(scope, side) for side in sides]
        if all(len(each) == 1 for each in owners) and owners[0] != owners[1]:
            pair = [each.pop() for each in owners]
            join = found.setdefault(frozenset(pair), Join(scope, {r: [] for r in pair}, preserved))
            for relation, side in zip(pair, sides, strict=True):
                join.keys[relation].append(side)
    return list(found.values())


def relations_in(scope: Scope, expression: Node) -> set[Relation]:
    owners = (scope.relation_of(ref) for ref in tree.column_refs(expression))
    return {owner[0] for owner in owners if owner}


def _equalities(scope: Scope) -> Iterator[tuple[list[Node], list[Relation]]]:
    """The two sides of each `a = b` that may join tables, and the relations that its join keeps."""
    yield from ((sides, []) for sides in _equal_sides(scope.node["where_clause"]))
    for join in tree.within(scope.node["from_table"]):
        if join.get("type") != "JOIN" or join["join_type"] in ("SEMI", "ANTI"):
            continue
        left, right = (_relations_under(scope, join[side]) for side in ("left", "right"))
        preserved = {"LEFT": left, "RIGHT": right, "INNER": []}.get(join["join_type"], left + right)
        yield from ((sides, preserved) for sides in _equal_sides(join["condition"]))
        shared = [name.casefold() for name in join["using_columns"]]
        if join["ref_type"] == "NATURAL":
            common = {name for a in left for b in right for name in a.columns & b.columns}
            shared = sorted(name for name in common if not name.startswith("_"))
        for name in shared:
            owners = [next((r for r in side if name in r.columns), None) for side in (left, right)]
            keys = [(r.alias, spelled_name(scope.engine, r, name)) for r in owners if r]
            if len(keys) == 2:
                yield [tree.column_ref(*each) for each in keys], preserved


def _equal_sides(condition: Node | None) -> list[list[Node]]:
    parts = tree.conjuncts(condition)
    return [[each["left"], each["right"]] for each in parts if each["type"] == "COMPARE_EQUAL"]


def _relations_under(scope: Scope, node: Node) -> list[Relation]:
    inside = {id(each) for each in tree.within(node)}
    return [relation for relation in scope.relations if id(relation.node) in inside]
