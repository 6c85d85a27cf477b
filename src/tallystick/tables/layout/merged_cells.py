"""A label that is merged down belongs to each of its rows. An amount must count only once."""

from collections import Counter
from collections.abc import Iterable

from tallystick.documents.grid import Area
from tallystick.tables.columns.cell_kinds import is_year, kind_of
from tallystick.tables.columns.patterns import NATIVE
from tallystick.tables.layout.header import Row
from tallystick.tables.layout.sections import Section
from tallystick.tables.words import CODE_HEADER, COUNT_HEADER, ID_HEADER, MONEY_HEADER


def fill_merged(
    rows: list[Row], merged: Iterable[Area], section: Section
) -> tuple[list[str], list[str]]:
    """Repeat the labels in `rows`, and return notes and warnings on what was done."""
    data = set(section.data)
    names = dict(zip(section.columns, section.names, strict=False))
    areas = sorted(
        (top, left, below)
        for top, left, bottom, _ in merged
        if top in data and left in names
        if (below := sorted(data.intersection(range(top + 1, bottom + 1))))
    )
    columns = {left: [rows[index][left] for index in data] for left in {a[1] for a in areas}}
    numbered = {at for at, cells in columns.items() if _holds_ids(names[at], cells)}
    numbered |= {at for at, cells in columns.items() if _holds_years(cells, at, section)}
    worded = {at for at, cells in columns.items() if _is_mostly_words(cells)}
    unclear = {at for at, cells in columns.items() if _may_hold_labels(cells, at, section)}
    notes: list[str] = []
    warnings: list[str] = []
    for top, left, below in areas:
        cell = rows[top][left]
        # An age band such as `65+` looks like a number, but the sheet stores it as text.
        is_band = left in worded and cell.endswith("+") and not cell.startswith(NATIVE)
        if kind_of(cell) in ("text", "date") or left in numbered or is_band:
            for index in below:
                rows[index][left] = cell
            notes.append("labels in merged cells were repeated on each of their rows")
        elif kind_of(cell) == "number":
            remark = f'a merged number in column "{names[left]}" stands only in its first row'
            if left in unclear:
                warnings.append(f"{remark}. If it is a label, the rows below lack it")
            else:
                notes.append(remark)
    return list(dict.fromkeys(notes)), list(dict.fromkeys(warnings))


def _may_hold_labels(cells: list[str], column: int, section: Section) -> bool:
    """Whole numbers before the last column may be weeks or shops, as well as amounts."""
    name = section.names[section.columns.index(column)]
    return column != section.columns[-1] and not _is_measure(name, cells)


def _is_measure(name: str, cells: list[str]) -> bool:
    is_named = MONEY_HEADER.search(name) or COUNT_HEADER.search(name)
    return bool(is_named) or any("." in cell for cell in cells)


def _holds_ids(name: str, cells: list[str]) -> bool:
    is_named = ID_HEADER.search(name) or CODE_HEADER.search(name)
    return bool(is_named) and not _is_measure(name, cells)


def _holds_years(cells: list[str], column: int, section: Section) -> bool:
    """Whether the column holds only years. The last column never counts: 1950 may be a rent."""
    numbers = (cell for cell in cells if kind_of(cell) == "number")
    return column != section.columns[-1] and all(map(is_year, numbers))


def _is_mostly_words(cells: list[str]) -> bool:
    kinds = Counter(map(kind_of, cells))
    return kinds["text"] > kinds["number"]
