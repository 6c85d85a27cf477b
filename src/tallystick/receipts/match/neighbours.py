"""Formulas on a source's cells that stand beside what a sentence quotes, or in rows that it names.

An answer may give a row's overspend and its percentage, and leave out the budget that it is of.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from tallystick.receipts.extract.layout import Claim
from tallystick.receipts.extract.quantities import Quantity
from tallystick.receipts.extract.value_ranges import shown
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match import formulas
from tallystick.receipts.match.formulas import Idea
from tallystick.receipts.match.grid import Cell, Row
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.search import Match
from tallystick.receipts.match.traced import Traced

_MOST_COLUMNS = 8
_MOST_ROWS = 12
_MOST_SOURCES = 6
_LONGEST_SOURCE = 5000


class Neighbours:
    """`trace` gives the number for a claim that is known to come from a match."""

    def __init__(self, origins: Sequence[Origin], trace: Callable[[Claim, Match], Traced]) -> None:
        short = (each for each in origins if len(each.index.text) <= _LONGEST_SOURCE)
        self._origins = [each for each in short if each.kind != "calculation"][-_MOST_SOURCES:]
        self._trace = trace

    def ideas(self, target: Traced, own: Sequence[Traced]) -> Iterator[Idea]:
        for number in own:
            if number.match and (cell := number.match.cell):
                mates = self._operands(target, number.match.origin, _beside(cell))
                yield from formulas.with_one(target, number, mates)
        words = target.claim.sentence.terms - FILLER_WORDS
        for origin in self._origins:
            grid = origin.grid
            named = {
                tuple(grid.lines_by_term.get(word, ())) for word in words if not word.isdigit()
            }
            for lines in sorted(each for each in named if 0 < len(each) <= _MOST_ROWS):
                for cells in _to_add(origin, [grid.row(line) for line in lines]):
                    parts = tuple(self._operands(target, origin, cells))
                    yield from islice(formulas.totals(target, parts), 1)

    def _operands(self, target: Traced, origin: Origin, cells: Iterable[Cell]) -> list[Traced]:
        found = []
        for cell in cells:
            numeral = cell.numeral
            if numeral and cell.row.labels[cell.column] != cell.text and not origin.echoes(numeral):
                quantity = Quantity(cell.text, numeral, (shown(numeral.value),))
                claim = Claim(quantity, target.claim.sentence, cell.column, "", "")
                found.append(self._trace(claim, Match(origin, numeral, quantity, quantity)))
                found[-1].is_unquoted = True
        return found


def _beside(cell: Cell) -> Iterator[Cell]:
    """The nearest in its row, and those above and below it."""
    grid, row = cell.grid, cell.row
    columns = sorted(range(len(row.figures)), key=lambda at: abs(at - cell.column))
    yield from (Cell(grid, row, column) for column in columns[1 : _MOST_COLUMNS // 2 + 1])
    for line in (row.line - 1, row.line + 1):
        if 0 <= line < len(grid.lines) and len(grid.row(line).figures) == len(row.figures):
            yield Cell(grid, grid.row(line), cell.column)


def _to_add(origin: Origin, rows: list[Row]) -> Iterator[list[Cell]]:
    """One row's amounts, or each column of several rows that share a label such as `cancelled`."""
    width = len(rows[0].figures)
    if width > _MOST_COLUMNS or any(len(row.figures) != width for row in rows):
        return
    if len(rows) == 1:
        cells = (Cell(origin.grid, rows[0], column) for column in range(width))
        yield [each for each in cells if "." in each.text]
    else:
        yield from ([Cell(origin.grid, row, column) for row in rows] for column in range(width))
