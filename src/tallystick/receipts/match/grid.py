"""A source's text as rows and cells, so that a number has a label, a heading and a place."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from tallystick.core.evidence import Lines, Page, Place, ResultRows, SheetRow
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.dates import YEAR
from tallystick.receipts.extract.json_fields import is_field_line
from tallystick.receipts.extract.numbers.numerals import Numeral
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.numbers.value_ranges import scales_named
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.rows import FIGURE, SEPARATOR, Row, table_row, text_row
from tallystick.receipts.match.source_text import SourceText

_YEAR_CELLS = lazy_pattern(rf"(?:\t+{YEAR.pattern}){{2}}")
_FIRST_CELL = lazy_pattern(r" *([0-9]{1,9})[\t;|, ]")
_GAP = lazy_pattern(r"\s{2,}")
_AS_ZEROS = str.maketrans("123456789", "0" * 9)
_MOST_HEADER_LINES = 3
_MOST_PRINTED_HEADER_LINES = 60
"""In a PDF's table, each line of wrapped text looks like a header too."""

_LONGEST_LINE = 5000


@dataclass(frozen=True)
class Cell:
    grid: "Grid"
    row: Row
    column: int

    def in_column(self, column: int) -> "Cell":
        """Another cell of its row."""
        return Cell(self.grid, self.row, column)

    def in_row(self, row: Row) -> "Cell":
        """Another cell of its column."""
        return Cell(self.grid, row, self.column)

    @property
    def row_cells(self) -> list["Cell"]:
        return self.grid.cells(self.row)

    @property
    def text(self) -> str:
        span = self.row.figures[self.column]
        return self.grid.index.text[span[0] : span[1]].strip() if span else ""

    @cached_property
    def numeral(self) -> Numeral | None:
        if (span := self.row.figures[self.column]) is None:
            return None
        found = self.grid.index.numerals_in(*self.grid.line_span(self.row.line))
        inside = [each for each in found if each.start < span[1] and span[0] < each.end]
        # Outside a table, `120 450` is more often two numbers than one.
        choose = max if self.row.is_table else min
        return choose(inside, key=lambda each: each.end - each.start, default=None)

    @cached_property
    def heading(self) -> str:
        return self.grid.heading(self.row, self.column)

    def gives(self, quantity: Quantity) -> bool:
        """Whether the cell matches the quantity, as written or at its source's scale."""
        forms = filter(None, (quantity, *map(quantity.counted_in, self.grid.scales)))
        return self.numeral is not None and any(each.fits(self.numeral) for each in forms)

    @property
    def is_key(self) -> bool:
        """Whether the cell identifies its row, as a year or a shop's number does."""
        return self.row.is_table and self.row.labels[self.column] == self.text != ""

    @property
    def is_serial(self) -> bool:
        """Whether the cell opens its row, and counts up by one from the row above to the next."""
        lines, at = self.grid.lines, self.row.line
        if self.column or not (self.text.isdigit() and 0 < at < len(lines) - 1):
            return False
        starts = (_FIRST_CELL.match(line) for line in lines[at - 1 : at + 2])
        return [each and int(each[1]) - int(self.text[:9]) for each in starts] == [-1, 0, 1]

    @property
    def key(self) -> str:
        """What the cell measures: its heading, or else the words just before it."""
        return self.heading or ("" if self.row.is_table else self.row.labels[self.column])


def are_one_column(cells: Iterable[Cell | None]) -> bool:
    columns = {each and (each.grid, each.column) for each in cells}
    return len(columns) == 1 and None not in columns


