"""A traced number's value today, given what each of its sources returns today."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import islice

from tallystick.core.evidence import Place
from tallystick.core.wording import listed
from tallystick.receipts.check.placement.labels import names_row
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.numbers.numerals import EXACT, Numeral
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.operand_sources import FIRM
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.rows import Row
from tallystick.receipts.match.search import MOST_MATCHES, Match
from tallystick.receipts.match.traced import Formula, Traced
from tallystick.receipts.replay.copied_values import changed_figures, changed_labels, may_be_a_copy
from tallystick.receipts.replay.current_cell import compare_cell, relocator_of
from tallystick.receipts.replay.findings import (
    SAME,
    ChangedCell,
    CurrentSource,
    Finding,
    common_finding,
    doubted,
    lost,
    unchecked,
    worst_of,
)
from tallystick.receipts.replay.rankings import Rankings
from tallystick.receipts.replay.recalculation import recalculate
from tallystick.receipts.replay.relocate_sentence import Sentences, by_sentence
from tallystick.receipts.tracer import Tracer

_MOST_LINES = 50_000
"""A longer file, of which the run saw only a part, takes too long to parse whole."""


class CurrentValues:
    """`now_of` returns today's version of a source, or of one place in it."""

    def __init__(
        self, tracer: Tracer, now_of: Callable[[Origin, Place | None], CurrentSource]
    ) -> None:
        self._tracer = tracer
        self._now_of = now_of
        self._relocator = cache(relocator_of)
        self._sentences = cache(Sentences)
        self.number = cache(self._number)
        self.hardcoded = cache(self._hardcoded)
        self.rankings = cache(self._rankings)
        self._rows_today = cache(self._grid_today)
        self._calculations: dict[Origin, tuple[str, Finding]] = {}
        self._not_yet_calculated = iter([each for each in tracer.origins if each.calculated])

    def calculation(self, origin: Origin) -> tuple[str, Finding]:
        """The calculation's expression with today's operands, and the finding for its result."""
        # Oldest first, since a chain of calculations may be longer than recursion allows.
        while origin not in self._calculations:
            earlier = next(self._not_yet_calculated)
            result = recalculate(earlier, self._tracer.operands, self.literal, self._new_rows)
            self._calculations[earlier] = result
        return self._calculations[origin]

    def in_changed_sources(self, traced: Traced) -> Iterator[ChangedCell]:
        """Each cell behind the number, if that cell's file or result has changed anywhere."""
        for claim, origin, numeral in places_behind(traced):
            if (now := self._rows_today(origin)) and (cell := origin.grid.cell_of(numeral)):
                yield ChangedCell(claim, origin, cell, now, self._now_of(origin, None).cause)

    def same_digits_nearby(self, traced: Traced) -> Finding:
        """A paragraph may have the figure twice, and the other one may have been meant."""
        match, cell = traced.match, traced.cell
        if not (match and cell) or cell.row.is_table or match.origin.kind != "file":
            return SAME
        origin = match.origin
        for each in places_of(match.form, origin) if self._rows_today(origin) else ():
            is_near = abs(origin.grid.line_of(each.start) - cell.row.line) <= 1
            is_prose = len(cell.row.figures) > 1
            if (
                is_near
                and is_prose
                and (other := self._cell(origin, each, frozenset())).value is not None
            ):
                return may_be_a_copy(traced.quantity.text, other.cause)
        return SAME

    def new_groups(self, traced: Traced) -> Finding:
        """`4 are unresolved` was the group `open`, and there may now be a group `waiting` too."""
        match, cell = traced.match, traced.cell
        if not (match and cell and cell.row.name) or match.origin.kind != "query":
            return SAME
        is_named = cell.row.terms & (traced.claim.around | terms(self._tracer.goal))
        added = [] if is_named else self._new_rows([match.origin])
        return doubted(added[0].cause, added[0].problem) if added else SAME

    def has_unseen_rows(self, origin: Origin, row: Row) -> bool:
        """Whether the file has more rows like this one than the search or the page showed."""
        now = self._rows_today(origin)
        return now is not None and self._relocator(origin, now).has_more_like(row)

    def found_again(self, traced: Traced) -> Iterator[tuple[Origin, Cell, Cell]]:
        """Each cell behind the number whose source has changed, in its old and new versions."""
        for _, origin, numeral in places_behind(traced):
            now = None if origin.kind in FIRM else self._now_of(origin, None)
            if now is None or now.grid is None or now.is_same:
                continue
            old = origin.grid.cell_of(numeral)
            if old and (new := self._relocator(origin, now.grid).cell(old)):
                yield origin, old, new

    def _number(self, traced: Traced) -> Finding:
        """The number's finding. A new value is in the units in which the number is written."""
        return self._derived(traced, traced.formula) if traced.formula else self._quoted(traced)

    def _hardcoded(self, origin: Origin) -> Finding:
        """Checks whether what the model copied into a script or a query is still current."""
        figures = changed_figures(origin, self._tracer.operands, self.literal)
        labels = changed_labels(origin, self._tracer, lambda each: self._now_of(each, None))
        return worst_of([*figures, *labels])

    def _rankings(self, origin: Origin) -> Rankings | None:
        """The source's rankings then and now. None unless it returns something else today."""
        now = self._now_of(origin, None) if origin.done and not origin.calculated else None
        if now is None or now.grid is None or now.is_same:
            return None
        return Rankings(self._relocator(origin, now.grid))

    def _grid_today(self, origin: Origin) -> Grid | None:
        """Today's grid. A search or a page may be unchanged while the rest of its file is not."""
        if not (origin.kind == "file" and origin.evidence.is_partial):
            rankings = self.rankings(origin)
            return rankings.relocator.now if rankings else None
        grid = self._now_of(origin, None).grid
        return grid if grid and len(grid.lines) <= _MOST_LINES else None

    def _quoted(self, traced: Traced) -> Finding:
        matches = [traced.match, *traced.twins] if traced.match else []
        findings = [self._match(each, traced.claim.sentence.terms) for each in matches]
        finding = common_finding(findings)
        changed = [(m, r) for m, r in zip(matches, findings, strict=True) if r.value is not None]
        if finding.is_lost and len(changed) == 1:
            match, new = changed[0]
            is_named = all(names_row(traced.claim, match, e) for e in matches if e is not match)
            if is_named and not new.problem:
                return replace(finding, one_value=new.value)
        return finding

    def _match(self, match: Match, said: Terms = frozenset()) -> Finding:
        origin = match.origin
        if origin.kind == "goal":
            return SAME
        if origin.calculated:
            finding = self.calculation(origin)[1]
        else:
            finding = worst_of([self._cell(origin, match.numeral, said), self.hardcoded(origin)])
        if finding.value is None:
            return finding
        if match.factor is None:
            return lost(finding.cause, "its source has changed, and gives it in another form")
        return replace(finding, value=EXACT.multiply(finding.value, match.factor))

    def _cell(self, origin: Origin, numeral: Numeral, said: Terms) -> Finding:
        now = self._now_of(origin, origin.grid.place_at(numeral.start)[0])
        if now.is_same or not now.is_checked:
            return SAME if now.is_same else unchecked(now.cause)
        if now.grid is None:
            return lost(now.cause, now.cause)
        finding = compare_cell(numeral, self._relocator(origin, now.grid), now.cause)
        cell = origin.grid.cell_of(numeral) if finding.is_lost and origin.kind == "file" else None
        if cell is None:
            return finding
        if not (cell.row.is_table or cell.heading):
            versions = self._sentences(origin.grid), self._sentences(now.grid)
            return by_sentence(numeral, *versions, said, now.cause) or finding
        rankings = None if origin.evidence.is_partial else self.rankings(origin)
        if rankings and (row := rankings.relabelled(cell.row, said)):
            where = now.grid.locator(origin.detail, now.grid.starts[row.line])
            return doubted(now.cause, f"its row may be {', '.join(row.name)} at {where} by now")
        return finding

    def literal(self, source: Origin, literal: Quantity) -> list[Finding]:
        """A finding for each place where the source had this operand."""
        numerals = places_of(literal, source)
        return [self._match(Match(source, each, literal, literal)) for each in numerals]

    def _derived(self, traced: Traced, formula: Formula) -> Finding:
        findings = [self.number(each) for each in formula.operands]
        if len(findings) > 1 and " + " in formula.template:
            leaves = (leaf.match for each in formula.operands for leaf in each.leaves)
            findings += self._new_rows(match.origin for match in leaves if match)
        worst = replace(worst_of(findings), one_value=None)
        if worst.is_lost or all(each.value is None for each in findings):
            return worst
        pairs = zip(formula.operands, findings, strict=False)
        value = formula.result(
            [exact_value(old) if new.value is None else new.value for old, new in pairs]
        )
        if value is None:
            return lost(worst.cause, f"{formula} now divides by zero")
        return replace(worst, value=value * _sign(traced, formula))

    def _new_rows(self, origins: Iterable[Origin]) -> list[Finding]:
        """A problem for each source with new rows, since a sum may have been meant to cover all."""
        found = []
        for origin in dict.fromkeys(origins):
            if (rankings := self.rankings(origin)) and (added := rankings.relocator.added):
                problem = f"it leaves out what is new: {listed(added)}"
                found.append(Finding(None, self._now_of(origin, None).cause, problem))
        return found


