"""What Calamine omits of an ods sheet: formats, durations, errors, merged cells and the like."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from zipfile import ZipFile

from tallystick.documents.archive import parse_xml
from tallystick.documents.format_codes import number_format
from tallystick.documents.grid import FIRST_LIKELY_DATE, MAX_CELLS, Cell, FigureChange, NumberFormat
from tallystick.documents.ods_styles import StyleReader
from tallystick.documents.sheet_details import SheetDetails, time_cell

_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T(\d+)H(\d+)M(\d+(?:\.\d+)?)S")
_TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3])[:.]\d\d")
_PADDED = re.compile(r"0\d+(-\d+)*")
_FIGURES = re.compile(r"[\d\s.,'’()+−]|(?<![A-Z])-")
_ZERO_PERCENT = re.compile(r"[^\d%]*0[0.,]*\s?%\)?")
_PERCENT = NumberFormat(is_percent=True)
_MAX_COLUMNS = 16_384
_BOOLEANS = {"TRUE": True, "FALSE": False, "WAHR": True, "FALSCH": False}


def details_by_sheet(archive: ZipFile) -> dict[str, SheetDetails]:
    styles = StyleReader()
    if "styles.xml" in archive.namelist():
        with archive.open("styles.xml") as source:
            parse_xml(source, styles.start, styles.text)
    reader = _SheetReader(styles)
    with archive.open("content.xml") as source:
        parse_xml(source, reader.start, reader.text)
    reader.finish_cell()
    reader.finish_percentages()
    reader.finish_changes()
    return reader.sheets


class _SheetReader:
    """Handles expat's events. The file stores a run of equal rows or cells once, with a count."""

    def __init__(self, styles: StyleReader) -> None:
        self.sheets: dict[str, SheetDetails] = {}
        self._name = ""
        self._details = SheetDetails()
        self._rows = self._columns = range(0)
        self._is_hidden = False
        self._first_day = datetime(1899, 12, 30)
        # `_kind` is set while a cell's displayed text is needed, and `_shown` collects that text.
        self._kind = self._value = self._shown = ""
        self._days = 0.0
        self._uncalculated_cells = 0
        self._zero_percentages: dict[tuple[str, int], list[int]] = {}
        self._styles = styles
        self._changes: dict[str, FigureChange] = {}
        self._has_notable_styles = False
        self._column_styles: list[str] = []
        self._changed_cells: list[tuple[SheetDetails, int, int, FigureChange]] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag.startswith("table:"):
            self.finish_cell()
        if tag == "table:table":
            self._name = attributes.get("table:name", "")
            self._details = self.sheets[self._name] = SheetDetails()
            self._rows, self._column_styles = range(0), []
        elif tag == "table:table-row":
            repeats = int(attributes.get("table:number-rows-repeated", 1))
            self._rows, self._columns = range(self._rows.stop, self._rows.stop + repeats), range(0)
            self._is_hidden = attributes.get("table:visibility", "visible") != "visible"
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            repeats = int(attributes.get("table:number-columns-repeated", 1))
            self._columns = range(self._columns.stop, self._columns.stop + repeats)
            self._read_cell(attributes)
        elif tag == "table:null-date" and (day := attributes.get("table:date-value")):
            self._first_day = datetime.fromisoformat(day[:10])
        elif tag == "text:p":
            # A cell's comment and drawings come before its own paragraph.
            self._shown = ""
            # A formula whose result is the empty text has no type, but it has a paragraph.
            if self._uncalculated_cells:
                del self._details.uncalculated[-self._uncalculated_cells :]
                self._uncalculated_cells = 0
        elif tag == "table:table-column":
            repeats = int(attributes.get("table:number-columns-repeated", 1))
            style = attributes.get("table:default-cell-style-name", "")
            self._column_styles += [style] * min(repeats, _MAX_COLUMNS - len(self._column_styles))
        elif tag == "office:body":
            self._changes = self._styles.changes_by_style()
            self._has_notable_styles = bool(self._changes) or any(self._styles.is_struck.values())
        elif not self.sheets:
            self._styles.start(tag, attributes)

    def text(self, text: str) -> None:
        if self._kind:
            self._shown += text
        elif not self.sheets:
            self._styles.text(text)

    def finish_cell(self) -> None:
        kind, shown = self._kind, self._shown.strip()
        self._kind = self._shown = ""
        if kind == "error" and shown:
            self._set_value(shown)
        elif kind == "time" and _TIME_OF_DAY.match(shown):
            # 32:30 is shown as 8:30 by a clock's format, and as 32:30 by a duration's.
            for row, column in self._cells():
                self._details.add_time(row, column, self._days, NumberFormat(is_clock=True))
        elif kind == "float" and shown in _BOOLEANS:
            self._set_value(_BOOLEANS[shown])
        elif kind == "float" and _ZERO_PERCENT.fullmatch(shown):
            for column in self._columns:
                self._zero_percentages.setdefault((self._name, column), []).extend(self._rows)
        elif kind == "float" and (found := _shown_format(shown, self._value)):
            self._set_format(found)

    def finish_percentages(self) -> None:
        """Gives a cell that shows "0%" the percent format, if another cell in its column has it.

        0.003 shows as 0% both in that format and with a literal "%" after it, so the cell alone
        can't tell.
        """
        for (name, column), rows in self._zero_percentages.items():
            formats = self.sheets[name].formats.get(column, {})
            if _PERCENT in formats.values():
                formats.update(dict.fromkeys(rows, _PERCENT))

    def finish_changes(self) -> None:
        """Adds the sign and scale changes from styles to the formats inferred from the text."""
        for details, row, column, change in self._changed_cells:
            formats = details.formats.setdefault(column, {})
            formats[row] = replace(formats.get(row) or NumberFormat(), change=change)

    def _read_style(self, own: str | None) -> None:
        """Records strike-through and sign or scale changes. The default is the column's style."""
        for row, column in self._cells():
            style = own or "".join(self._column_styles[column : column + 1])
            if self._styles.is_struck.get(style):
                self._details.struck.append((row, column))
            if change := self._changes.get(style):
                self._changed_cells.append((self._details, row, column, change))

    def _read_cell(self, attributes: dict[str, str]) -> None:
        details, row, column = self._details, self._rows.start, self._columns.start
        kind = attributes.get("office:value-type")
        self._uncalculated_cells = 0
        if kind is None and "table:formula" not in attributes:
            return
        details.height, details.width = self._rows.stop, max(details.width, self._columns.stop)
        if details.height * details.width > MAX_CELLS:
            return
        if self._is_hidden:
            details.hidden_rows.update(self._rows)
        if self._has_notable_styles:
            self._read_style(attributes.get("table:style-name"))
        currency = attributes.get("office:currency", "")
        if attributes.get("calcext:value-type") == "error":
            self._kind = "error"
        if kind is None:
            details.uncalculated += self._cells()
            self._uncalculated_cells = len(self._rows) * len(self._columns)
        elif kind == "time":
            self._read_time(attributes.get("office:time-value", ""))
        elif currency or kind == "percentage":
            self._set_format(NumberFormat(currency, kind == "percentage"))
        elif kind in ("float", "currency") and not self._kind:
            self._kind, self._value = "float", attributes.get("office:value", "0")
        height = int(attributes.get("table:number-rows-spanned", 1))
        width = int(attributes.get("table:number-columns-spanned", 1))
        if height * width > 1:
            details.merged.append((row, column, row + height - 1, column + width - 1))

    def _read_time(self, text: str) -> None:
        """Parses a duration. Calamine reads only times of day, and keeps their rounding noise."""
        if found := _DURATION.fullmatch(text):
            days, hours, minutes, seconds = (float(each or 0) for each in found.groups()[1:])
            length = timedelta(days, round(seconds, 3), minutes=minutes, hours=hours)
            if length.days >= FIRST_LIKELY_DATE:
                self._set_value(self._first_day + length)
            else:
                self._set_value(time_cell(-length if found[1] else length))
                if length.days >= 1 and not (found[1] or self._kind):
                    self._kind, self._days = "time", length / timedelta(days=1)

    def _set_value(self, value: Cell) -> None:
        self._details.values.update(dict.fromkeys(self._cells(), value))

    def _set_format(self, found: NumberFormat) -> None:
        for each in self._columns:
            self._details.formats.setdefault(each, {}).update(dict.fromkeys(self._rows, found))

    def _cells(self) -> list[tuple[int, int]]:
        return [(row, column) for row in self._rows for column in self._columns]


def _shown_format(shown: str, value: str) -> NumberFormat | None:
    """The format that a cell's displayed text implies, such as `$1,200.50` for the value 1200.5.

    A format that came from Excel often leaves the cell's type as a plain float.
    """
    if shown == value:
        return None
    if _PADDED.fullmatch(shown):
        return NumberFormat(zero_padding=sum(map(str.isdigit, shown)))
    label = _FIGURES.sub("", shown)
    if label == "%":
        return _PERCENT if _shows_hundredfold(shown, float(value)) else None
    return number_format(f'"{label}"') if label else None


def _shows_hundredfold(shown: str, value: float) -> bool:
    """Whether 0.12 shows as 12%. A format with a literal "%" shows 12 as 12% instead."""
    digits = re.sub(r"\D", "", shown)
    last_group = re.search(r"[.,](\d+)\D*$", shown)
    places = len(last_group[1]) if last_group else 0
    # Three digits after a point or a comma may be a group of thousands.
    options = (0, 3) if places == 3 else (places,)
    return bool(digits) and any(
        abs(float(digits) / 10**each - 100 * abs(value)) < 10**-each for each in options
    )
