"""Reasons to doubt a figure that has a source. Each check gives a warning, or None."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice

from tallystick.core.facts import Authored
from tallystick.core.messages import FinishedCall
from tallystick.receipts.check.arithmetic import mean_of_means, sum_of_distinct_counts
from tallystick.receipts.check.rates import wrong_rate
from tallystick.receipts.check.scope import Scope
from tallystick.receipts.check.series import Series
from tallystick.receipts.check.statistics import doubtful_statistic
from tallystick.receipts.extract.layout import Claim
from tallystick.receipts.extract.quantities import Quantity, operand
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import EARLIER, FILLER_WORDS
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.operands import FIRM, PLAIN_SUM, Operands
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.relocate_cell import CellRelocator
from tallystick.receipts.match.search import MOST_MATCHES, Match

_EARLIER = re.compile(rf"(?i)\b(?:{EARLIER})\b")
_TYPED_MEAN = re.compile(r"\(([0-9.+ ]+)\) ?/ ?([0-9]{1,4})")
_PLAIN_MEAN = re.compile(rf"{_TYPED_MEAN.pattern}|(?:mean|avg|average)\([0-9., \[\]]+\)")
_SEVERAL_AT = re.compile(r"(?<![0-9.,])([2-9]|[1-9][0-9]+) ?[@x×] ?[$€£]?\Z")
_WHOLE_WORDS = {"total", "all", "overall"}


class Doubts:
    def __init__(
        self,
        goal: str,
        origins: Sequence[Origin],
        operands: Operands,
        calls: Sequence[FinishedCall],
    ) -> None:
        self._series = Series(goal, calls)
        self._scope = Scope(goal, origins)
        self._operands = operands
        self._goal = terms(goal)
        self._origins = origins
        self._last_written = {
            fact.path: position
            for position, done in enumerate(calls)
            for fact in done.facts(Authored)
        }
        self._last_run = {each.detail: each.position for each in origins if each.kind == "script"}
        self._later_outputs: dict[Origin, CellRelocator] = {}

    def of(self, claim: Claim, match: Match, claims: Sequence[Claim]) -> list[str]:
        found = (
            match.origin.pitfall(match.numeral, is_certain=False),
            self._run_again(claim, match, claims),
            self._not_run_again(match.origin),
            self._scope.doubt(claim, match),
            wrong_rate(claim, match, self._operands),
            self._distinct_counts_added(match),
            self._part_for_the_whole(claim, match),
            self._row_left_out(claim, match),
            self._mean_of_means(match),
            self._unit_price_added(match.origin),
            doubtful_statistic(claim, match),
            self._miscounted_mean(match.origin),
            self._series.wrong_file(match.origin, claim),
        )
        return [each for each in found if each]

    def _run_again(self, claim: Claim, match: Match, claims: Sequence[Claim]) -> str | None:
        """It is from a script's earlier output, which a repair has since overtaken."""
        origin = match.origin
        if not (origin.kind == "script" and match.cell and origin.evidence):
            return None
        words = f"{claim.sentence.text} {claim.quantity.heading} {claim.sentence.block.lead}"
        later = [
            each
            for each in self._origins
            if (each.kind, each.detail) == ("script", origin.detail)
            and each.position > origin.position
            and each.evidence
            and each.evidence.literals == origin.evidence.literals
        ]
        if not later or _EARLIER.search(words):
            return None
        if origin not in self._later_outputs:
            self._later_outputs[origin] = CellRelocator(origin.grid, later[-1].grid)
        now = self._later_outputs[origin].cell(match.cell)
        if now and now.numeral and not any(each.quantity.fits(now.numeral) for each in claims):
            return f"a later run of {origin.detail} printed {now.text} in its place"
        return None

    def _not_run_again(self, origin: Origin) -> str | None:
        script = origin.detail
        if origin.kind == "script" and self._last_written.get(script, -1) > self._last_run[script]:
            return f"{script} was changed after it printed this, and was not run again"
        return None

    def _row_left_out(self, claim: Claim, match: Match) -> str | None:
        """A sum typed into the calculator has all of a column's rows but one that is like them."""
        origin = match.origin
        if not (
            origin.calculated and PLAIN_SUM.fullmatch(origin.detail) and len(origin.operands) > 3
        ):
            return None
        found = self._operand_cells(origin)
        if len(found) < len(set(origin.operands)) or len({(c.grid, c.column) for c in found}) > 1:
            return None
        first = found[0]
        added = set(map(Decimal, origin.operands))
        rows = (first.grid.row(line) for line in range(len(first.grid.lines)))
        column = [
            Cell(first.grid, r, first.column)
            for r in rows
            if len(r.figures) == len(first.row.figures)
        ]
        missing = [
            each
            for each in column
            if each.numeral
            and abs(each.numeral.value) not in {*added, sum(added), 0}
            and (each.key, each.numeral.value < 0) == (first.key, first.text.startswith("-"))
            and each.row.labels[each.column] != each.text
        ]
        if len(missing) != 1:
            return None
        row = missing[0].row
        shared = frozenset.intersection(*(each.row.terms for each in found))
        is_named = (row.terms - shared) & (claim.around | self._goal) or "total" in row.terms
        sizes = [abs(each.numeral.value) for each in found if each.numeral]
        is_next_in_rank = missing[0].numeral and abs(missing[0].numeral.value) < min(sizes)
        if is_next_in_rank and "top" in claim.around | self._goal:
            return None
        if shared <= row.terms and len(row.name) == len(first.row.name) and not is_named:
            return f"the sum leaves out {missing[0].text} ({', '.join(row.name[:2])})"
        return None

    def _mean_of_means(self, match: Match) -> str | None:
        """Rates or means of groups of different sizes are averaged in the calculator."""
        origin = match.origin
        if not (origin.calculated and _PLAIN_MEAN.fullmatch(origin.detail)):
            return None
        cells = self._operand_cells(origin)
        if len(cells) < 2 or len({(each.grid, each.column) for each in cells}) > 1:
            return None
        return mean_of_means(cells)

    def _unit_price_added(self, origin: Origin) -> str | None:
        """A receipt has `2 @ 4.50` and then `9.00`, and a sum of its lines takes the first."""
        if not (origin.calculated and PLAIN_SUM.fullmatch(origin.detail)):
            return None
        for literal, source in self._operands.sources(origin):
            is_once = origin.operands.count(literal.text) == 1
            if source and is_once and (count := _bought_at(source, literal)):
                return f"{literal.text} is the price of one, and the source has {count}"
        return None

    def _distinct_counts_added(self, match: Match) -> str | None:
        origin = match.origin
        terms_ = re.search(r"[0-9]+(?: ?\+ ?[0-9]+)+", origin.detail) if origin.calculated else None
        for literal, source in self._operands.sources(origin) if terms_ else ():
            assert terms_
            if source and source.kind == "query" and terms_[0].startswith(literal.text):
                cells = [each for each in self._operand_cells(origin) if each.grid is source.grid]
                if len(cells) > 1 and len({each.column for each in cells}) == 1:
                    return sum_of_distinct_counts(source.detail, cells[0])
        return None

    def _operand_cells(self, origin: Origin) -> list[Cell]:
        cells = (
            source.grid.cell_of(next(source.find(literal)))
            for literal, source in self._operands.sources(origin)
            if source
            and source.kind not in FIRM
            and not (origin.detail.endswith(literal.text) and "/" in origin.detail)
        )
        return list(filter(None, cells))

    def _part_for_the_whole(self, claim: Claim, match: Match) -> str | None:
        """It is from `Men 2020`, which nobody named, beside a column `Total 2020`."""
        cell = match.cell
        if cell is None or not (own := terms(cell.heading)):
            return None
        for column in range(min(len(cell.row.figures), 40)):
            other = Cell(cell.grid, cell.row, column)
            theirs = terms(other.heading)
            part = own - theirs - FILLER_WORDS
            is_whole = theirs - own and theirs - own <= _WHOLE_WORDS and len(own & theirs) > 1
            named = claim.around | self._goal | terms(claim.sentence.block.lead)
            if is_whole and part and other.text and not resemble(part, named):
                return f'it is from the column "{cell.heading}"; "{other.heading}" has {other.text}'
        return None

    def _miscounted_mean(self, origin: Origin) -> str | None:
        """A long sum that is divided by one more or fewer than its terms was meant as a mean."""
        mean = _TYPED_MEAN.fullmatch(origin.detail) if origin.calculated else None
        if not (mean and (count := mean[1].count("+") + 1) > 4 and abs(count - int(mean[2])) == 1):
            return None
        source = self._operands.source_of(operand(mean[2]), origin)
        is_asked_for = source is not None and source.kind == "goal"
        return None if is_asked_for else f"it adds up {count} figures, and divides by {mean[2]}"


def _bought_at(source: Origin, price: Quantity) -> int | None:
    """How many were bought, if the price stands only so, and the source has their cost too."""
    starts = (each.start for each in islice(source.find(price), MOST_MATCHES))
    counts = [_SEVERAL_AT.search(source.index.text, max(0, at - 9), at) for at in starts]
    if not (counts and counts[0] and all(counts)):
        return None
    count = int(counts[0][1])
    return count if any(source.find(operand(f"{price.numeral.value * count:f}"))) else None
