"""Signs that rows read as one table are really several. Each returns a reason and a row."""

from bisect import bisect
from functools import partial
from itertools import groupby, pairwise

from tallystick.core.wording import quoted
from tallystick.tables.columns.cell_kinds import is_data_value, is_year, kind_of
from tallystick.tables.columns.patterns import NATIVE
from tallystick.tables.layout.footers import start_of_another_layout
from tallystick.tables.layout.header import Row
from tallystick.tables.layout.sections import Section

_Sign = tuple[str, int] | None


def _same_labels_again(rows: list[Row], section: Section) -> _Sign:
    """Finds labels that recur after a repeated header or a title. A next page has new labels."""
    inner = range(section.data[0], section.data[-1]) if section.data else ()
    cuts = section.repeats or [index for index in section.remarks if index in inner]
    if not cuts:
        return None
    parts = [list(each) for _, each in groupby(section.data, partial(bisect, cuts))]
    above = "its header comes again" if section.repeats else "it has titles among its rows"

    def label(row: Row) -> tuple[str, ...]:
        """The row's first cell and dates, since the same names with another date are new rows."""
        return row[section.columns[0]], *(cell for cell in row if kind_of(cell) == "date")

    labels = [[label(rows[index]) for index in part] for part in parts[:2]]
    if len(parts) < 2 or not all(1 < len(each) == len(set(each)) for each in labels):
        return None
    first, second = map(set, labels)
    if len(first & second) > max(1, len(second) / 2):
        return f"{above}, above the same labels", parts[1][0]
    if _are_months_and_years(*([each[0] for each in part] for part in labels)):
        return f"{above}, above periods of another length", parts[1][0]
    return None


def _are_months_and_years(one: list[str], other: list[str]) -> bool:
    """Whether one list has only years, and the other only longer labels that start with a year."""
    years, months = sorted((one, other), key=lambda labels: len(labels[0]))
    starts = (each.lstrip(NATIVE)[:4] for each in months if not is_year(each))
    return all(map(is_year, years)) and sum(map(is_year, starts)) == len(months)


def _another_header(rows: list[Row], section: Section) -> _Sign:
    """Finds a row of only words, one of them also in the header, above a row with values.

    A broker's statement puts its tables straight below each other, with no blank row.
    """
    cells = ((at, rows[index][at]) for index in section.header for at in section.columns)
    names = [(at, cell) for at, cell in cells if kind_of(cell) == "text"]
    for index, below in pairwise(section.data[1:]):
        row = rows[index]
        if any(row[at] == name for at, name in names) and not any(map(is_data_value, row)):
            pairs = zip(row, rows[below], strict=True)
            if sum(kind_of(cell) == "text" and is_data_value(value) for cell, value in pairs) > 1:
                return f"{quoted(' '.join(filter(None, row)))} looks like a header", index
    return None


def _another_layout(rows: list[Row], section: Section) -> _Sign:
    body = range(section.data[0], section.data[-1] + 1) if section.data else range(0)
    start = start_of_another_layout(rows, body)
    if start == body.stop:
        return None
    return f"the rows below {quoted(max(rows[start]))} are laid out differently", start


SIGNS_OF_A_SECOND_TABLE = (_same_labels_again, _another_header, _another_layout)
