"""A join that drops rows, as it does an order whose customer is not in the list of customers.

Dropping a customer with no orders is harmless. So a side is checked only if it is aggregated, or
has many rows for each row of the other side.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tallystick.core.wording import counted
from tallystick.tables.checks.fragments import counts_and_examples, quoted_list
from tallystick.tables.checks.joins import Join, joins_in, relations_in
from tallystick.tables.checks.measures import measures
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.scopes import Relation, Scope

_FILTERS = ("where_clause", "having", "qualify", "limit")
_SHORT_LIST = 10
_TIMES_AS_MANY = 5


class _Unmatched(NamedTuple):
    sentence: str
    keys: int


def join_drops_rows(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        for join in joins_in(scope):
            for side in join.keys:
                if _is_unfiltered(join.other(side)) and _needs_all_rows(analysis, join, side):
                    yield from _losses(analysis, join, side)


def _losses(analysis: Analysis, join: Join, side: Relation) -> Iterator[str]:
    """A join to a short list of keys is meant as a filter, so warn only of keys that it misses."""
    if not (dropped := _unmatched(analysis, join, side)):
        return
    other = join.other(side)
    if side in join.preserved or not _is_a_short_list(analysis, join, other, dropped.keys):
        yield dropped.sentence
    elif not_found := _unmatched(analysis, join, other):
        yield not_found.sentence
    else:
        analysis.notes.append(dropped.sentence)


def _is_a_short_list(analysis: Analysis, join: Join, side: Relation, dropped_keys: int) -> bool:
    if dropped_keys < _SHORT_LIST:
        return False
    found = analysis.ask(f"SELECT count(DISTINCT k) FROM ({join.keys_sql(side)})")
    return bool(found and found[0][0] <= min(_SHORT_LIST, dropped_keys / _TIMES_AS_MANY))


def _is_unfiltered(relation: Relation) -> bool:
    """Whether the relation has no filter. A join to a filtered subquery is meant to drop rows."""
    query = relation.node.get("subquery", {}).get("node")
    has_filter = any(node.get(clause) for node in tree.walk(query) for clause in _FILTERS)
    return relation.view is not None or (query is not None and not has_filter)


def _needs_all_rows(analysis: Analysis, join: Join, side: Relation) -> bool:
    scope, other = join.scope, join.other(side)
    measured = [{origin.path[0] for origin in measure.origins} for measure in measures(scope)]
    is_shared = any({side, other} <= each for each in measured)
    # An outer join keeps the row, but a product with the missing side's value is still lost.
    if side in join.preserved and (not is_shared or _has_defaults(scope, other)):
        return False
    if {side} in measured:
        return True
    repeats, other_repeats = (_has_repeats(analysis, join, each) for each in (side, other))
    if repeats or other_repeats:
        return repeats
    is_first = scope.relations.index(side) < scope.relations.index(other)
    return is_first and {other} not in measured


def _has_defaults(scope: Scope, missing: Relation) -> bool:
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


def _has_repeats(analysis: Analysis, join: Join, side: Relation) -> bool:
    keys = join.keys_sql(side)
    return bool(analysis.ask(f"SELECT k FROM ({keys}) GROUP BY k HAVING count(*) > 1 LIMIT 1"))


def _unmatched(analysis: Analysis, join: Join, side: Relation) -> _Unmatched | None:
    scope, other = join.scope, join.other(side)
    conditions = tree.conjuncts(scope.node["where_clause"])
    own = tree.all_of([each for each in conditions if relations_in(scope, each) == {side}])
    positions = range(len(join.keys[side]))
    equal = " AND ".join(f"a.k.k{at} = b.k.k{at}" for at in positions)
    shown = ", ".join(f"coalesce(k.k{at}::VARCHAR, '')" for at in positions)
    found = analysis.ask(
        f"SELECT {counts_and_examples('key')} FROM ("
        f"SELECT concat_ws(', ', {shown}) AS key FROM ({join.keys_sql(side, own)}) a "
        f"ANTI JOIN ({join.keys_sql(other)}) b ON {equal})"
    )
    if not (found and found[0][0]):
        return None
    count, distinct, keys = found[0]
    names = ", ".join(_key_name(analysis, key) for key in join.keys[side])
    effect = "gives no values to" if side in join.preserved else "drops"
    return _Unmatched(
        f"the join {effect} {counted(count, 'row')} of {side.label} with no match in "
        f"{other.label}: {names} is {quoted_list(keys, distinct)}",
        distinct,
    )


def _key_name(analysis: Analysis, key: tree.Node) -> str:
    names = key.get("column_names")
    return str(names[-1]) if names else tree.render_expression(analysis.engine, key)
