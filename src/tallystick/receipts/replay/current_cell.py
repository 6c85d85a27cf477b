"""Finding a source's cell again in today's version, and comparing the two."""

from dataclasses import replace

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.numbers.numerals import Numeral
from tallystick.receipts.extract.words import NO_NAME
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.relocate_cell import CellRelocator
from tallystick.receipts.replay.findings import SAME, Finding, lost

_MOST_WORDS_IN_A_LABEL = 5
_ENDS_AS_PROSE = lazy_pattern(rf"\b(?:{NO_NAME})(?:,|$)")


def relocator_of(origin: Origin, now: Grid) -> CellRelocator:
    return CellRelocator(origin.grid, now, is_partial=origin.evidence.is_partial)


def compare_cell(numeral: Numeral, relocator: CellRelocator, cause: str) -> Finding:
    """The finding for a figure in a source that has changed. `cause` describes the change."""
    then, now = relocator.then, relocator.now
    old = then.cell_of(numeral)
    if old is None:
        start, end = then.line_span(then.line_of(numeral.start))
        is_still_there = then.index.text[start:end] in now.index.text
        return SAME if is_still_there else lost(cause, "the text that gave it has changed")
    new = relocator.cell(old)
    if new is None:
        name = ", ".join(old.row.name)
        is_prose = len(name.split()) > _MOST_WORDS_IN_A_LABEL or _ENDS_AS_PROSE.search(name)
        if is_prose and not old.row.is_table:
            return lost(cause, "its line is gone, or was reworded")
        row = f"the row for {name}" if name else "its row"
        return lost(cause, f"{row} is gone, or can't be told from another")
    finding = _label_change(old, new, cause)
    # The sign of `-$5` is outside the figure's text.
    if new.text == old.text and len({e.numeral and e.numeral.value for e in (old, new)}) == 1:
        return finding
    old_row, new_row = ([each.text for each in cell.row_cells] for cell in (old, new))
    if not old.key and old.text in new_row and new.text in old_row:
        return lost(cause, "the columns of its row have changed places")
    if not (new.numeral and old.numeral and old.numeral.value == numeral.value):
        return lost(cause, "its place no longer holds a plain figure")
    value = new.numeral.value
    return finding if value == numeral.value else replace(finding, value=value, cause=cause)


def _label_change(old: Cell, new: Cell, cause: str) -> Finding:
    """A problem if the cell was found again under another label or heading."""
    names = [(", ".join(old.row.name), ", ".join(new.row.name)), (old.heading, new.heading)]
    is_reordered = not old.row.is_table and old.key == new.key and len(old.row.figures) > 1
    has_gained_a_column = len(new.row.labels) > len(old.row.labels) and old.row.is_table
    is_same_row = is_reordered or (has_gained_a_column and {*old.row.name} <= {*new.row.name})
    for before, after in names[1:] if is_same_row else names:
        if before and before != after:
            return Finding(None, cause, f'its source now says "{after}" for "{before}"')
    return SAME
