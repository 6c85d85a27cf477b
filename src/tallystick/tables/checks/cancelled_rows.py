"""Money that is added up over cancelled rows, by a query that never looks at their status."""

from collections.abc import Iterable, Iterator
from itertools import compress

from tallystick.core.wording import counted
from tallystick.tables.checks.fragments import ask_first_rows, quoted_list
from tallystick.tables.checks.measures import Measure, measures
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier, literals
from tallystick.tables.sql.scopes import Detail, Path
from tallystick.tables.view import ViewColumn
from tallystick.tables.words import CANCELLED, STATUS_HEADER

_SAMPLE_ROWS = 5000


def cancelled_rows(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        if measure := next(filter(_is_sum_of_money, measures(scope)), None):
            for path in scope.paths():
                for status in _unused_statuses(analysis, path):
                    yield from _included_rows(analysis, measure, path, status)


def _is_sum_of_money(measure: Measure) -> bool:
    """A cancellation fee doesn't count, since it is meant to come from cancelled rows."""
    columns = (each.column for each in measure.origins if each.column)
    names = [each.name.lower() for each in columns if each.is_money]
    return measure.function == "sum" and any("cancel" not in name for name in names)


def _unused_statuses(analysis: Analysis, path: Path) -> Iterable[ViewColumn]:
    """The status columns that have a cancelled row, and that the query never mentions."""
    if (view := path[-1].view) is None:
        return ()
    unused = (column for key, column in view.columns.items() if not analysis.mentions(key))
    statuses = [column for column in unused if STATUS_HEADER.search(column.name)]
    tests = [f"bool_or({_is_cancelled(each)})" for each in statuses]
    return compress(statuses, ask_first_rows(analysis, view, _SAMPLE_ROWS, tests))


def _is_cancelled(status: ViewColumn) -> str:
    return f"lower({identifier(status.name)}::VARCHAR) IN ({literals(CANCELLED)})"


def _included_rows(
    analysis: Analysis, measure: Measure, path: Path, status: ViewColumn
) -> Iterator[str]:
    """Warns of summed cancelled rows.

    There is no warning if all rows are cancelled, or if only the cancelled ones are negative:
    refunds.
    """
    details = {
        "_id": Detail(path),
        "_status": Detail(path, identifier(status.name)),
        "_is_cancelled": Detail(path, _is_cancelled(status)),
    }
    rows, _ = measure.rows_sql(details)
    found = analysis.ask(
        "SELECT count(DISTINCT _id) FILTER (_is_cancelled), "
        f"list_sort(list(DISTINCT _status) FILTER (_is_cancelled)) FROM ({rows}) "
        "HAVING sign(min(_value) FILTER (_is_cancelled)) "
        ">= sign(min(_value) FILTER (_is_cancelled IS NOT true))"
    )
    for count, words in found or ():
        yield (
            f'{path[-1].label}: the query takes in {counted(count, "row")} where "{status.name}" '
            f"is {quoted_list(words)}"
        )
