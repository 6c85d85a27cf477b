"""The number formats, errors, hidden rows, struck cells and unsaved results of an xlsx sheet."""

import posixpath
from contextlib import suppress
from xml.etree import ElementTree
from zipfile import ZipFile

from tallystick.documents.archive import parse_xml
from tallystick.documents.format_codes import number_format
from tallystick.documents.grid import NumberFormat, column_index
from tallystick.documents.sheet_details import SheetDetails

# Formats that every workbook has without listing them (ECMA-376 part 1, 18.8.30). Those with a
# currency sign are left out, as the sign depends on the reader's locale.
_BUILT_IN = {"9": "0%", "10": "0.00%"} | dict.fromkeys(("18", "19", "20", "21", "45", "47"), "h:mm")


def sheet_details(archive: ZipFile, sheet: str) -> SheetDetails:
    has_styles = "xl/styles.xml" in archive.namelist()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml") if has_styles else "<none/>")
    reader = _SheetReader(_formats_by_style(styles), _struck_styles(styles))
    with archive.open(_sheet_path(archive, sheet)) as source:
        parse_xml(source, reader.start, reader.text)
    reader.finish_cell()
    return reader.details


def _sheet_path(archive: ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = next(each.attrib for each in sheets if each.get("name") == sheet)
    link = next(value for key, value in attributes.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    path = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
    return next(name for name in archive.namelist() if name.lower() == path.lower())


def _formats_by_style(root: ElementTree.Element) -> dict[str, NumberFormat]:
    codes = _BUILT_IN | {
        each.get("numFmtId", ""): each.get("formatCode", "")
        for each in root.iterfind("{*}numFmts/{*}numFmt")
    }
    formats = {key: number_format(code) for key, code in codes.items()}
    return {
        str(index): found
        for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
        if (found := formats.get(style.get("numFmtId", "")))
    }


def _struck_styles(root: ElementTree.Element) -> set[str]:
    fonts = {
        str(index)
        for index, font in enumerate(root.iterfind("{*}fonts/{*}font"))
        if any(each.get("val", "1") in ("1", "true") for each in font.iterfind("{*}strike"))
    }
    styles = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    return {str(index) for index, style in styles if style.get("fontId") in fonts}


class _SheetReader:
    def __init__(self, formats: dict[str, NumberFormat], struck_styles: set[str]) -> None:
        self.details = SheetDetails()
        self._formats = formats
        self._struck_styles = struck_styles
        self._tag = ""
        self._row = self._column = -1
        self._cell: dict[str, str] = {}
        self._awaits_result = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._tag = tag = tag.rpartition(":")[2]
        if tag == "c":
            self.finish_cell()
            self._cell = attributes
            letters = attributes.get("r", "").rstrip("0123456789")
            self._column = column_index(letters) if letters else self._column + 1
        elif tag == "row":
            self.finish_cell()
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            if attributes.get("hidden") in ("1", "true"):
                self.details.hidden_rows.add(self._row)
        elif tag == "f" and self._cell:
            self._awaits_result = True
        elif tag == "v" and self._cell.get("t") == "str":
            # A formula's result may be the empty text.
            self._awaits_result = False
        elif tag == "extLst":
            self.finish_cell()

    def text(self, text: str) -> None:
        if self._tag not in ("v", "t") or not self._cell or text.isspace():
            return
        self._awaits_result = False
        self._grow_to_cell()
        if self._struck_styles and self._cell.get("s") in self._struck_styles:
            self.details.struck.append((self._row, self._column))
        if self._cell.get("t") == "e":
            self.details.values[self._row, self._column] = text
        elif found := self._formats.get(self._cell.get("s", "")):
            if not (found.is_clock or found.is_stopwatch):
                self.details.formats.setdefault(self._column, {})[self._row] = found
            elif self._cell.get("t", "n") == "n":
                with suppress(ValueError):
                    self.details.add_time(self._row, self._column, float(text), found)

    def finish_cell(self) -> None:
        if self._awaits_result:
            self.details.uncalculated.append((self._row, self._column))
            self._grow_to_cell()
        self._cell, self._awaits_result = {}, False

    def _grow_to_cell(self) -> None:
        self.details.height = self._row + 1
        if self._column >= self.details.width:
            self.details.width = self._column + 1
