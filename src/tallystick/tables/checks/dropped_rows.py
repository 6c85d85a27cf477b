"""A join that drops rows, as it does an order whose customer is not in the list of customers.

A customer with no orders is no loss, so only the side that is measured, or that has many rows for
each of the other's, is checked.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tallystick.core.wording import counted, listed, quoted
from tallystick.tables.checks.links import Link, links, relations_in
from tallystick.tables.checks.measures import measures
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.scopes import Relation, Scope

_SHOWN = 3
_SHORT_LIST = 10
_TIMES_AS_MANY = 5


class _Unmatched(NamedTuple):
    sentence: str
    keys: int


def dropped_rows(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        for link in links(scope):
            for side in link.keys:
                if _is_whole(link.other(side)) and _matters(analysis, scope, link, side):
                    yield from _losses(analysis, scope, link, side)


def _losses(analysis: Analysis, scope: Scope, link: Link, side: Relation) -> Iterator[str]:
    """A short list that picks a few of many keys is a filter. What it fails to find is the loss."""
    if not (dropped := _unmatched(analysis, scope, link, side)):
        return
    other = link.other(side)
    if side in link.preserved or not _is_a_short_list(analysis, link, other, dropped.keys):
        yield dropped.sentence
    elif not_found := _unmatched(analysis, scope, link, other):
        yield not_found.sentence
    else:
        analysis.notes.append(dropped.sentence)


def _is_a_short_list(analysis: Analysis, link: Link, side: Relation, dropped_keys: int) -> bool:
    if dropped_keys < _SHORT_LIST:
        return False
    found = analysis.ask(f"SELECT count(DISTINCT k) FROM ({_keys_sql(analysis, link, side)})")
    return bool(found and found[0][0] <= min(_SHORT_LIST, dropped_keys / _TIMES_AS_MANY))


def _is_whole(relation: Relation) -> bool:
    """A join to a filtered subquery is meant as a filter."""
    query = relation.node.get("subquery", {}).get("node")
    return relation.view is not None or (
        query is not None
        and not any(
            node.get("where_clause")
            or node.get("having")
            or node.get("qualify")
            or node.get("limit")
            for node in tree.walk(query)
        )
    )


def _matters(analysis: Analysis, scope: Scope, link: Link, side: Relation) -> bool:
    other = link.other(side)
    measured = [{origin.path[0] for origin in measure.origins} for measure in measures(scope)]
    is_shared = any({side, other} <= each for each in measured)
    # An outer join keeps the row, but a product with the missing side's value is still lost.
    if side in link.preserved and (not is_shared or _has_stand_ins(scope, other)):
        return False
    if {side} in measured:
        return True
    repeats, other_repeats = (_has_repeats(analysis, link, each) for each in (side, other))
    if repeats or other_repeats:
        return repeats
    is_first = scope.relations.index(side) < scope.relations.index(other)
    return is_first and {other} not in measured


def _has_stand_ins(scope: Scope, missing: Relation) -> bool:
    """Whether the query says what a missing value counts as, as `coalesce(paid, 0)` does."""

    def is_handled(node: tree.Node) -> bool:
        return node.get("type") == "OPERATOR_COALESCE" or tree.function_name(node) == "ifnull"

    bare = (
        node
        for item in scope.node["select_list"]
        if not is_handled(item)
        for node in tree.walk(item, is_handled)
        if node.get("class") == "COLUMN_REF"
    )
    return not any(missing in relations_in(scope, node) for node in bare)


def _has_repeats(analysis: Analysis, link: Link, side: Relation) -> bool:
    keys = _keys_sql(analysis, link, side)
    return bool(analysis.ask(f"SELECT k FROM ({keys}) GROUP BY k HAVING count(*) > 1 LIMIT 1"))


def _unmatched(analysis: Analysis, scope: Scope, link: Link, side: Relation) -> _Unmatched | None:
    other = link.other(side)
    own = [
        c for c in tree.conjuncts(scope.node["where_clause"]) if relations_in(scope, c) == {side}
    ]
    positions = range(len(link.keys[side]))
    equal = " AND ".join(f"a.k.k{at} = b.k.k{at}" for at in positions)
    shown = ", ".join(f"coalesce(k.k{at}::VARCHAR, '')" for at in positions)
    found = analysis.ask(
        f"SELECT count(*), count(DISTINCT key), min(DISTINCT key, {_SHOWN}) FROM ("
        f"SELECT concat_ws(', ', {shown}) AS key FROM ({_keys_sql(analysis, link, side, own)}) a "
        f"ANTI JOIN ({_keys_sql(analysis, link, other)}) b ON {equal})"
    )
    if not (found and found[0][0]):
        return None
    count, distinct, keys = found[0]
    names = ", ".join(_name(analysis, key) for key in link.keys[side])
    effect = "gives no values to" if side in link.preserved else "drops"
    return _Unmatched(
        f"the join {effect} {counted(count, 'row')} of {side.label} with no match in "
        f"{other.label}: {names} is {listed([quoted(key) for key in keys], distinct)}",
        distinct,
    )


def _keys_sql(
    analysis: Analysis, link: Link, side: Relation, conditions: list[tree.Node] | None = None
) -> str:
    engine = analysis.engine
    keys = [
        f"k{at} := {tree.render_expression(engine, key)}" for at, key in enumerate(link.keys[side])
    ]
    query = tree.parse(engine, f"SELECT struct_pack({', '.join(keys)}) AS k")
    query |= {"from_table": side.node, "where_clause": tree.all_of(conditions or [])}
    return tree.render(engine, query)


def _name(analysis: Analysis, key: tree.Node) -> str:
    names = key.get("column_names")
    return str(names[-1]) if names else tree.render_expression(analysis.engine, key)
