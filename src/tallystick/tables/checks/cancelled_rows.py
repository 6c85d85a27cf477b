"""Money that is added up over cancelled rows, by a query that never looks at their status."""

from collections.abc import Iterator

from tallystick.core.wording import counted, listed, quoted
from tallystick.tables.checks.measures import Measure, measures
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
    return any(each.column and MONEY_HEADER.search(each.column.name) for each in measure.origins)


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
    """A negative amount takes its sale back, and so belongs in the sum."""
    details = {
        "_id": Detail(path),
        "_status": Detail(path, identifier(status.name)),
        "_is_cancelled": Detail(path, _is_cancelled(status)),
    }
    rows, _ = measure.rows_sql(details)
    found = analysis.ask(
        "SELECT count(DISTINCT _id), list_sort(list(DISTINCT _status)) "
        f"FROM ({rows}) WHERE _is_cancelled HAVING min(_value) > 0"
    )
    for count, words in found or ():
        yield (
            f'{path[-1].label}: the query takes in {counted(count, "row")} where "{status.name}" '
            f"is {listed(list(map(quoted, words)))}"
        )
