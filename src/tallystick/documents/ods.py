"""The formats, durations, errors, merged cells, hidden rows and bare formulas of an ods sheet."""

import re
from datetime import timedelta
from zipfile import ZipFile

from tallystick.documents.details import SheetDetails, parse_xml
from tallystick.documents.grid import MAX_CELLS, NumberFormat

_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T(\d+)H(\d+)M(\d+(?:\.\d+)?)S")


def details_by_sheet(archive: ZipFile) -> dict[str, SheetDetails]:
    reader = _SheetReader()
    with archive.open("content.xml") as source:
        parse_xml(source, reader.start, reader.text)
    return reader.sheets


class _SheetReader:
    """Equal rows and equal cells are stored once, with a count of their repeats."""

    def __init__(self) -> None:
        self.sheets: dict[str, SheetDetails] = {}
        self._details = SheetDetails()
        self._rows = self._columns = range(0)
        self._is_hidden = False
        self._is_error = self._is_number = False
        self._bare_formulas = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._details = self.sheets[attributes.get("table:name", "")] = SheetDetails()
            self._rows = range(0)
        elif tag == "table:table-row":
            repeats = int(attributes.get("table:number-rows-repeated", 1))
            self._rows, self._columns = range(self._rows.stop, self._rows.stop + repeats), range(0)
            self._is_hidden = attributes.get("table:visibility", "visible") != "visible"
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            repeats = int(attributes.get("table:number-columns-repeated", 1))
            self._columns = range(self._columns.stop, self._columns.stop + repeats)
            self._read_cell(attributes)
        elif tag == "text:p" and self._bare_formulas:
            # A formula whose result is the empty text has no type, but it has a paragraph.
            del self._details.uncalculated[-self._bare_formulas :]
            self._bare_formulas = 0

    def text(self, text: str) -> None:
        if self._is_error and text.strip():
            self._details.errors.update(dict.fromkeys(self._cells(), text))
            self._is_error = False
        elif self._is_number and len(text) > 1 and text[0] == "0" and text.isdecimal():
            self._set_format(NumberFormat(zero_padding=len(text)))

    def _read_cell(self, attributes: dict[str, str]) -> None:
        details, row, column = self._details, self._rows.start, self._columns.start
        kind = attributes.get("office:value-type")
        self._is_error = self._is_number = False
        self._bare_formulas = 0
        if kind is None and "table:formula" not in attributes:
            return
        details.height, details.width = self._rows.stop, max(details.width, self._columns.stop)
        if details.height * details.width > MAX_CELLS:
            return
        self._is_error = attributes.get("calcext:value-type") == "error"
        self._is_number = kind == "float"
        if self._is_hidden:
            details.hidden_rows.update(self._rows)
        if kind is None:
            details.uncalculated += self._cells()
            self._bare_formulas = len(self._rows) * len(self._columns)
        elif kind == "time" and (duration := _duration(attributes.get("office:time-value", ""))):
            details.durations.update(dict.fromkeys(self._cells(), duration))
        elif kind in ("currency", "percentage"):
            currency = attributes.get("office:currency", "")
            self._set_format(NumberFormat(currency, kind == "percentage"))
        height = int(attributes.get("table:number-rows-spanned", 1))
        width = int(attributes.get("table:number-columns-spanned", 1))
        if height * width > 1:
            details.merged.append((row, column, row + height - 1, column + width - 1))

    def _set_format(self, found: NumberFormat) -> None:
        for each in self._columns:
            self._details.formats.setdefault(each, {}).update(dict.fromkeys(self._rows, found))

    def _cells(self) -> list[tuple[int, int]]:
        return [(row, column) for row in self._rows for column in self._columns]


def _duration(text: str) -> timedelta | None:
    """None for a time of day, which is all that Calamine reads."""
    found = _DURATION.fullmatch(text)
    if found is None:
        return None
    days, hours, minutes, seconds = (float(each or 0) for each in found.groups()[1:])
    length = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    if found[1]:
        return -length
    return length if length.days else None
