"""A cell of the answer's table that is from another source column than the rest of its own."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.traced import Traced

_FEWEST_CELLS = 3


def cells_from_other_columns(numbers: Sequence[Traced]) -> Iterator[tuple[Traced, str]]:
    """It needs no labels, so it works in any language and however they were reworded."""
    columns: dict[object, list[tuple[Traced, Cell]]] = {}
    for number in numbers:
        claim, match = number.claim, number.match
        if (
            claim.is_cell
            and not claim.sentence.is_total
            and match
            and match.cell
            and match.cell.row.name
        ):
            key = (claim.sentence.block, claim.column, match.origin)
            columns.setdefault(key, []).append((number, match.cell))
    for column in columns.values():
        # In a table of one row's figures, each cell is from another column.
        is_by_rows = len({cell.row.line for _, cell in column}) == len(column)
        if is_by_rows and len({number.claim.sentence for number, _ in column}) == len(column):
            yield from _odd_cell_in(column)


def _odd_cell_in(column: list[tuple[Traced, Cell]]) -> Iterator[tuple[Traced, str]]:
    ((usual, count),) = Counter(cell.column for _, cell in column).most_common(1)
    if len(column) < _FEWEST_CELLS or count != len(column) - 1:
        return
    for number, cell in column:
        # Where two columns agree in most rows, the others were only cited from the wrong one.
        twins = (
            (n, Cell(c.grid, c.row, cell.column))
            for n, c in column
            if cell.column < len(c.row.figures)
        )
        if all(twin.numeral and n.quantity.fits(twin.numeral) for n, twin in twins):
            return
        if cell.column != usual and usual < len(cell.row.figures):
            meant = Cell(cell.grid, cell.row, usual)
            if cell.heading and meant.numeral and not number.quantity.fits(meant.numeral):
                reason = f'it is from "{cell.heading}", and the others in its column from '
                yield number, f'{reason}"{meant.heading}", which has {meant.text} for this row'
