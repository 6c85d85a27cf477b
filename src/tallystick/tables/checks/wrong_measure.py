"""A sum or a mean of what the table shows to be the wrong thing to add."""

from collections.abc import Iterator

from tallystick.core.wording import counted
from tallystick.tables.checks.measures import Measure, measures
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier

_SAMPLE_ROWS = 2000
_MOST_COLUMNS = 6
_FEWEST_ROWS = 3


def wrong_measure(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        for measure in measures(scope):
            match tree.function_name(measure.call):
                case "sum":
                    yield from _unit_prices(analysis, measure)
                case "avg" | "mean" | "median":
                    yield from _empty_as_zero(analysis, measure)


def _unit_prices(analysis: Analysis, measure: Measure) -> Iterator[str]:
    """Warn of a sum of unit prices. A column holds those if price × quantity gives another."""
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
    tests = ", ".join(
        f"count(*) FILTER ({identifier(count)} > 1 AND {own} <> 0) >= {_FEWEST_ROWS} "
        f"AND bool_and(abs({own} * {identifier(count)} - {identifier(total)}) < 0.011)"
        for count, total in pairs
    )
    sample = f"FROM {identifier(view.sql_name)} LIMIT {_SAMPLE_ROWS}"
    for found in (analysis.ask(f"SELECT {tests} FROM ({sample})") or ()) if pairs else ():
        for (count, total), holds in zip(pairs, found, strict=True):
            if holds:
                yield (
                    f'{view.label}: column "{price.name}" is for one of "{count}", so its sum '
                    f'leaves the quantities out. Their product is "{total}"'
                )
                return


def _empty_as_zero(analysis: Analysis, measure: Measure) -> Iterator[str]:
    """A row that a join found nothing for may well be 0, so only one table's own cells count."""
    value, scope = measure.value, measure.scope
    is_filled = value["type"] == "OPERATOR_COALESCE" and len(list(scope.paths())) == 1
    if not (
        is_filled and tree.constant(value["children"][-1], "INTEGER", "NUMERIC") in ("0", "0.0")
    ):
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
