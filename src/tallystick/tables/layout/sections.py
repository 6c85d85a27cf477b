"""Splitting a sheet into its tables, and each table into its header, its data and its notes."""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from tallystick.documents.grid import Area
from tallystick.tables.columns.cell_kinds import VALUES, is_data_value, is_year, kind_of
from tallystick.tables.layout.column_names import column_names
from tallystick.tables.layout.header import (
    Row,
    RowPattern,
    filled_count,
    find_header,
    pattern_of,
)
from tallystick.tables.layout.survey_header import descriptions
from tallystick.tables.words import TOTAL

_NOTE_MARK = re.compile(
    r"(?i)^[*†‡#(©¹²³`]|:( |$)|^(source|notes?|end of|page \d|confidential$|\w+ed (by|on) )"
)
_SIGNED = re.compile(
    r"(?i)(prepared|approved|checked|reviewed|signed|authori[sz]ed) by:?|(date|signature):"
)
_SENTENCE = re.compile(r"(\S+ +){4}")
_ROWS_COMPARED = 50
_RULE = re.compile(r"(?=.*[-=_])[-=_:+ ]{3,}")


@dataclass(slots=True)
class Section:
    """One table. All numbers are indexes into the rows that it was found in.

    `remarks` are titles and notes, `repeats` are copies of the header, and each of `continued`
    held only the rest of a text, which was joined to the row above it.
    """

    header: range
    columns: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    data: list[int] = field(default_factory=list)
    remarks: list[int] = field(default_factory=list)
    repeats: list[int] = field(default_factory=list)
    continued: list[int] = field(default_factory=list)

    @property
    def area(self) -> Area:
        last = self.data[-1] if self.data else self.header.stop - 1
        return self.header.start, self.columns[0], last, self.columns[-1]

    @property
    def size(self) -> int:
        """In cells. A single column counts for nothing beside a table, as it is often prose."""
        return len(self.data) * (len(self.columns) - 1)


def find_sections(
    rows: list[Row], merged: Sequence[Area] = (), spanning: Collection[int] = ()
) -> list[Section]:
    """The tables in `rows`, which is rectangular. A `spanning` row is one text across it all."""
    starts = [0, *_later_table_starts(rows), len(rows)]
    found = [_section(rows, range(*ends), merged, spanning) for ends in itertools.pairwise(starts)]
    return [section for section in found if section.columns]


def section_at(rows: list[Row], area: Area) -> Section:
    """The table in a range that was named, whose first row is the header."""
    top, left, bottom, right = area
    width = len(rows[0]) if rows else 0
    section = Section(range(top, top + 1), list(range(left, min(right + 1, width))))
    if top >= len(rows):
        return Section(section.header)
    inside = range(top + 1, min(bottom + 1, len(rows)))
    section.data = [index for index in inside if any(rows[index][left : right + 1])]
    section.names = column_names(rows, section.header, section.columns, ())
    return section


def is_note(row: Row, pattern: RowPattern) -> bool:
    """Whether a row below the data is a remark, and not a last row with its values missing."""
    if pattern.fits(row) or len(pattern.used) == 1:
        return False
    if not pattern.values and filled_count(row) > 1:
        return False
    has_misplaced_text = any(kind_of(row[column]) == "text" for column in pattern.values)
    if filled_count(row) == 1:
        return has_misplaced_text or bool(_NOTE_MARK.search(max(row)) or _SENTENCE.match(max(row)))
    return has_misplaced_text and filled_count(row) <= len(pattern.used) / 2


def _later_table_starts(rows: list[Row]) -> list[int]:
    """Where each table after the first starts: at a blank row that a new header follows."""
    starts: list[int] = []
    headers: list[Row] = []
    gap = None
    for index, row in enumerate(rows[:-1]):
        count = filled_count(row)
        if count == 0 and gap is None:
            gap = index
        elif count > 1 and (gap is not None or not headers):
            if _starts_table(rows, index):
                if headers and gap is not None and _casefolded(row) != headers[-1]:
                    starts.append(gap)
                headers.append(_casefolded(row))
            elif not headers and any(kind_of(cell) in VALUES for cell in row):
                headers.append([])
            gap = None
    return starts


