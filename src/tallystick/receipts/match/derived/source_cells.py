"""The cells of a run's short sources, as operands that an answer may use without quoting them.

An answer may give a row's overspend and its percentage, and leave out the budget that it is of.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.dates import YEAR
from tallystick.receipts.extract.layout import Block, Sentence
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.numbers.true_constants import SMALL
from tallystick.receipts.extract.numbers.value_ranges import shown
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.operand_sources import OperandSources
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.rows import Row
from tallystick.receipts.match.search import Match
from tallystick.receipts.match.traced import Traced

_MOST_COLUMNS = 10
_MOST_FIELDS = 60
_MOST_ROWS = 60
_MOST_NAMED_ROWS = 3
_MOST_SOURCES = 6
_LATEST_SOURCES = 2
_MOST_CALCULATIONS = 12
_LONGEST_SOURCE = 5000
_LONGEST_REQUEST = 600
_NOWHERE = Sentence(Block(-1, "prose", "", ""), 0, "")
_BRACKET = lazy_pattern(r"\(([0-9.]+(?: ?\+ ?[0-9.]+)+)\)")


class SourceCells:
    """`trace` builds the `Traced` number for a claim whose match is already known.

    `scales` are the powers of ten that the user says the figures are in.
    """

    def __init__(
        self,
        request: Origin,
        origins: Sequence[Origin],
        operands: OperandSources,
        scales: set[int],
        trace: Callable[[Claim, Match], Traced],
    ) -> None:
        short = [each for each in origins if len(each.index.text) <= _LONGEST_SOURCE]
        self._origins = [each for each in short if each.kind != "calculation"][-_MOST_SOURCES:]
        self._calculations = [each for each in short if each.calculated][-_MOST_CALCULATIONS:]
        self._request = request
        self._sources_of = operands.sources
        self.scales = scales
        self._trace = trace
        self._columns: dict[Origin, list[list[Traced]]] = {}
        self._rows: dict[Row, list[Traced]] = {}

    def columns(self, quoted_from: Container[Origin]) -> Iterator[list[Traced]]:
        """The columns of the sources that the text quotes from, and of the run's last few."""
        for origin in self._origins:
            if origin in quoted_from or origin in self._origins[-_LATEST_SOURCES:]:
                if origin not in self._columns:
                    self._columns[origin] = list(self._all_columns_of(origin))
                yield from self._columns[origin]

    def around(self, number: Traced, *, for_a_change: bool) -> list[list[Traced]]:
        """The columns around a quoted cell, where its source is too long to be taken whole.

        JSON has too many unrelated fields to try, so it supplies only possible starts of a change.
        """
        cell = number.cell
        if not (number.match and cell) or number.match.origin.kind == "goal":
            return []
        if number.match.json_key and for_a_change:
            return self._fields_like(number.match)
        if number.match.origin in self._origins and cell.row.line < _MOST_ROWS:
            return []
        lines = range(max(0, cell.row.line - 1), min(len(cell.grid.lines), cell.row.line + 2))
        rows = (each for each in map(cell.grid.row, lines) if _shape(each) == _shape(cell.row))
        return self._columns_of(number.match.origin, rows)

    @cached_property
    def requested(self) -> list[Traced]:
        """The figures of a short request, such as a budget whose remainder the answer states."""
        request = self._request
        lines = range(len(request.grid.lines) if len(request.index.text) <= _LONGEST_REQUEST else 0)
        cells = (each for line in lines for each in self._row(request, request.grid.row(line)))
        amounts = (each for each in cells if abs(each.value) > SMALL)
        return [each for each in amounts if not YEAR.fullmatch(each.quantity.text)]

    @cached_property
    def calculations(self) -> list[list[Traced]]:
        """The operands of each calculation, and the terms of each bracket in one."""
        found: list[list[Traced]] = []
        for calculation in self._calculations:
            cells = {
                literal.text: self._operand(0, Match(source, numeral, literal, literal))
                for literal, source in self._sources_of(calculation)
                if source and (numeral := next(source.find(literal), None))
            }
            found += ([each] for each in cells.values())
            for bracket in _BRACKET.findall(calculation.detail):
                texts = re.findall(r"[0-9.]+", bracket)
                if all(text in cells for text in texts):
                    found.append([cells[text] for text in texts])
        return found

    def behind(self, target: Traced, own: Sequence[Traced]) -> dict[object, Traced]:
        """The cells behind one row of the answer's table, by their place in their own rows."""
        found: dict[object, Traced] = {}
        label = terms(target.claim.sentence.label)
        for origin in self._origins:
            grid = origin.grid
            lines = [row.line for row in grid.rows_named(label)]
            if not 0 < len(lines) <= _MOST_NAMED_ROWS:
                quoted = (e.cell for e in own if e.match and e.match.origin is origin)
                lines = sorted({cell.row.line for cell in quoted if cell})
            for at, line in enumerate(lines[:_MOST_NAMED_ROWS]):
                cells = self._row(origin, grid.row(line))
                found |= {(origin, at, each.claim.column): each for each in cells}
        return found

    def _row(self, origin: Origin, row: Row) -> list[Traced]:
        if row not in self._rows:
            self._rows[row] = [self._operand(*each) for each in _matches(origin, row)]
        return self._rows[row]

    def _all_columns_of(self, origin: Origin) -> Iterator[list[Traced]]:
        """The columns of each table, which is a run of rows with the same number of figures."""
        grid = origin.grid
        lines = range(min(grid.result_rows or len(grid.lines), _MOST_ROWS))
        for _, rows in groupby(map(grid.row, lines), _shape):
            yield from self._columns_of(origin, rows)
        # The counts of rows that follow a result have nothing to do with each other.
        for line in range(grid.result_rows, len(grid.lines)) if grid.result_rows else ():
            yield from ([each] for each in self._row(origin, grid.row(line)))

    def _fields_like(self, field: Match) -> list[list[Traced]]:
        """The JSON fields with the same key as this one, in each short source."""
        lines = ((o, line) for o in self._origins for line in range(len(o.grid.lines)))
        rows = (
            (o, o.grid.row(n, as_text=True)) for o, n in lines if field.json_key in o.grid.lines[n]
        )
        fields = (each for origin, row in rows for each in _matches(origin, row, _MOST_FIELDS))
        alike = (each for each in fields if each[1].json_key == field.json_key)
        return [[self._operand(*each)] for each in islice(alike, _MOST_COLUMNS)]

    def _columns_of(self, origin: Origin, rows: Iterable[Row]) -> list[list[Traced]]:
        columns: dict[int, list[Traced]] = {}
        for row in rows:
            for each in self._row(origin, row):
                columns.setdefault(each.claim.column, []).append(each)
        return list(columns.values())

    def _operand(self, column: int, match: Match) -> Traced:
        number = self._trace(Claim(match.quantity, _NOWHERE, column, "", ""), match)
        number.is_unquoted = True
        return number


def _shape(row: Row) -> tuple[bool, int, bool]:
    return row.is_table, len(row.figures), any(row.figures)


def _matches(origin: Origin, row: Row, most: int = _MOST_COLUMNS) -> Iterator[tuple[int, Match]]:
    for column in [at for at, span in enumerate(row.figures) if span][:most]:
        cell = Cell(origin.grid, row, column)
        numeral = cell.numeral
        if numeral and row.labels[column] != cell.text and not origin.echoes(numeral):
            text = cell.text if row.is_table else origin.index.text[numeral.start : numeral.end]
            quantity = Quantity(text, numeral, (shown(numeral.value),))
            yield column, Match(origin, numeral, quantity, quantity)
