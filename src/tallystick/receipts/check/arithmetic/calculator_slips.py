"""Mistakes in what the model typed into the calculator. Each check returns a warning or None."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from itertools import islice

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.check.arithmetic.derived_slips import mean_of_means, sum_of_distinct_counts
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.numbers.quantities import Quantity, operand
from tallystick.receipts.extract.terms import Terms
from tallystick.receipts.extract.total_words import opens_with_total
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match.grid import Cell, are_one_column
from tallystick.receipts.match.operand_sources import FIRM, PLAIN_SUM, OperandSources
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.search import MOST_MATCHES

_TYPED_MEAN = lazy_pattern(r"\(([0-9.+ ]+)\) ?/ ?([0-9]{1,4})")
_PLAIN_MEAN = lazy_pattern(rf"{_TYPED_MEAN.pattern}|(?:mean|avg|average)\([0-9., \[\]]+\)")
_SEVERAL_AT = lazy_pattern(rf"(?<![0-9.,])([2-9]|[1-9][0-9]+) ?[@x×] ?[{SYMBOLS}]?\Z")
_FEWEST_TERMS = 4
_FEWEST_TERMS_OF_A_STRETCH = 6
"""A shorter sum that skips one row may well be a deliberate selection."""


class CalculatorSlips:
    def __init__(self, goal: Terms, origins: Sequence[Origin], operands: OperandSources) -> None:
        self._goal = goal
        self._calculations = [each for each in origins if each.calculated]
        self._operands = operands

    def doubts(self, claim: Claim, origin: Origin) -> list[str | None]:
        if not origin.calculated:
            return []
        return [
            self._distinct_counts_added(origin),
            self._row_left_out(claim, origin),
            self._mean_of_means(origin),
            self._unit_price_added(origin),
            self._miscounted_mean(origin),
        ]

    def _row_left_out(self, claim: Claim, origin: Origin) -> str | None:
        """Warns if a sum omits just one ordinary row of a column, or of a stretch of it."""
        if not (PLAIN_SUM.fullmatch(origin.detail) and len(origin.operands) >= _FEWEST_TERMS):
            return None
        found = self._operand_cells(origin)
        if len(found) < len(set(origin.operands)) or not are_one_column(found):
            return None
        missing = _left_out(found, set(map(Decimal, origin.operands)))
        words = claim.around | self._goal
        if len(missing) > 1 and len(found) >= _FEWEST_TERMS_OF_A_STRETCH:
            lines = [each.row.line for each in found]
            skipped = (each for each in missing if min(lines) < each.row.line < max(lines))
            low, high = min(map(_size, found)), max(map(_size, found))
            # A value larger or smaller than all the others was left out because of its size.
            missing = [e for e in skipped if _size(e) not in self._typed and low < _size(e) < high]
        if len(missing) != 1 or ("top" in words and _size(missing[0]) < min(map(_size, found))):
            return None
        row, shared = missing[0].row, frozenset.intersection(*(each.row.terms for each in found))
        usual = frozenset().union(*(each.row.terms for each in found)) | FILLER_WORDS
        is_named = (row.terms - usual) & words or any(map(opens_with_total, row.name))
        if shared <= row.terms and len(row.name) == len(found[0].row.name) and not is_named:
            label = " ".join(", ".join(row.name[:2]).split())
            return f"the sum leaves out {missing[0].text} ({label})"
        return None

    @cached_property
    def _typed(self) -> set[Decimal]:
        """The operands of all the run's calculations. A row in another sum is there on purpose."""
        return {Decimal(text) for each in self._calculations for text in each.operands}

    def _mean_of_means(self, origin: Origin) -> str | None:
        """Warns if rates or means are averaged over groups of different sizes."""
        cells = self._operand_cells(origin) if _PLAIN_MEAN.fullmatch(origin.detail) else []
        if len(cells) < 2 or not are_one_column(cells):
            return None
        return mean_of_means(cells)

    def _unit_price_added(self, origin: Origin) -> str | None:
        """Warns if a sum of a receipt's lines takes the unit price in `2 @ 4.50`, not `9.00`."""
        if not PLAIN_SUM.fullmatch(origin.detail):
            return None
        for literal, source in self._operands.sources(origin):
            is_once = origin.operands.count(literal.text) == 1
            if source and is_once and (count := _bought_at(source, literal)):
                return f"{literal.text} is the price of one, and the source has {count}"
        return None

    def _distinct_counts_added(self, origin: Origin) -> str | None:
        if not (added := re.search(r"[0-9]+(?: ?\+ ?[0-9]+)+", origin.detail)):
            return None
        for literal, source in self._operands.sources(origin):
            if source and source.kind == "query" and added[0].startswith(literal.text):
                cells = [each for each in self._operand_cells(origin) if each.grid is source.grid]
                if len(cells) > 1 and are_one_column(cells):
                    return sum_of_distinct_counts(source.detail, cells[0])
        return None

    def _miscounted_mean(self, origin: Origin) -> str | None:
        """Warns if a long sum is divided by one more or one less than its number of terms."""
        mean = _TYPED_MEAN.fullmatch(origin.detail)
        if not (mean and (count := mean[1].count("+") + 1) > 4 and abs(count - int(mean[2])) == 1):
            return None
        source = self._operands.source_of(operand(mean[2]), origin)
        is_asked_for = source is not None and source.kind == "goal"
        return None if is_asked_for else f"it adds up {count} figures, and divides by {mean[2]}"

    def _operand_cells(self, origin: Origin) -> list[Cell]:
        cells = (
            source.grid.cell_of(next(source.find(literal)))
            for literal, source in self._operands.sources(origin)
            if source
            and source.kind not in FIRM
            and not (origin.detail.endswith(literal.text) and "/" in origin.detail)
        )
        return list(filter(None, cells))


def _left_out(found: Sequence[Cell], added: set[Decimal]) -> list[Cell]:
    """The column's other figures with the same sign as `found`, apart from their total."""
    first = found[0]
    rows = map(first.grid.row, range(len(first.grid.lines)))
    alike = (row for row in rows if len(row.figures) == len(first.row.figures))
    return [
        each
        for each in (first.in_row(row) for row in alike)
        if each.numeral
        and _size(each) not in {*added, sum(added), 0}
        and (each.key, each.numeral.value < 0) == (first.key, first.text.startswith("-"))
        and each.row.labels[each.column] != each.text
    ]


def _size(cell: Cell) -> Decimal:
    return abs(cell.numeral.value) if cell.numeral else Decimal(0)


def _bought_at(source: Origin, price: Quantity) -> int | None:
    """The quantity bought, if the price appears only as in `2 @ 4.50` and the cost appears too."""
    starts = (each.start for each in islice(source.find(price), MOST_MATCHES))
    counts = [_SEVERAL_AT.search(source.index.text, max(0, at - 9), at) for at in starts]
    if not (counts and counts[0] and all(counts)):
        return None
    count = int(counts[0][1])
    return count if any(source.find(operand(f"{price.numeral.value * count:f}"))) else None
