"""Where a table's data ends, and the notes below it begin."""

import itertools
import re
from collections.abc import Callable, Collection

from tallystick.tables.columns.cell_kinds import is_data_value, kind_of
from tallystick.tables.columns.patterns import NATIVE
from tallystick.tables.layout.header import (
    Row,
    RowPattern,
    filled_count,
    pattern_of,
)
from tallystick.tables.words import TOTAL

_NOTE_MARK = re.compile(
    r"(?i)^[*†‡#(©¹²³`]|:( |$)|^(source|notes?|end of|page \d|confidential$|\w+ed (by|on) )"
)
_SIGNED = re.compile(
    r"(?i)(prepared|approved|checked|reviewed|signed|authori[sz]ed) by:?|(date|signature):"
)
_FOOTNOTE_NUMBER = re.compile(rf"{NATIVE}?\d\d?")
_SENTENCE = re.compile(r"(\S+ +){4}")
_ROWS_COMPARED = 50
_FEWEST_OTHER_ROWS = 4


def is_note(row: Row, pattern: RowPattern) -> bool:
    """Whether a row below the data is a remark, and not a last row with its values missing."""
    if pattern.fits(row) or len(pattern.used) == 1:
        return False
    if not pattern.values and filled_count(row) > 1:
        return False
    has_misplaced_text = any(kind_of(row[column]) == "text" for column in pattern.values)
    if filled_count(row) == 1:
        return has_misplaced_text or bool(_NOTE_MARK.search(max(row)) or _SENTENCE.match(max(row)))
    return _is_unlike(row, pattern)


def start_of_footnotes(rows: list[Row], body: range) -> int:
    """The index at which the footnotes start.

    There can be so many that the table's pattern must be taken from its first block alone.
    """
    return _start_of_last_blocks(rows, body, _is_a_footnote, fewest=1)


def start_of_another_layout(rows: list[Row], body: range) -> int:
    """Where rows of another layout start: a table with no header, or else half-filled data."""
    return _start_of_last_blocks(rows, body, _is_unlike, fewest=_FEWEST_OTHER_ROWS)


def _start_of_last_blocks(
    rows: list[Row], body: range, belongs: Callable[[Row, RowPattern], bool], fewest: int
) -> int:
    """The index of the title that starts the last blocks, or else the end of `body`.

    The title is below a blank row. Only titles and rows that `belongs` accepts may follow it.
    """
    block = list(itertools.takewhile(any, map(rows.__getitem__, body)))
    if not 1 < len(block) < len(body):
        return body.stop
    pattern, start, found = pattern_of(block), body.stop, 0
    for index in reversed(body[len(block) :]):
        row, count = rows[index], filled_count(rows[index])
        if count > 1 and belongs(row, pattern):
            found += 1
        elif count > 1 or (count and kind_of(max(row)) != "text"):
            break
        elif count and found >= fewest and not any(rows[index - 1]):
            start = index
    return start


def _is_a_footnote(row: Row, pattern: RowPattern) -> bool:
    """Whether the row has a number in the label column, and a sentence in a column of values."""
    is_numbered = _FOOTNOTE_NUMBER.fullmatch(row[0]) and 0 not in pattern.values
    is_prose = 1 in pattern.values and kind_of(row[1]) == "text" and " " in row[1]
    return bool(is_numbered and is_prose) and not any(map(is_data_value, row[1:]))


def _is_unlike(row: Row, pattern: RowPattern) -> bool:
    has_misplaced_text = any(kind_of(row[column]) == "text" for column in pattern.values)
    return has_misplaced_text and filled_count(row) <= len(pattern.used) / 2


def end_of_data(
    rows: list[Row], body: range, pattern: RowPattern, spanning: Collection[int]
) -> int:
    """The index at which the notes below the table start, found by walking up from its end."""
    end = body.stop
    for index in reversed(body):
        row = rows[index]
        if not any(row):
            continue
        if _is_a_sign_off(rows, index, body, pattern):
            end = index
            continue
        is_sparse = filled_count(row) < len(pattern.used)
        if pattern.fits(row) or not (is_sparse or is_note(row, pattern)):
            break
        if continued_column(row, pattern) is not None and pattern.fits(rows[index - 1]):
            break
        if index not in spanning and _is_label_only_data(rows, index, body, pattern):
            break
        stands_apart = not any(rows[index - 1]) and filled_count(row) <= len(pattern.used) / 2
        is_alone = filled_count(row) == 1 and (
            end == index + 1 < body.stop or len(pattern.used) > 3
        )
        if (
            is_note(row, pattern)
            or index in spanning
            or stands_apart
            or (is_alone and pattern.values)
        ):
            end = index
        elif filled_count(row) > max(1, len(pattern.used) / 2):
            break
    return end


def _is_a_sign_off(rows: list[Row], index: int, body: range, pattern: RowPattern) -> bool:
    """Whether the row is like `Prepared by: Ann`. In a form, with rows like it, it is data."""
    row = rows[index]
    if not pattern.values or any(
        kind_of(row[c]) in ("number", "placeholder") for c in pattern.values
    ):
        return False
    column, label = next((at, cell) for at, cell in enumerate(row) if cell)
    if not _SIGNED.fullmatch(label) or pattern.fits(row):
        return False
    above = [rows[at] for at in range(max(body.start, index - _ROWS_COMPARED), index)]
    labels = [each[column] for each in above if pattern.fits(each)]
    return any(labels) and not any(e.endswith(":") or _SIGNED.fullmatch(e) for e in labels)


def _is_label_only_data(rows: list[Row], index: int, body: range, pattern: RowPattern) -> bool:
    """Whether a last row with only a label is data, such as a guest who has not replied.

    It is data if it comes right below the other data, and its label is like theirs.
    """
    first = min(pattern.used, default=0)
    starts_a_note = index + 1 < body.stop and any(rows[index + 1])
    if first in pattern.values or starts_a_note:
        return False
    above = [rows[at] for at in range(index, max(body.start, index - _ROWS_COMPARED) - 1, -1)]
    unfinished = list(itertools.takewhile(lambda row: not pattern.fits(row), above))
    labels = [row[first] for row in above[len(unfinished) :]]
    if not labels or TOTAL.search(labels[0]):
        return False
    return all(
        _is_like(row[first], labels) and not any(map(_NOTE_MARK.search, row)) for row in unfinished
    )


def _is_like(text: str, labels: list[str]) -> bool:
    """Whether a text is like the labels. A footer has more words, or digits that they lack."""
    if any(map(str.isdigit, text)) and not any(map(str.isdigit, "".join(labels))):
        return False
    return 0 < len(text.split()) <= max(len(each.split()) for each in labels)


def continued_column(row: Row, pattern: RowPattern) -> int | None:
    """The column whose text this row continues, if any.

    In a bank statement, a row with no date and a single text is the rest of the text above it.
    """
    first = min(pattern.used, default=0)
    if pattern.values.get(first) != "date" or row[first] or filled_count(row) != 1:
        return None
    column = row.index(max(row))
    has_amounts = "number" in pattern.values.values()
    return column if has_amounts and column not in pattern.values else None
