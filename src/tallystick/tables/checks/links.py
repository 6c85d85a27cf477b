"""The pairs of tables that a SELECT joins by equal keys, however the join is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tallystick.tables.sql import tree
from tallystick.tables.sql.scopes import Relation, Scope
from tallystick.tables.sql.tree import Node


@dataclass
class Link:
    """`keys` has each side's half of the conditions. An outer join keeps the `preserved` side."""

    keys: dict[Relation, list[Node]]
    preserved: list[Relation] = field(default_factory=list)

    def other(self, relation: Relation) -> Relation:
        return next(each for each in self.keys if each is not relation)


def links(scope: Scope) -> list[Link]:
    found: dict[frozenset[Relation], Link] = {}
    for sides, preserved in _equalities(scope):
        owners = [relations_in(scope, side) for side in sides]
        if all(len(each) == 1 for each in owners) and owners[0] != owners[1]:
            pair = [each.pop() for each in owners]
            link = found.setdefault(frozenset(pair), Link({each: [] for each in pair}, preserved))
            for relation, side in zip(pair, sides, strict=True):
                link.keys[relation].append(side)
    return list(found.values())


def relations_in(scope: Scope, expression: Node) -> set[Relation]:
    owners = (scope.relation_of(ref) for ref in tree.column_refs(expression))
    return {owner[0] for owner in owners if owner}


def _equalities(scope: Scope) -> Iterator[tuple[tuple[Node, Node], list[Relation]]]:
    for condition in tree.conjuncts(scope.node["where_clause"]):
        if condition["type"] == "COMPARE_EQUAL":
            yield (condition["left"], condition["right"]), []
    for join in tree.within(scope.node["from_table"]):
        if join.get("type") != "JOIN" or join["join_type"] in ("SEMI", "ANTI"):
            continue
        left, right = (_under(scope, join[side]) for side in ("left", "right"))
        preserved = {"LEFT": left, "RIGHT": right, "INNER": []}.get(join["join_type"], left + right)
        for condition in tree.conjuncts(join["condition"]):
            if condition["type"] == "COMPARE_EQUAL":
                yield (condition["left"], condition["right"]), preserved
        shared = [name.casefold() for name in join["using_columns"]]
        if join["ref_type"] == "NATURAL":
            shared = sorted(
                {n for a in left for b in right for n in a.columns & b.columns if n[0] != "_"}
            )
        for name in shared:
            owners = [next((r for r in side if name in r.columns), None) for side in (left, right)]
            if owners[0] and owners[1]:
                yield (
                    (
                        tree.column_ref(owners[0].alias, name),
                        tree.column_ref(owners[1].alias, name),
                    ),
                    preserved,
                )


def _under(scope: Scope, node: Node) -> list[Relation]:
    inside = {id(each) for each in tree.within(node)}
    return [relation for relation in scope.relations if id(relation.node) in inside]
