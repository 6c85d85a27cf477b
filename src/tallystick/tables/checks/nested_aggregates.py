"""An overall figure from a subquery that has already grouped the rows, or cut them by LIMIT."""

from collections.abc import Iterator

from tallystick.tables.checks.measures import Measure, measures
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.scopes import Scope
from tallystick.tables.text import value_text

_MEANS = ("avg", "mean")
_NOTICEABLE = 0.005


def nested_aggregates(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        if len(scope.relations) != 1 or scope.node["where_clause"] or scope.group_keys():
            continue
        if inner := analysis.scope_of(scope.relations[0]):
            for measure in measures(scope):
                if any(each["type"] == "LIMIT_MODIFIER" for each in inner.node["modifiers"]):
                    yield from _total_after_limit(analysis, measure)
                elif inner.group_keys() and not inner.node["having"]:
                    yield from _aggregate_of_groups(analysis, measure, inner)


def _total_after_limit(analysis: Analysis, measure: Measure) -> Iterator[str]:
    """Warn of a total after LIMIT shown beside each row, where it looks like the grand total."""
    call = measure.call
    is_grand_total = call["class"] == "WINDOW" and not (call["partitions"] or call["orders"])
    if is_grand_total and measure.function == "sum":
        yield (
            f"{tree.render_expression(analysis.engine, call)} adds up only the rows that LIMIT "
            "kept. For the total of all, work it out before the LIMIT"
        )


def _aggregate_of_groups(analysis: Analysis, measure: Measure, inner: Scope) -> Iterator[str]:
    name = measure.value.get("column_names", [""])[-1]
    item = inner.item(name.casefold()) if name else None
    while item and tree.function_name(item) == "round":
        item = tree.arguments(item)[0]
    if not (item and item.get("arguments")) or item.get("filter"):
        return
    outer, own = measure.function, tree.function_name(item)
    if outer in _MEANS and own in _MEANS:
        overall = "avg(_value)"
        fault = "is a mean of means, which weighs small and large groups alike"
    elif outer == "sum" and own == "count" and item["distinct"]:
        overall, fault = "count(DISTINCT _value)", "counts a value once for each group that has it"
    else:
        return
    groups = tree.render(analysis.engine, inner.node)
    rows = inner.rows_sql({"_value": tree.arguments(item)[0]})
    found = analysis.ask(
        f"SELECT (SELECT {outer}({identifier(name)}) FROM ({groups}))::DOUBLE, "
        f"(SELECT {overall} FROM ({rows}))::DOUBLE"
    )
    for given, right in found or ():
        if given and right and abs(given - right) > abs(right) * _NOTICEABLE:
            yield f"{outer}({name}) {fault}. Over all the rows it is {value_text(round(right, 4))}"
