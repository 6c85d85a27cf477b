"""A source's cells that stand beside what a sentence quotes or names, as possible operands.

An answer may give a row's overspend and its percentage, and leave out the budget that it is of.
"""

from collections.abc import Callable, Iterator, Sequence

from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match.grid import Cell, Row
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.traced import Traced

Lift = Callable[[Origin, Cell, Traced], Traced | None]
"""Makes an operand of a cell, for working out the given number."""

_MOST_CELLS = 10
_MOST_ROWS = 12


def row_mates(target: Traced, own: Sequence[Traced], lift: Lift) -> list[Traced]:
    """The other cells of the rows that the sentence's own numbers come from."""
    found: dict[tuple[Origin, int, int], Traced | None] = {}
    for number in own:
        if (match := number.match) and (cell := match.cell):
            columns = sorted(range(len(cell.row.figures)), key=lambda at: abs(at - cell.column))
            for column in columns[1 : _MOST_CELLS // 2]:
                mate = Cell(cell.grid, cell.row, column)
                found[match.origin, cell.row.line, column] = lift(match.origin, mate, target)
    return [each for each in found.values() if each][:_MOST_CELLS]


def named_columns(
    target: Traced, nearest: Sequence[Traced], lift: Lift
) -> Iterator[tuple[Traced, ...]]:
    """Each column of the rows that share a label which the sentence names, such as `cancelled`."""
    words = target.claim.sentence.terms - FILLER_WORDS
    for origin in dict.fromkeys(
        each.match.origin for each in nearest if each.match and each.match.cell
    ):
        grid = origin.grid
        for word in sorted(words):
            rows: list[Row] = [grid.row(line) for line in grid.lines_by_term.get(word, [])]
            if not 1 < len(rows) <= _MOST_ROWS or len({len(row.figures) for row in rows}) > 1:
                continue
            for column in range(min(len(rows[0].figures), _MOST_CELLS)):
                cells = [lift(origin, Cell(grid, row, column), target) for row in rows]
                if all(cells):
                    yield tuple(filter(None, cells))