def exact_value(traced: Traced) -> Decimal:
    """A number's value before it was rounded, in the units in which it is written."""
    if formula := traced.formula:
        result = formula.result([exact_value(each) for each in formula.operands])
        if result is not None:
            return result.copy_sign(traced.value)
    return traced.value


def places_of(literal: Quantity, source: Origin) -> list[Numeral]:
    """Where the source has exactly this value, or failing that a value that rounds to it."""
    found = {each.start: each for each in islice(source.find(literal), MOST_MATCHES)}
    exact = [each for each in found.values() if abs(each.value) == literal.numeral.value]
    return sorted(exact or found.values(), key=lambda each: each.start)


def places_behind(traced: Traced) -> Iterator[tuple[Claim, Origin, Numeral]]:
    """The source location of each quoted number behind this one, and of their operands."""
    for leaf in traced.leaves:
        assert leaf.match
        yield leaf.claim, leaf.match.origin, leaf.match.numeral
        for source, literal in leaf.basis.operands:
            yield from ((leaf.claim, source, each) for each in places_of(literal, source))


def _sign(traced: Traced, formula: Formula) -> int:
    """-1 where the words carry the formula's sign, as in `down 5%`."""
    result = formula.result([each.value for each in formula.operands])
    return -1 if result and result * traced.value < 0 else 1
