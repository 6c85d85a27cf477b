"""Reasons to doubt a figure that has a source. Each check returns a warning or None."""

from collections.abc import Sequence

from tallystick.core.facts import Authored
from tallystick.core.messages import FinishedCall
from tallystick.receipts.check.arithmetic.calculator_slips import CalculatorSlips
from tallystick.receipts.check.arithmetic.doubled_totals import doubled_total
from tallystick.receipts.check.method.exchange_rates import wrong_rate
from tallystick.receipts.check.method.file_series import FileSeries
from tallystick.receipts.check.method.query_scope import QueryScope
from tallystick.receipts.check.method.statistics import doubtful_statistic
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.total_words import is_only_total
from tallystick.receipts.extract.words import EARLIER, FILLER_WORDS, any_of
from tallystick.receipts.match.operand_sources import OperandSources
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.relocate_cell import CellRelocator
from tallystick.receipts.match.search import Match

_MOST_COLUMNS = 40


class Doubts:
    def __init__(
        self,
        goal: str,
        origins: Sequence[Origin],
        operands: OperandSources,
        calls: Sequence[FinishedCall],
    ) -> None:
        self._series = FileSeries(goal, calls)
        self._scope = QueryScope(goal, origins)
        self._operands = operands
        self._goal = terms(goal)
        self._calculations = CalculatorSlips(self._goal, origins, operands)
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
            *self._calculations.doubts(claim, match.origin),
            self._part_for_the_whole(claim, match),
            doubled_total(match),
            doubtful_statistic(claim, match),
            self._series.wrong_file(match.origin, claim),
        )
        return [each for each in found if each]

    def _run_again(self, claim: Claim, match: Match, claims: Sequence[Claim]) -> str | None:
        """Warns if the figure is from a script's earlier output, and a later run changed it."""
        origin = match.origin
        if not (origin.kind == "script" and match.cell):
            return None
        words = f"{claim.sentence.text} {claim.quantity.heading} {claim.sentence.block.lead}"
        later = [
            each
            for each in self._origins
            if (each.kind, each.detail) == ("script", origin.detail)
            and each.position > origin.position
            and each.evidence.literals == origin.evidence.literals
        ]
        if not later or any_of(EARLIER).search(words):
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

    def _part_for_the_whole(self, claim: Claim, match: Match) -> str | None:
        """Warns if the figure is from `Men 2020`, which nobody named, beside `Total 2020`."""
        cell = match.cell
        if cell is None or not (own := terms(cell.heading)):
            return None
        for other in cell.row_cells[:_MOST_COLUMNS]:
            theirs = terms(other.heading)
            part = own - theirs - FILLER_WORDS
            is_whole = is_only_total(" ".join(theirs - own)) and len(own & theirs) > 1
            named = claim.around | self._goal | terms(claim.sentence.block.lead)
            if is_whole and part and other.text and not resemble(part, named):
                return f'it is from the column "{cell.heading}"; "{other.heading}" has {other.text}'
        return None
