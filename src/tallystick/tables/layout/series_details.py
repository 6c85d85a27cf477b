"""The rows between a header and the data that describe the columns: units, codes and sources.

Statistics offices, central banks and instruments write them. A figure among them, such as the 1 of
`Multiplier: 1`, must not count as an observation.
"""

import re
from collections.abc import Sequence
from itertools import dropwhile

from tallystick.tables.columns.cell_kinds import is_data_value, is_period, kind_of
from tallystick.tables.layout.header import Row, RowPattern, filled_count, pattern_of

_MOST_DETAILS = 20
_SAMPLE_ROWS = 50
_USUAL = 0.8
_SHORTEST_PHRASE = 20
_NAME_OF_A_DETAIL = re.compile(r"(?i)|.*:|date|datetime|time|period")


def count_details(below: Sequence[Row]) -> int:
    """How many of the rows below a header are such details. If in doubt, they are data."""
    rows = below[: _MOST_DETAILS + _SAMPLE_ROWS]
    return _above_a_series(rows) or int(len(rows) > 2 and _describes_the_columns(rows))


def _above_a_series(rows: Sequence[Row]) -> int:
    """Counts the detail rows (a name, then a word per series) above a first column of periods."""
    keys = [row[0] for row in rows if filled_count(row) > 1]
    periods = list(dropwhile(lambda key: not is_period(key), keys))
    if len(periods) < 2 or sum(map(is_period, periods)) < _USUAL * len(periods):
        return 0
    start = next(at for at, row in enumerate(rows) if row[0] == periods[0])
    pattern = pattern_of([row for row in rows[start:] if any(row)])
    # A row with figures that follows the last one with words may be data, as `Before 2010` is.
    details = list(dropwhile(pattern.fits, reversed(rows[:start])))
    if not 1 < len(details) <= _MOST_DETAILS or not all(map(any, details)):
        return 0
    with_figures = [row for row in details if _has_a_figure(row, pattern)]
    with_words = [row for row in details if _has_words_for_figures(row, pattern)]
    # A payment that is still pending has no date, but it has a description.
    may_be_data = any(_has_a_description(row, pattern) for row in details) or any(
        _has_digits(row[0]) or row in with_words for row in with_figures
    )
    is_plain = len(with_words) > len(with_figures) and _look_like_details(details, pattern)
    return len(details) if is_plain and not may_be_data else 0


def _look_like_details(rows: Sequence[Row], pattern: RowPattern) -> bool:
    """Two rows such as `Holiday, closed` are data, unless their names or widths show otherwise."""
    names = [row[0] for row in rows]
    is_wider = any(filled_count(row) > 2 * len(pattern.used) for row in rows)
    return len(set(names)) > 2 or is_wider or any(map(_NAME_OF_A_DETAIL.fullmatch, names))


def _describes_the_columns(rows: Sequence[Row]) -> bool:
    """Whether the first row has only words, and lacks the label or the id that all others have."""
    row, *others = rows
    pattern = pattern_of([each for each in others if any(each)])
    keys = [each[0] for each in others if pattern.fits(each)]
    if any(map(is_data_value, row)) or not (len(keys) > 1 and all(keys)):
        return False
    if not row[0]:
        return _has_words_for_figures(row, pattern) and not _has_a_description(row, pattern)
    are_ids = all(map(_has_digits, keys)) and len(set(map(len, keys))) == 1
    figures = [column for column, kind in pattern.values.items() if column and kind == "number"]
    phrases = {row[column] for column in figures if len(row[column]) >= _SHORTEST_PHRASE}
    are_phrases = len(phrases) == len(figures) > 1
    return are_ids and are_phrases and not (_has_digits(row[0]) or 0 in pattern.values)


def _has_digits(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _has_a_figure(row: Row, pattern: RowPattern) -> bool:
    return any(kind_of(row[column]) == kind for column, kind in pattern.values.items() if column)


def _has_words_for_figures(row: Row, pattern: RowPattern) -> bool:
    """Whether the row has text in a number column, ignoring its first cell, which is its label."""
    figures = (column for column, kind in pattern.values.items() if column and kind == "number")
    return any(kind_of(row[column]) == "text" for column in figures)


def _has_a_description(row: Row, pattern: RowPattern) -> bool:
    return any(row[column] for column in pattern.used - pattern.values.keys() if column)
