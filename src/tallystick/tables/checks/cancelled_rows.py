"""Money that is added up over cancelled rows, by a query that never looks at their status."""

from collections.abc import Iterator

from tallystick.core.wording import counted, listed, quoted
from tallystick.tables.checks.measures import Measure, measures
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier, literals
from tallystick.tables.sql.scopes import Detail, Path
from tallystick.tables.view import ViewColumn
from tallystick.tables.words import CANCELLED, MONEY_HEADER, STATUS_HEADER

_SAMPLE_ROWS = 5000


def cancelled_rows(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        for measure in [each for each in measures(scope) if _is_money(each)][:1]:
            for path in scope.paths():
                for status in _unused_statuses(analysis, path):
                    yield from _taken_in(analysis, measure, path, status)


def _is_money(measure: Measure) -> bool:
    """A fee for cancelling is meant to come from just those rows."""
    columns = (each.column for each in measure.origins)
    names = [each.name.lower() for each in columns if each and each.type == "decimal"]
    is_money = any(MONEY_HEADER.search(name) and "cancel" not in name for name in names)
    return is_money and tree.function_name(measure.call) == "sum"


def _unused_statuses(analysis: Analysis, path: Path) -> Iterator[ViewColumn]:
    """Only the first rows are looked at, so that a large table is not read twice for nothing."""
    view = path[-1].view
    for key, column in view.columns.items() if view else ():
        if view and STATUS_HEADER.search(column.name) and not analysis.mentions(key):
            sample = f"(FROM {identifier(view.sql_name)} LIMIT {_SAMPLE_ROWS})"
            if analysis.ask(f"FROM {sample} WHERE {_is_cancelled(column)} LIMIT 1"):
                yield column


def _is_cancelled(status: ViewColumn) -> str:
    return f"lower({identifier(status.name)}::VARCHAR) IN ({literals(CANCELLED)})"


def _taken_in(
    analysis: Analysis, measure: Measure, path: Path, status: ViewColumn
) -> Iterator[str]:
    """A negative amount takes its sale back, and a sum of cancelled rows alone is meant so."""
    details = {
        "_id": Detail(path),
        "_status": Detail(path, identifier(status.name)),
        "_is_cancelled": Detail(path, _is_cancelled(status)),
    }
    rows, _ = measure.rows_sql(details)
    found = analysis.ask(
        "SELECT count(DISTINCT _id) FILTER (_is_cancelled), "
        f"list_sort(list(DISTINCT _status) FILTER (_is_cancelled)) FROM ({rows}) "
        "HAVING min(_value) FILTER (_is_cancelled) > 0 AND bool_or(_is_cancelled IS NOT true)"
    )
    for count, words in found or ():
        yield (
            f'{path[-1].label}: the query takes in {counted(count, "row")} where "{status.name}" '
            f"is {listed(list(map(quoted, words)))}"
        )
