"""A change that goes the opposite way in the row that its sentence names.

Other sources of the number are ignored, since a short number fits some formula by chance.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import permutations
from typing import NamedTuple

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.check.direction import goes_the_other_way, is_signed, went
from tallystick.receipts.extract.dates import YEAR
from tallystick.receipts.extract.direction_words import (
    comparison_after,
    direction_around,
    direction_to,
    may_have_a_direction,
)
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.time_order import order_of_labels, series_of
from tallystick.receipts.extract.words import CHANGE_WORDS
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.rows import Row
from tallystick.receipts.match.traced import Finding, Traced

_LONGEST_SOURCE = 8000
_MOST_SOURCES = 6
_WIDEST_ROW = 12
_IMAGINED = lazy_pattern(r"(?i)\b(?:would|need\w*|must|if)\b")


class _Step(NamedTuple):
    """Two cells of one row or one column, the earlier first."""

    first: Cell
    last: Cell
    start: Decimal
    end: Decimal

    @property
    def direction(self) -> int:
        return (self.end > self.start) - (self.end < self.start)

    @property
    def reason(self) -> str:
        return went(self.first.text, self.last.text, self.direction)


class RowTrends:
    def __init__(self, origins: Sequence[Origin]) -> None:
        short = (e for e in origins if len(e.index.text) <= _LONGEST_SOURCE and not e.calculated)
        self._grids = [each.grid for each in short][-_MOST_SOURCES:]
        self._steps = cache(_steps_of)

    def contradictions(self, numbers: Sequence[Traced]) -> Iterator[Finding]:
        changes = [e for e in numbers if e.number.source and may_have_a_direction(e.claim)]
        # Going through all the quoted rows for each number would take quadratic time.
        quoted: dict[object, list[Row]] = {}
        for cell in filter(None, (each.cell for each in numbers if changes)):
            quoted.setdefault(_series(cell), []).append(cell.row)
        for number in changes:
            found = self._ending_at(number, quoted) or self._of_its_size(number)
            is_against = found and not any(agrees for agrees, _ in found)
            if is_against and not _IMAGINED.search(number.claim.sentence.text):
                yield number, found[-1][1]

    def _ending_at(self, number: Traced, quoted: dict[object, list[Row]]) -> list[tuple[bool, str]]:
        """Checks `rose to 120` against each earlier figure that the source has."""
        cell, direction = number.cell, direction_to(number.claim)
        if not (cell and direction):
            return []
        steps = [each for each in self._steps(cell.grid, cell.row) if each.last == cell]
        # It may have risen from the row above, or from any earlier one that the text gives.
        rows = [*map(cell.grid.row, range(cell.row.line)[-1:]), *quoted[_series(cell)]]
        earlier = (cell.in_row(row) for row in rows if _is_period_before(row, cell.row))
        steps += filter(None, (_step(each, cell) for each in earlier))
        return [(each.direction != -direction, each.reason) for each in steps]

    def _of_its_size(self, number: Traced) -> list[tuple[bool, str]]:
        """For each change of the number's size in its row, whether it agrees with the words."""
        claim, sign = number.claim, number.quantity.written_sign
        direction = sign or direction_around(claim)
        years = terms(" ".join(YEAR.findall(claim.right)))
        found = []
        for grid, row in self._rows_of(number) if direction or years else ():
            for step in self._steps(grid, row):
                is_base = years and years <= terms(step.first.heading)
                said = direction or (comparison_after(claim) if is_base else 0)
                if said and number.cell not in step[:2] and _is_the_size_of(number, step):
                    found.append((said == step.direction, step.reason))
            # A written sign may follow another convention than the source's.
            for cell in grid.cells(row)[:_WIDEST_ROW] if direction and not sign else ():
                value = cell.numeral.value if cell.numeral else Decimal(0)
                if value and number.rounds_from(float(abs(value))) and _is_a_change(cell):
                    found.append((value * direction > 0, goes_the_other_way(cell.text, value)))
        return found

    def _rows_of(self, number: Traced) -> list[tuple[Grid, Row]]:
        """The number's own row, and those named by nearby words or else by its sentence."""
        own = [(cell.grid, cell.row)] if (cell := number.cell) and not number.number.weak else []
        for words in (number.claim.near, number.claim.sentence.terms):
            if named := [(grid, row) for grid in self._grids for row in grid.rows_named(words)]:
                return own + named
        return own


def _steps_of(grid: Grid, row: Row) -> list[_Step]:
    pairs = permutations((each for each in grid.cells(row)[:_WIDEST_ROW] if each.heading), 2)
    steps = (_step(a, b) for a, b in pairs if order_of_labels(a.heading, b.heading) > 0)
    return list(filter(None, steps))


def _step(first: Cell, last: Cell) -> _Step | None:
    """None unless both are positive: costs stored as negatives rise as their figures fall."""
    start, end = (each.numeral.value if each.numeral else Decimal(0) for each in (first, last))
    return _Step(first, last, start, end) if min(start, end) > 0 else None


def _series(cell: Cell) -> object:
    return cell.grid, series_of(cell.row.terms)


def _is_period_before(row: Row, other: Row) -> bool:
    is_alike = len(row.figures) == len(other.figures)
    return is_alike and order_of_labels(" ".join(row.name), " ".join(other.name)) > 0


def _is_the_size_of(number: Traced, step: _Step) -> bool:
    gap = abs(step.end - step.start)
    sizes = [gap, *(gap.scaleb(scale) for scale in step.first.grid.scales)]
    sizes += [gap / step.start * 100] if number.is_percent else []
    return any(number.rounds_from(float(each * sign)) for each in sizes if each for sign in (1, -1))


def _is_a_change(cell: Cell) -> bool:
    return is_signed(cell) and not terms(cell.key).isdisjoint({*CHANGE_WORDS, "percent"})
