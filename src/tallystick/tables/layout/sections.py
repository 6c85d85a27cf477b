"""Splitting a sheet into its tables, and each table into its header, its data and its notes."""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from tallystick.documents.grid import Area
from tallystick.tables.columns.cell_kinds import VALUES, is_data_value, is_year, kind_of
from tallystick.tables.layout.column_names import column_names
from tallystick.tables.layout.footers import continued_column, end_of_data, start_of_footnotes
from tallystick.tables.layout.header import (
    Row,
    RowPattern,
    filled_count,
    find_header,
    pattern_of,
)
from tallystick.tables.layout.series_details import count_details
from tallystick.tables.layout.survey_header import descriptions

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
        """The size in cells, less one column: a single column is often prose, so it scores 0."""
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
    details = count_details(part[found.stop :]) if named and not below else 0
    header = range(named.start, named.stop + len(below) + details)
    if details and _is_the_real_header(rows, header):
        named = header = header[-1:]
    section = Section(header, remarks=[i for i in range(span.start, header.start) if any(rows[i])])
    end = start_of_footnotes(rows, range(header.stop, span.stop))
    pattern = pattern_of([row for row in rows[header.stop : end] if any(row)])
    _classify_rows(rows, range(header.stop, end), section, pattern, spanning)
    section.remarks += (index for index in range(end, span.stop) if any(rows[index]))
    filled = [rows[index] for index in itertools.chain(header, section.data)]
    width = len(filled[0]) if filled else 0
    section.columns = [column for column in range(width) if any(row[column] for row in filled)]
    section.names = column_names(rows, named, section.columns, merged, below)
    return section


def _is_the_real_header(rows: list[Row], header: range) -> bool:
    """Whether the header's last row alone names the data, below wider rows of export details."""
    top, last, data = (filled_count(rows[at]) for at in (header.start, header[-1], header.stop))
    return top > 2 * last and last == data > 1


def _classify_rows(
    rows: list[Row], body: range, section: Section, pattern: RowPattern, spanning: Collection[int]
) -> None:
    """Adds each row of `body` to the section's data, remarks, repeats or continued rows."""
    headers = [_casefolded(rows[index]) for index in section.header if any(rows[index])]
    first_names = {header[0] for header in headers}
    titles = [rows[index] for index in section.remarks]
    width = max([len(pattern.used), *(filled_count(header) for header in headers)])
    end = end_of_data(rows, body, pattern, spanning if width > 1 else ())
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
        elif section.data and (column := continued_column(row, pattern)) is not None:
            above = rows[section.data[-1]]
            above[column] = f"{above[column]} {row[column]}".lstrip()
            section.continued.append(index)
        elif index in spanning or any(kind_of(row[column]) == "text" for column in pattern.values):
            section.remarks.append(index)
        else:
            section.data.append(index)


def _casefolded(row: Row) -> Row:
    return [cell.casefold() for cell in row]
