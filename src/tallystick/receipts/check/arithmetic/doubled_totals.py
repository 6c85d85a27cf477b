"""A printed total that is twice one of its own parts, as when a file's total row is summed too."""

from tallystick.receipts.extract.numbers.numerals import significant_digits
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.rows import Row
from tallystick.receipts.match.search import Match

_MOST_LINES = 60


def doubled_total(match: Match) -> str | None:
    """Warns if one of the total's parts is the sum of all the others, whatever its label."""
    cell, total = match.cell, match.numeral.value
    if not cell or match.origin.kind not in ("script", "query") or significant_digits(total) < 4:
        return None
    grid = cell.grid
    rows = map(grid.row, range(len(grid.lines) if len(grid.lines) <= _MOST_LINES else 0))
    alike = (
        row for row in rows if row is not cell.row and len(row.figures) == len(cell.row.figures)
    )
    parts = {each.row: each.numeral.value for each in map(cell.in_row, alike) if each.numeral}
    half = next((row for row, value in parts.items() if 2 * value == total), None)
    if half and len(parts) > 2 and sum(parts.values()) == total and _is_one_record(half, cell):
        return f'it takes in "{" ".join(half.name)}", which is the sum of the other rows'
    return None


def _is_one_record(part: Row, total: Cell) -> bool:
    """Whether each figure in the row is half of the total row's, or is a count of 1."""
    pairs = ((each.in_row(part).numeral, each.numeral) for each in total.row_cells)
    return all(a.value == 1 or 2 * a.value == b.value for a, b in pairs if a and b)