def _starts_table(rows: list[Row], index: int) -> bool:
    row = rows[index]
    if any(map(is_data_value, row)):
        return False
    if _shares_label_with_next_row(rows, index):
        return False
    for below in rows[index + 1 : index + 3]:
        above = [row[column] for column, cell in enumerate(below) if kind_of(cell) in VALUES]
        if above:
            words = [cell for cell in above if kind_of(cell) == "text"]
            return len(words) > len(above) / 2 or sum(map(is_year, set(above))) > 1
    return False


def _shares_label_with_next_row(rows: list[Row], index: int) -> bool:
    """A header has no text in common with the data row below it, while a group's rows do."""
    pairs = zip(rows[index], rows[index + 1], strict=True)
    return any(kind_of(cell) == "text" and cell == below for cell, below in pairs) and any(
        map(is_data_value, rows[index + 1])
    )


def _section(
    rows: list[Row], span: range, merged: Sequence[Area], spanning: Collection[int]
) -> Section:
    part = rows[span.start : span.stop]
    pattern = pattern_of([row for row in part if any(row)])
    found = find_header(part, pattern)
    named = range(span.start + found.start, span.start + found.stop)
    below = descriptions(rows[named[-1]], part[found.stop :], pattern) if named else []
    header = range(named.start, named.stop + len(below))
    section = Section(header, remarks=[i for i in range(span.start, header.start) if any(rows[i])])
    pattern = pattern_of([row for row in rows[header.stop : span.stop] if any(row)])
    _classify_rows(rows, range(header.stop, span.stop), section, pattern, spanning)
    filled = [rows[index] for index in itertools.chain(header, section.data)]
    width = len(filled[0]) if filled else 0
    section.columns = [column for column in range(width) if any(row[column] for row in filled)]
    section.names = column_names(rows, named, section.columns, merged, below)
    return section


def _classify_rows(
    rows: list[Row], body: range, section: Section, pattern: RowPattern, spanning: Collection[int]
) -> None:
    """Adds each row of `body` to the section's data, remarks, repeats or continued rows."""
    headers = [_casefolded(rows[index]) for index in section.header]
    first_names = {header[0] for header in headers}
    titles = [rows[index] for index in section.remarks]
    width = max([len(pattern.used), *(filled_count(header) for header in headers)])
    end = _end_of_data(rows, body, pattern, spanning if width > 1 else ())
    for index in body:
        row = rows[index]
        count = filled_count(row)
        if all(map(_RULE.fullmatch, filter(None, row))):
            continue
        if width > 1 and row[0].casefold() in first_names and _casefolded(row) in headers:
            section.repeats.append(index)
        elif index >= end or (count < width and row in titles):
            section.remarks.append(index)
        elif count > 1 or width < 3 or pattern.fits(row):
            section.data.append(index)
        elif section.data and (column := _continued_column(row, pattern)) is not None:
            above = rows[section.data[-1]]
            above[column] = f"{above[column]} {row[column]}".lstrip()
            section.continued.append(index)
        elif index in spanning or any(kind_of(row[column]) == "text" for column in pattern.values):
            section.remarks.append(index)
        else:
            section.data.append(index)


def _end_of_data(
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
        if _continued_column(row, pattern) is not None and pattern.fits(rows[index - 1]):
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

    It is if it stands right below the data, and its label is like theirs.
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


def _continued_column(row: Row, pattern: RowPattern) -> int | None:
    """The column whose text this row continues, if any.

    In a bank statement, a row with no date and a single text is the rest of the text above it.
    """
    first = min(pattern.used, default=0)
    if pattern.values.get(first) != "date" or row[first] or filled_count(row) != 1:
        return None
    column = row.index(max(row))
    has_amounts = "number" in pattern.values.values()
    return column if has_amounts and column not in pattern.values else None


def _casefolded(row: Row) -> Row:
    return [cell.casefold() for cell in row]
