"""A source's text by line, and where each part of it lies in its file or result."""

from bisect import bisect
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from tallystick.core.evidence import (
    FolderEntry,
    Lines,
    Page,
    Part,
    Place,
    ResultRows,
    RowCount,
    SheetRow,
)
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.documents.grid import column_letters
from tallystick.receipts.extract.json_fields import Field, json_fields
from tallystick.receipts.match.grouped_output import OuterKeys, outer_keys
from tallystick.receipts.match.index import Index

_OUTERMOST_VALUE = lazy_pattern(r"\n(?=\{|\[)")


class SourceText:
    """`places` has the offset at which each of the text's spans starts, with its place."""

    def __init__(self, index: Index, places: Sequence[tuple[int, Place | None]] = ()) -> None:
        self.index = index
        self.places = places
        self._fields: dict[int, list[Field]] = {}

    @cached_property
    def lines(self) -> list[str]:
        return self.index.cells.split("\n")

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line."""
        return [0, *accumulate([len(line) + 1 for line in self.lines[:-1]])]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names of the sheets or of the result's columns, which aren't part of the text."""
        places = [place for _, place in self.places]
        sheets = (each.sheet for each in places if isinstance(each, SheetRow))
        columns = (name for each in places if isinstance(each, ResultRows) for name in each.columns)
        return (*dict.fromkeys(sheets), *columns)

    @cached_property
    def outer_keys(self) -> dict[int, OuterKeys]:
        return outer_keys(self.lines) if "\n " in self.index.text else {}

    def place_of(self, line: int) -> Place | None:
        return self.place_at(self.starts[line])[0]

    def sheet_of(self, line: int) -> str:
        """The name of the line's sheet, or empty unless the line is a row of a workbook."""
        place = self.place_of(line)
        return place.sheet if isinstance(place, SheetRow) else ""

    def place_at(self, offset: int) -> tuple[Place | None, int]:
        """The place of the span that holds this offset, and where that span starts."""
        at = bisect(self.places, offset, key=lambda each: each[0]) - 1
        return (self.places[at][1], self.places[at][0]) if at >= 0 else (None, 0)

    def position(self, offset: int) -> tuple[int, int]:
        """The offset's row and column within its span, from 0, where tabs separate the cells."""
        start, line = self.place_at(offset)[1], self.line_of(offset)
        return line - self.line_of(start), self.index.text.count("\t", self.starts[line], offset)

    def locator(self, source: str, offset: int) -> str:
        place = self.place_at(offset)[0]
        row, column = self.position(offset) if place else (0, 0)
        match place:
            case Lines(first):
                return f"{source}#L{first + row}"
            case Page(number):
                return f"{source}#page={number}"
            case SheetRow(sheet, number, first):
                return f"{source}#{sheet}!{column_letters(first - 1 + column)}{number}"
            case Part(name):
                return f"{source}#{name}"
            case ResultRows(columns) if column < len(columns):
                return f"row {row + 1}, column {columns[column]}"
            case RowCount(of):
                return "the count of rows" + ("" if of == "result" else f" {of}")
            case FolderEntry(path):
                return path
        return ""

    def line_of(self, offset: int) -> int:
        return bisect(self.starts, offset) - 1

    def line_span(self, line: int) -> tuple[int, int]:
        return self.starts[line], self.starts[line] + len(self.lines[line])

    def field_at(self, offset: int) -> Field | None:
        """The numeric JSON field at this offset."""
        fields = self.fields_around(offset)
        at = bisect(fields, offset, key=lambda each: each.start) - 1
        return fields[at] if at >= 0 and offset < fields[at].end else None

    def fields_around(self, offset: int) -> list[Field]:
        """The fields of the outermost value around the offset. In JSON lines, that is one line."""
        at = bisect(self._json_starts, offset)
        if at not in self._fields:
            self._fields[at] = json_fields(self.index.text, *self._json_starts[at - 1 : at + 1])
        return self._fields[at]

    @cached_property
    def _json_starts(self) -> list[int]:
        text = self.index.text
        return [0, *(each.end() for each in _OUTERMOST_VALUE.finditer(text)), len(text)]
