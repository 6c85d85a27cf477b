"""A figure for the whole that is made from figures for its groups, or from only some of them."""

from collections.abc import Iterator

from tallystick.tables.checks.measures import Measure, measures
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.scopes import Scope
from tallystick.tables.text import value_text

_MEANS = ("avg", "mean")
_NOTICEABLE = 0.005


def regrouped(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        is_whole = len(scope.relations) == 1 and not (
            scope.node["where_clause"] or scope.group_keys()
        )
        inner = analysis.scope_of(scope.relations[0]) if is_whole else None
        for measure in measures(scope) if inner else ():
            assert inner
            if any(each["type"] == "LIMIT_MODIFIER" for each in inner.node["modifiers"]):
                yield from _of_the_kept_rows(analysis, measure)
            elif inner.group_keys() and not inner.node["having"]:
                yield from _unlike_the_pooled(analysis, measure, inner)


def _of_the_kept_rows(analysis: Analysis, measure: Measure) -> Iterator[str]:
    """Warn of a total after LIMIT that stands beside each row, where it looks like the whole."""
    call = measure.call
    is_grand_total = call["class"] == "WINDOW" and not (call["partitions"] or call["orders"])
    if is_grand_total and tree.function_name(call) == "sum":
        yield (
            f"{tree.render_expression(analysis.engine, call)} adds up only the rows that LIMIT "
            "kept. For the total of all, work it out before the LIMIT"
        )


def _unlike_the_pooled(analysis: Analysis, measure: Measure, inner: Scope) -> Iterator[str]:
    name = measure.value.get("column_names", [""])[-1]
    item = inner.item(name.casefold()) if name else None
    while item and tree.function_name(item) == "round":
        item = tree.arguments(item)[0]
    if not (item and item.get("arguments")) or item.get("filter"):
        return
    outer, own = tree.function_name(measure.call), tree.function_name(item)
    if outer in _MEANS and own in _MEANS:
        pooled, fault = (
            "avg(_value)",
            "is a mean of means, which weighs small and large groups alike",
        )
    elif outer == "sum" and own == "count" and item["distinct"]:
        pooled, fault = "count(DISTINCT _value)", "counts a value once for each group that has it"
    else:
        return
    groups = tree.render(analysis.engine, inner.node)
    rows = inner.rows_sql({"_value": tree.arguments(item)[0]})
    found = analysis.ask(
        f"SELECT (SELECT {outer}({identifier(name)}) FROM ({groups}))::DOUBLE, "
        f"(SELECT {pooled} FROM ({rows}))::DOUBLE"
    )
    for given, right in found or ():
        if given and right and abs(given - right) > abs(right) * _NOTICEABLE:
            yield f"{outer}({name}) {fault}. Over all the rows it is {value_text(round(right, 4))}"