class Grid(SourceText):
    """Each row and each header is parsed when it is first asked for."""

    def __init__(self, index: Index, places: Sequence[tuple[int, Place | None]] = ()) -> None:
        super().__init__(index, places)
        self._rows: dict[tuple[int, bool], Row] = {}
        self._headers: list[int] = []
        self._searched_for_headers = 0

    @classmethod
    def of(
        cls, pieces: Sequence[tuple[str, Place | None]], name: str = "", *, is_query: bool = False
    ) -> "Grid":
        """A grid in which each piece starts a line. `name` is the source's file name, if any."""
        is_plain = is_query or any(isinstance(place, SheetRow) for _, place in pieces[:1])
        index = Index("\n".join(text for text, _ in pieces), name, is_plain=is_plain)
        starts = accumulate((len(text) + 1 for text, _ in pieces), initial=0)
        return cls(index, list(zip(starts, (place for _, place in pieces), strict=False)))

    def cell_of(self, numeral: Numeral) -> Cell | None:
        """The numeral's cell. For a number inside a cell's text, the line is read as plain text."""
        line = self.line_of(numeral.start)
        if len(self.lines[line]) > _LONGEST_LINE:
            return None
        for row in (self.row(line), self.row(line, as_text=True)):
            for column, span in enumerate(row.figures):
                if span and span[0] < numeral.end and numeral.start < span[1]:
                    return Cell(self, row, column)
        return None

    def row(self, line: int, *, as_text: bool = False) -> Row:
        if (line, as_text) not in self._rows:
            place = self.place_of(line)
            has_cells = SEPARATOR.search(self.lines[line]) and not is_field_line(self.lines[line])
            is_table = isinstance(place, ResultRows | SheetRow) or has_cells
            as_table = is_table and not as_text
            row = table_row(self, line, self._key_columns) if as_table else text_row(self, line)
            self._rows[line, as_text] = self._keyed(row)
        return self._rows[line, as_text]

    def cells(self, row: Row) -> list[Cell]:
        return [Cell(self, row, column) for column in range(len(row.figures))]

    def heading(self, row: Row, column: int) -> str:
        place = self.place_of(row.line)
        if isinstance(place, ResultRows):
            return place.columns[column] if row.is_table and column < len(place.columns) else ""
        is_printed = row.is_table and isinstance(place, Page)
        most = _MOST_PRINTED_HEADER_LINES if is_printed else _MOST_HEADER_LINES
        for line in reversed(self._headers_above(row.line, most)):
            header = self.row(line)
            if (is_printed and len(header.labels) != len(row.labels)) or self._names_keys(line):
                continue
            if row.is_table and header.is_table and column < len(header.labels):
                if text := header.labels[column] or Cell(self, header, column).text:
                    return text
            elif not (row.is_table or header.is_table or any(row.labels[column + 1 :])):
                if (name := self._aligned_above(row, column, self.lines[line])) is not None:
                    return name
                # A program that aligns its columns may leave the first one without a heading.
                names = _GAP.split(self.lines[line].strip())
                width = len(row.figures) - max(
                    (at for at, each in enumerate(row.labels) if each), default=0
                )
                first_is_label = row.labels[0] == Cell(self, row, 0).text
                names = names if len(names) >= width - first_is_label else self.lines[line].split()
                is_aligned = len(self.lines[line]) == len(self.lines[row.line])
                if len(names) > 1 and (width > 1 or is_aligned) and -1 <= len(names) - width <= 2:
                    from_end = len(row.figures) - column
                    return names[-from_end] if from_end <= len(names) else ""
        return ""

    def _names_keys(self, line: int) -> bool:
        """pandas names a table's keys on a line of their own, below the columns' headings."""
        text, above = self.lines[line], self.lines[line - 1] if line else ""
        is_padded = text.endswith("  ") and above.startswith("  ") and len(text) == len(above)
        return is_padded or line + 1 in self.outer_keys

    def _aligned_above(self, row: Row, column: int, header: str) -> str | None:
        """The column's name, if each name ends just above the end of its figure, as in pandas."""
        ends = [span[1] - self.starts[row.line] for span in row.figures if span]
        word_ends = {word.end() for word in re.finditer(r"\S+", header)}
        if len(ends) < 2 or len(header) != ends[-1] or not word_ends.issuperset(ends):
            return None
        return _GAP.split(header[[0, *ends][column] : ends[column]].strip())[-1]

    def section(self, row: Row) -> str:
        """The row's sheet, or the nearest line above the row that holds no figure."""
        if sheet := self.sheet_of(row.line):
            return sheet
        above = self._headers_above(row.line)
        return self.lines[above[-1]].strip() if above else ""

    def title(self, row: Row) -> str:
        """The nearest line of words above a table's row that is not the table's own header."""
        above = map(self.row, reversed(self._headers_above(row.line, _MOST_HEADER_LINES)))
        return next((self.lines[each.line].strip() for each in above if not each.is_table), "")

    def rows_named(self, words: Terms) -> list[Row]:
        """The rows with a whole label among these words, as in `Task 3` or `Sales and Support`."""
        lines = {line for word in words - FILLER_WORDS for line in self.lines_with(word)}
        labels = ((row, label) for row in map(self.row, sorted(lines)) for label in row.name)
        named = (
            row for row, label in labels if (own := self.telling(terms(label))) and own <= words
        )
        return list(dict.fromkeys(named))

    def telling(self, label: Terms) -> Terms:
        """The label without the words that most rows have, such as the year in a list of months."""
        most = max(2, len(self.lines) / 2)
        return frozenset(each for each in label if len(self.lines_with(each)) <= most)

    def lines_with(self, term: str) -> list[int]:
        """The lines whose labels have this term. Parsing them all is slow, so it is put off."""
        is_possible = (
            not self._is_file_text
            or term.casefold() in self._words
            or (re.search("[0-9]", term) and (self._has_numeric_labels or YEAR.fullmatch(term)))
        )
        return self._lines_by_term.get(term, []) if is_possible else []

    @cached_property
    def _is_file_text(self) -> bool:
        """Whether this is plain file text. Places such as a sheet's row add labels or columns."""
        return all(isinstance(place, Lines | Page | None) for _, place in self.places)

    @cached_property
    def _wordings(self) -> set[str]:
        """The distinct lines that remain when each figure is replaced by a NUL."""
        # Most lines differ only in their digits, so one line of each shape will often do.
        shapes = "\n".join(set(self.index.cells.translate(_AS_ZEROS).split("\n")))
        wordings = FIGURE.sub("\0", shapes)
        has_digits_in_words = "0" in wordings
        return set(
            (FIGURE.sub("\0", self.index.cells) if has_digits_in_words else wordings).split("\n")
        )

    @cached_property
    def _words(self) -> set[str]:
        tokens = set(" ".join(self._wordings).split())
        return {term.casefold() for term in terms(" ".join(tokens))}

    @cached_property
    def _has_numeric_labels(self) -> bool:
        """A figure can be a label only in a table's cell, or as the key of a row with no words."""
        return any(
            "\0" in each and (SEPARATOR.search(each) or not re.search(r"\w", each))
            for each in self._wordings
        )

    @cached_property
    def _lines_by_term(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for line in range(len(self.lines)):
            for term in self.row(line).terms:
                found.setdefault(term, []).append(line)
        return found

    @cached_property
    def result_rows(self) -> int:
        """How many rows of a query's result the text starts with."""
        is_result = len(self.places) > 1 and isinstance(self.places[0][1], ResultRows)
        return self.line_of(self.places[1][0]) if is_result else 0

    @property
    def result_columns(self) -> tuple[str, ...]:
        """The column names, if the text starts with a query's result."""
        first = self.places[0][1] if self.places else None
        return first.columns if isinstance(first, ResultRows) else ()

    @cached_property
    def scales(self) -> set[int]:
        """The powers of ten that the headings say the figures are in."""
        return self.index.scales | scales_named(" ".join(self.result_columns))

    @cached_property
    def _key_columns(self) -> set[int]:
        """A query's columns of years, and its first ones if they hold small whole numbers."""
        if (rows := self.result_rows) < 2:
            return set()
        columns = list(zip(*(line.split("\t") for line in self.lines[:rows]), strict=False))
        keys = {at for at, cells in enumerate(columns) if all(map(YEAR.fullmatch, cells))}
        for at, cells in enumerate(columns[:-1]):
            # A row's number changes when another row is put in above it.
            if self.names[at : at + 1] == ("_row",):
                break
            if not all(len(cell) < 3 and cell.isdigit() for cell in cells):
                break
            keys.add(at)
            if len(set(zip(*columns[: at + 1], strict=True))) == rows:
                break
        return keys

    def _headers_above(self, line: int, most: int = 1) -> list[int]:
        """The nearest lines with words or with cells of years, and no other figure."""
        for at in range(self._searched_for_headers, line):
            text = self.lines[at]
            has_only_years = all(YEAR.fullmatch(each[0]) for each in FIGURE.finditer(text))
            if has_only_years and (any(map(str.isalpha, text)) or _YEAR_CELLS.match(text)):
                self._headers.append(at)
            elif at == 0 and self.row(0).is_table and not any(self.row(0).figures):
                self._headers.append(at)  # A heading may have a figure in it, as `Over 90` has.
        self._searched_for_headers = max(self._searched_for_headers, line)
        end = bisect_left(self._headers, line)
        return self._headers[max(0, end - most) : end]

    def _keyed(self, row: Row) -> Row:
        """Among rows with no words, a whole number that comes first is the row's key."""
        if len(row.figures) < 2 or row.name:
            return row
        first = Cell(self, row, 0).text
        beside = self.lines[max(0, row.line - 1) : row.line + 2]
        width = len(FIGURE.findall(self.lines[row.line]))
        if first.isdigit() and sum(len(FIGURE.findall(each)) == width for each in beside) > 1:
            return Row(row.line, row.is_table, (first, *row.labels[1:]), row.figures)
        return row
