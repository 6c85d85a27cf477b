"""Debits and credits that are added together, since their sign is in another column."""

from collections.abc import Iterator

from tallystick.tables.checks.fragments import ask_first_rows, quoted_list
from tallystick.tables.checks.measures import Measure, all_measures
from tallystick.tables.results import NUMBER_TYPES
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.sql.scopes import Detail, Origin
from tallystick.tables.view import View, ViewColumn
from tallystick.tables.words import (
    CARD_HEADER,
    COUNT_HEADER,
    NEITHER_SIDE,
    PAID_HEADER,
    SIDES,
)

_SAMPLE_ROWS = 1000


def unsigned_amounts(analysis: Analysis) -> Iterator[str]:
    summed = [each for each in all_measures(analysis) if each.function == "sum"]
    for view in analysis.views if summed else ():
        for side in _side_columns(analysis, view):
            for measure in summed:
                for origin in measure.origins:
                    if origin.path[-1].view is view:
                        yield from _both_sides(analysis, measure, origin, side)


def _side_columns(analysis: Analysis, view: View) -> list[ViewColumn]:
    """The columns that mark debits and credits. One that gives a card's type is not among them."""
    columns = (each for each in view.columns.values() if not CARD_HEADER.search(each.name))
    texts = [each for each in columns if each.types == {"text"}]
    values = [f"list(DISTINCT {_word(each)})" for each in texts]
    found = zip(texts, ask_first_rows(analysis, view, _SAMPLE_ROWS, values), strict=True)
    return [column for column, words in found if _are_sides(set(words or ()) - NEITHER_SIDE)]


def _are_sides(words: set[str]) -> bool:
    """A credit card's statement marks only its credits, so `cr` alone counts too."""
    return words in SIDES or words == {"cr"}


def _word(column: ViewColumn) -> str:
    """SQL for a debit or credit mark, without its full stop or the Chinese word before it."""
    text = f"rtrim(lower(coalesce({identifier(column.name)}::VARCHAR, '')), '.')"
    return f"regexp_replace({text}, '^[借贷] ([dc]r)$', '\\1')"


def _is_marked_by(side: ViewColumn, column: ViewColumn, view: View) -> bool:
    """Whether `side` marks this column: the amount, and not a fee or a balance further away."""
    numbers = [each for each in view.columns.values() if each.type in NUMBER_TYPES]
    nearest = min(numbers, key=lambda each: abs(each.index - side.index + 0.1), default=None)
    # An account's number may lie between the mark and the amount.
    return column is nearest or bool(PAID_HEADER.fullmatch(column.name))


def _both_sides(
    analysis: Analysis, measure: Measure, amount: Origin, side: ViewColumn
) -> Iterator[str]:
    view, column = amount.path[-1].view, amount.column
    if not (view and column) or COUNT_HEADER.search(column.name):
        return
    if Origin(amount.path, side.name.casefold()) in measure.scope.origins(measure.value):
        return
    if not _is_marked_by(side, column, view):
        return
    details = {
        "_side": Detail(amount.path, _word(side)),
        "_written": Detail(amount.path, identifier(side.name)),
    }
    rows, groups = measure.rows_sql(details)
    found = analysis.ask(
        f"SELECT list_sort(list_distinct(list(DISTINCT _written))) FROM ({rows}) GROUP BY {groups} "
        "HAVING count(DISTINCT _side) > 1 AND min(_value) > 0 LIMIT 1"
    )
    for (words,) in found or ():
        yield (
            f'{view.label}: column "{side.name}" marks rows as {quoted_list(words)}, '
            f'but "{column.name}" has no signs, so what went out is added to what came in'
        )
