"""A sum, a mean or a count that the table shows to be the wrong aggregate for its column."""

from collections.abc import Iterator
from itertools import compress

from tallystick.core.wording import counted
from tallystick.tables.checks.fragments import ask_first_rows
from tallystick.tables.checks.measures import Measure, measures
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.scopes import Scope
from tallystick.tables.words import AVERAGE, ID_HEADER, PER_HEAD_HEADER

_SAMPLE_ROWS = 2000
_MOST_COLUMNS = 6
_FEWEST_ROWS = 3


def wrong_measure(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        for measure in measures(scope):
            match measure.function:
                case "sum":
                    yield from _unit_prices(analysis, measure)
                case "avg" | "mean":
                    yield from _empty_as_zero(analysis, measure)
                    yield from _unweighted(measure)
                case "median":
                    yield from _empty_as_zero(analysis, measure)
        yield from _counts_rows_again(analysis, scope)


def _unit_prices(analysis: Analysis, measure: Measure) -> Iterator[str]:
    """Warns of a sum of unit prices, recognised when price × quantity equals another column."""
    origin = measure.scope.plain_origin(measure.value)
    view, price = origin and origin.path[-1].view, origin and origin.column
    if not (view and price and price.type == "decimal"):
        return
    counts, totals = (
        [each.name for each in view.columns.values() if each.type == kind and each is not price]
        for kind in ("integer", "decimal")
    )
    pairs = [
        (count, total)
        for count in counts[:_MOST_COLUMNS]
        for total in totals[:_MOST_COLUMNS]
        if not analysis.mentions(total.casefold())
    ]
    own = f"{identifier(price.name)}::DOUBLE"
    tests = [
        f"count(*) FILTER ({identifier(count)} > 1 AND {own} <> 0) >= {_FEWEST_ROWS} "
        f"AND bool_and(abs({own} * {identifier(count)} - {identifier(total)}) < 0.011)"
        for count, total in pairs
    ]
    if fitting := list(compress(pairs, ask_first_rows(analysis, view, _SAMPLE_ROWS, tests))):
        count, total = fitting[0]
        yield (
            f'{view.label}: column "{price.name}" is for one of "{count}", so its sum '
            f'leaves the quantities out. Their product is "{total}"'
        )


def _unweighted(measure: Measure) -> Iterator[str]:
    """Warns of a mean of averages, if the query also sums a count that could weight them."""
    column = measure.origins[0].column if len(measure.origins) == 1 else None
    if not (column and (AVERAGE.search(column.name) or PER_HEAD_HEADER.search(column.name))):
        return
    sums = (each for each in measures(measure.scope) if each.function == "sum")
    added = (origin and origin.column for origin in (e.scope.plain_origin(e.value) for e in sums))
    if weight := next((each for each in added if each and each.type == "integer"), None):
        yield (
            f'the plain mean of "{column.name}" gives every row the same weight, whatever its '
            f'"{weight.name}". A weighted mean is sum(value * weight) / sum(weight)'
        )


def _counts_rows_again(analysis: Analysis, scope: Scope) -> Iterator[str]:
    """Beside `count(*)`, a count of an id that is never empty was meant to be DISTINCT."""
    calls = [each for each in scope.aggregates if not (each["distinct"] or each.get("filter"))]
    if "count_star" not in map(tree.function_name, calls) or not scope.group_keys():
        return
    for call in (each for each in calls if tree.function_name(each) == "count"):
        origin = scope.plain_origin(tree.arguments(call)[0]) if call["arguments"] else None
        if origin and origin.column and ID_HEADER.search(origin.column.name):
            rows = scope.rows_sql({"_id": tree.arguments(call)[0]})
            test = "count(_id) = count(*) AND count(DISTINCT _id) < count(*)"
            if analysis.ask(f"SELECT {test} FROM ({rows})") == [(True,)]:
                yield (
                    f'the count of "{origin.column.name}" only counts the rows again. '
                    "To count each value once, use count(DISTINCT …)"
                )


def _empty_as_zero(analysis: Analysis, measure: Measure) -> Iterator[str]:
    """Warns of an average that takes empty cells as 0.

    Joins are exempt, since 0 is often right for a row that a join found no match for.
    """
    value, scope = measure.value, measure.scope
    is_filled = value["type"] == "OPERATOR_COALESCE" and len(list(scope.paths())) == 1
    default = tree.constant(value["children"][-1], "INTEGER", "NUMERIC") if is_filled else None
    if default not in ("0", "0.0"):
        return
    cell = value["children"][0]
    if (origin := scope.plain_origin(cell)) and origin.column:
        rows = scope.rows_sql({"_cell": cell})
        for (empty,) in analysis.ask(f"SELECT count(*) FROM ({rows}) WHERE _cell IS NULL") or ():
            if empty:
                yield (
                    f'{origin.path[-1].label}: column "{origin.column.name}" has '
                    f"{counted(empty, 'empty cell')}, which this average takes for 0"
                )
