"""Finding a table's header among its first rows."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tallystick.core.currencies import CURRENCY, CURRENCY_CODES
from tallystick.tables.columns import patterns
from tallystick.tables.columns.cell_kinds import VALUES, Kind, is_data_value, is_year, kind_of

Row = list[str]

_MAX_ROWS_ABOVE = 100
_MAX_HEADER_ROWS = 4
_SAMPLE_ROWS = 300
_YEARS_APART = 25
_REPEATED_YEARS_APART = 5
_UNIT_WORDS = re.compile(r"unit|units|text|date|count|number|no\.|[dmy]{2,4}([-/.][dmy]{2,4})+|-|#")


@dataclass(frozen=True, slots=True)
class RowPattern:
    """What a table's rows usually look like.

    `used` are the columns that the rows fill. `values` has the kind of each column that is not
    text, and `years` are the columns in `values` that hold years.
    """

    used: frozenset[int]
    values: dict[int, Kind]
    years: frozenset[int]

    def fits(self, row: Row) -> bool:
        """Whether a row looks like data: it has numbers or dates where the other rows do."""
        filled = [(column, row[column]) for column in self.values if row[column]]
        fitting = [
            (column, cell) for column, cell in filled if kind_of(cell) == self.values[column]
        ]
        texts = sum(
            kind_of(cell) not in (self.values[column], "placeholder") for column, cell in filled
        )
        years = [cell for column, cell in fitting if is_year(cell) and column not in self.years]
        if (
            len(years) == len(fitting)
            and _are_year_headings(years)
            and (len(years) > 1 or all(row))
        ):
            return False
        return bool(fitting) and len(fitting) >= texts


def _are_year_headings(cells: list[str]) -> bool:
    """Whether these years head columns.

    Amounts such as 1970, 1940 and 2090 look like years too, but lie far apart, in no order.
    """
    years = [int(cell.lstrip(patterns.NATIVE)) for cell in cells]
    if not years or len(set(years)) < len(years):
        return len(set(years)) > 1 and max(years) - min(years) <= _REPEATED_YEARS_APART
    return sorted(years) in (years, years[::-1]) or max(years) - min(years) <= _YEARS_APART


def pattern_of(rows: Sequence[Row]) -> RowPattern:
    step = max(1, len(rows) // _SAMPLE_ROWS)
    sample = [*rows[:20], *rows[20::step]]
    sample = [row for row in sample if filled_count(row) > 1] or sample
    used, values, years = set(), {}, set()
    for column, cells in enumerate(zip(*sample, strict=True)):
        kinds = Counter(kind_of(cell) for cell in cells if cell)
        if kinds:
            used.add(column)
        kind, count = max(((k, kinds[k]) for k in sorted(VALUES)), key=lambda each: each[1])
        # One text is allowed for, since the sample includes the header.
        if count and count >= kinds["text"] - 1:
            values[column] = kind
            if sum(map(is_year, cells)) >= max(2, 0.8 * count):
                years.add(column)
    return RowPattern(frozenset(used), values, frozenset(years))


def filled_count(row: Row) -> int:
    return len(row) - row.count("")


def find_header(rows: Sequence[Row], pattern: RowPattern) -> range:
    """The header's rows. Where there is none, an empty range that ends at the first data row."""
    best, best_score = None, 0.0
    first_data, data_above = None, 0
    # With a column for debits and one for credits, no row fills every column that is used.
    least_cells = min(len(pattern.used) // 2 + 1, max(3, _usual_width(rows)))
    for index, row in enumerate(rows[:_MAX_ROWS_ABOVE]):
        names = {row[column] for column in pattern.used} - {""}
        may_be_header = first_data is None and best_score < 2
        if pattern.fits(row) and not (may_be_header and _heads_with_numbers(rows, index)):
            is_wide = filled_count(row) >= least_cells
            first_data = index if first_data is None and is_wide else first_data
            data_above += is_wide
            if best is not None and data_above and best_score > len(pattern.used) / 2:
                break
            continue
        # Details of an export can look like data, but they are fewer than the rows below them.
        if data_above and (
            data_above > min(12, len(rows) - index) or not _has_words_over_values(row, pattern)
        ):
            continue
        # A title is followed by a blank row, and a header is not.
        is_last = not any(any(each) for each in rows[index + 1 : index + 2])
        score = len(names) - 0.5 * is_last
        may_be_units = is_units(row) and not (best_score <= 1 and _names_currencies(row))
        if score > best_score and not may_be_units:
            best, best_score, data_above = index, score, 0
        is_enough = not pattern.values and (
            best_score >= _usual_width(rows)
            or _lacks_only_a_last_name(rows, index, pattern)
            or _lacks_only_a_corner(row, pattern)
        )
        if is_enough:
            break
    if best is None or (first_data is not None and best_score <= 1 < len(pattern.used) - 1):
        return range(first_data or 0, first_data or 0)
    return _with_more_header_rows(rows, best, pattern)


def is_units(row: Row) -> bool:
    cells = [cell for cell in row if cell]
    return bool(cells) and all(map(_is_unit, cells)) and not all(map(_is_unit_or_name, cells))


def _names_currencies(row: Row) -> bool:
    """`Date, USD, JPY` heads a table of rates, though each of its cells could be a unit."""
    return bool(row[0]) and len(CURRENCY_CODES.intersection(row[1:])) == filled_count(row[1:]) > 0


def _with_more_header_rows(rows: Sequence[Row], best: int, pattern: RowPattern) -> range:
    """The header's range: row `best`, and the rows around it that complete names or give units."""
    start, stop = best, best + 1
    while stop < len(rows) and stop - start < _MAX_HEADER_ROWS:
        below = rows[stop]
        is_needed = _is_incomplete(rows[start:stop], pattern) and not _looks_like_data(rows, stop)
        is_lower = is_needed and (
            _has_words_over_values(below, pattern)
            or (
                _names_label_columns(rows[stop - 1], below, pattern)
                and not _is_incomplete(rows[start : stop + 1], pattern)
            )
        )
        if not is_lower and not (is_units(below) and _has_words_over_values(below, pattern, 1)):
            break
        stop += 1
    while start > 0 and stop - start < _MAX_HEADER_ROWS:
        above = rows[start - 1]
        is_title = filled_count(above) == 1 and above[min(pattern.used)]
        if is_title or not any(above) or not _is_incomplete(rows[start:stop], pattern):
            break
        start -= 1
    return range(start, stop)


def _names_label_columns(above: Row, row: Row, pattern: RowPattern) -> bool:
    """Whether `row` is a second header row that names only the text columns, as in a pivot table.

    The row above then has nothing over them, except perhaps a caption in its first cell.
    """
    labels = [column for column in sorted(pattern.used) if row[column]]
    if len(labels) < 2 or not pattern.values or not pattern.values.keys().isdisjoint(labels):
        return False
    # A name on the left and a remark on the right make a row of data whose values are missing.
    is_data = labels[0] < min(pattern.values) and max(pattern.values) < labels[1]
    return not is_data and not any(above[column] for column in labels[1:])


def _looks_like_data(rows: Sequence[Row], index: int) -> bool:
    """Whether one of the row's cells appears again in its column, in a later row with values."""
    row = rows[index]
    return any(
        any(cell and cell == own for cell, own in zip(other, row, strict=True))
        and any(map(is_data_value, other))
        for other in rows[index + 1 : index + 1 + _MAX_ROWS_ABOVE]
    )


def _is_incomplete(header: Sequence[Row], pattern: RowPattern) -> bool:
    """Whether these rows leave two columns with the same name, or one with none."""
    names = [tuple(row[column] for row in header) for column in pattern.used]
    return len(set(names)) < len(names) or not all(map(any, names))


def _has_words_over_values(row: Row, pattern: RowPattern, least: float = 0) -> bool:
    """Whether a row has words above most of the columns of values."""
    words = sum(
        kind_of(row[column]) not in (kind, "empty", "placeholder") or is_year(row[column])
        for column, kind in pattern.values.items()
    )
    return not pattern.fits(row) and words >= (least or max(1, len(pattern.values) / 2))


def _heads_with_numbers(rows: Sequence[Row], index: int) -> bool:
    """Whether the row's numbers are headings.

    They are if they count up, or are percentiles above plain numbers, as in `Count,Min,50%,90%`.
    """
    row, below = rows[index], rows[index + 1 : index + 2]
    numbers = [column for column, cell in enumerate(row) if kind_of(cell) == "number"]
    are_percentiles = all(
        row[column].endswith("%") and each[column] and "%" not in each[column]
        for column in numbers
        for each in below
    )
    return _counts_up(row) or (len(numbers) > 2 and bool(below) and are_percentiles)


def _counts_up(row: Row) -> bool:
    """Whether a row's numbers count up, as headings for weeks, questions or shoe sizes do."""
    cells = [cell.lstrip(patterns.NATIVE) for cell in row if kind_of(cell) == "number"]
    if not (2 < len(cells) < len(row) and all(map(str.isdecimal, cells))):
        return False
    steps = {int(b) - int(a) for a, b in itertools.pairwise(cells)}
    if steps == {1} and cells[0] in ("0", "1"):
        return True
    return steps in ({1}, {2}) and len(cells) > 3 and "date" not in map(kind_of, row)


def _lacks_only_a_last_name(rows: Sequence[Row], index: int, pattern: RowPattern) -> bool:
    """Whether the row is a header that names every column but the last.

    People add remarks to the right of some of a list's rows, and give them no heading.
    """
    *named, last = sorted(pattern.used) or [0]
    below = rows[index + 1 : index + _SAMPLE_ROWS]
    if not (len(named) > 1 and below and any(below[0]) and all(rows[index][c] for c in named)):
        return False
    # A title is narrow too, but the full row below it is a header, whose words don't come again.
    if below[0][last] and not any(row[c] == below[0][c] for row in below[1:] for c in named):
        return False
    # Several lines of an export's details all come above the first full row.
    from_first_remark = itertools.dropwhile(lambda row: not row[last], below)
    return any(any(row) and not row[last] for row in from_first_remark)


def _lacks_only_a_corner(row: Row, pattern: RowPattern) -> bool:
    """Whether the row names every column but the first, as row labels often have no heading."""
    corner, *named = sorted(pattern.used) or [0]
    names = {row[column] for column in named} - {""}
    return len(names) == len(named) > 1 and not row[corner]


def _usual_width(rows: Sequence[Row]) -> int:
    counts = Counter(count for row in rows[:_SAMPLE_ROWS] if (count := filled_count(row)))
    return max(counts, key=lambda count: counts[count] * count, default=0)


def _is_unit(cell: str) -> bool:
    bare = cell.strip("()[]").removeprefix("in ")
    is_known = bare in patterns.UNITS or bool(re.fullmatch(CURRENCY, bare))
    is_known = is_known or bool(patterns.THOUSANDS.fullmatch(bare))
    return is_known or cell[0] + cell[-1] in ("()", "[]") or _is_unit_or_name(cell)


def _is_unit_or_name(cell: str) -> bool:
    """Whether the cell is a word like `count` or `m`, which may be a unit or a column's name."""
    return bool(_UNIT_WORDS.fullmatch(cell.lower())) or (len(cell) == 1 and cell.isalpha())
