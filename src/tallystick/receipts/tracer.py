"""Following each quantity of a run to its source, and checking that the two agree."""

from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tallystick.core.messages import Reply
from tallystick.core.numbers import Number, Source
from tallystick.core.state import RunState
from tallystick.receipts.check import whole_text
from tallystick.receipts.check.agreeing_matches import AgreeingMatches
from tallystick.receipts.check.arithmetic.equations import wrong_equations
from tallystick.receipts.check.currencies import Currencies
from tallystick.receipts.check.doubts import Doubts
from tallystick.receipts.check.exemptions.identifiers import Identifiers, item_numbers
from tallystick.receipts.check.exemptions.settings_files import data_among
from tallystick.receipts.check.exemptions.shown_counts import ShownCounts
from tallystick.receipts.check.exemptions.stated_inputs import StatedInputs
from tallystick.receipts.check.passing_tests import PassingTests
from tallystick.receipts.check.placement.labels import names_row
from tallystick.receipts.check.placement.misquotes import Misquotes
from tallystick.receipts.check.placement.mistyped import Mistyped
from tallystick.receipts.check.row_trends import RowTrends
from tallystick.receipts.check.typed_into_files import typed_into_files
from tallystick.receipts.check.units import Units
from tallystick.receipts.extract.claims import Claim, claims_in
from tallystick.receipts.extract.code.authored import as_table, authored_texts, settings_or_data
from tallystick.receipts.extract.numbers.numerals import LENIENT, Numeral
from tallystick.receipts.extract.numbers.quantities import quantities
from tallystick.receipts.extract.numbers.value_ranges import scales_declared
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match.call_origins import call_origins, said_origins
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.legacy_evidence import with_evidence
from tallystick.receipts.match.operand_sources import OperandSources
from tallystick.receipts.match.origin_index import OriginIndex
from tallystick.receipts.match.search import Match, Search
from tallystick.receipts.match.traced import Traced

if TYPE_CHECKING:
    from tallystick.receipts.match.derived.passes import Passes

_EXCERPT = 60
_EARLIER_TURNS = 40
_NEAR_CLAIMS = 20


class Tracer:
    """With `is_thorough`, it finds every place that a sentence may mean, as verifying requires."""

    def __init__(self, state: RunState, *, is_thorough: bool = False) -> None:
        self._state = state
        self.goal = state.started.goal
        self._asked_about = terms(self.goal) - FILLER_WORDS
        self.calls = with_evidence(state.earlier + state.calls)
        schema = state.options.output_schema
        said = said_origins([*_fixed_by(schema), state.started.instructions, *state.said])
        self._said = said
        self.origins = call_origins(self.calls)
        index = OriginIndex(self.origins)
        self.operands = OperandSources(said, index)
        self._search = Search(said, index, self.operands)
        self._stated_inputs = StatedInputs(self.origins, self.calls)
        self._counts = ShownCounts(state.started.goal, self.calls)
        self._tests = PassingTests(self.calls)
        self._identifiers = Identifiers(said, self.origins, self.calls)
        sources = [*said, *self.origins]
        self._currencies = Currencies(sources)
        self._agreeing_matches = AgreeingMatches(
            self._search, Units(sources), self._currencies, is_thorough=is_thorough
        )
        self._doubts = Doubts(state.started.goal, self.origins, self.operands, self.calls)
        self._trends = RowTrends(self.origins)
        self._mistyped = Mistyped(sources)
        self._earlier: list[Traced] | None = None

    def trace(self, answer: str) -> list[Traced]:
        has_schema = self._state.options.output_schema is not None
        traced = self.trace_text("answer", answer, is_json=has_schema)
        first = len(self._state.earlier)
        reports = [
            number
            for path, new, old in authored_texts(self.calls[first:])
            for number in self.trace_text(path, new, replaced=old)
        ]
        for path, text in settings_or_data(self.calls[first:]):
            reports += data_among(self.trace_text(path, text))
        if any(each.formula for each in reports) and not all(e.number.source for e in traced):
            # The answer may quote a total whose terms appear only in a report.
            self._earlier = self.earlier_numbers() + [e for e in reports if e.number.source]
            traced = self.trace_text("answer", answer, is_json=has_schema)
        traced += reports
        own = [origin for origin in self.origins if origin.position >= first]
        return traced + list(typed_into_files(own, self.operands, self._search.scales))

    def trace_text(
        self, where: str, text: str, *, replaced: str = "", is_json: bool = False
    ) -> list[Traced]:
        numbers = self.numbers_in(where, text, replaced=replaced, is_json=is_json)
        return [each for each in numbers if not each.is_excused]

    def numbers_in(
        self, where: str, text: str, *, replaced: str = "", is_json: bool = False
    ) -> list[Traced]:
        """All the text's numbers, even exempt ones, except those already in `replaced`."""
        is_json = is_json or text.lstrip("[ \n").startswith("{")
        text = as_table(where, text)
        self._search.scales |= scales_declared(text)
        kept = {each.text for each in quantities(as_table(where, replaced))} if replaced else ()
        with localcontext(LENIENT):
            found = [each for each in quantities(text, is_json=is_json) if each.text not in kept]
            claims = claims_in(text, found)
            numbers = [self._trace_one(where, claims, at) for at in range(len(claims))]
            numbering = item_numbers(claims)
            for each in numbers:
                each.is_excused = each.claim in numbering or self._is_no_finding(each, text)
            if any(each.lacks_a_source for each in numbers):
                self.passes.derive(text, numbers, self.earlier_numbers())
            # Equations and test counts are checked even for numbers that need no source.
            faults = [each for each in wrong_equations(text, numbers) if not each[0].is_excused]
            for each, reason in self._tests.too_many(numbers):
                each.is_excused = False
                faults.append((each, reason))
            findings = [each for each in numbers if not each.is_excused]
            _settle_assumptions(findings)
            for each, reason in (
                *whole_text.contradictions(text, findings, self._currencies),
                *faults,
            ):
                _contradict(each, reason)
            for each, reason in list(self._trends.contradictions(findings)):
                _contradict(each, reason)
            misquotes = Misquotes([*self._said, *self.origins], findings)
            for each, reason in list(misquotes.contradictions()):
                _contradict(each, reason)
            for each, reason in list(self._mistyped.contradictions(findings, self.earlier_numbers)):
                _contradict(each, reason)
            for each, reason in list(whole_text.doubts(findings)):
                each.number = replace(each.number, warnings=(*each.number.warnings, reason))
        return numbers

    def _is_no_finding(self, traced: Traced, text: str) -> bool:
        quantity, match = traced.quantity, traced.match
        if quantity.may_be_year and self._identifiers.is_year(
            quantity, match.origin if match else None
        ):
            return True
        if quantity.may_be_id and match and match.origin.kind != "calculation":
            return True
        if self._identifiers.is_a_rows_bucket(quantity):
            return True
        is_doubted = match is None or traced.number.weak or traced.number.warnings
        if not (is_doubted or traced.number.assumptions):
            return False
        is_a_name = (
            self._identifiers.is_bucket(quantity)
            if match
            else self._identifiers.excuses(quantity, text)
        )
        if is_a_name or self._stated_inputs.excuses(quantity):
            return True
        if match is None and self._tests.excuses(quantity):
            return True
        return (match is None or traced.number.weak) and self._counts.excuses(quantity, text)

    def _trace_one(self, where: str, claims: Sequence[Claim], at: int) -> Traced:
        claim = claims[at]
        numeral = claim.quantity.numeral
        start, end = (numeral.start, numeral.end) if where == "answer" else (None, None)
        untraced = Number(claim.quantity.text, where, "untraced", None, start, end)
        sound, faults = self._agreeing_matches.of(claims, at)
        if not sound:
            return Traced(replace(untraced, warnings=tuple(faults[:1])), claim)
        # A maximum in a table's description may also be in a result, which names its row.
        results = [each for each in sound if each[0] and not each[1].origin.is_description]
        sound = [each for each in sound if not each[1].origin.is_description] if results else sound
        best = max(score for score, _ in sound)
        equals = [each for score, each in sound if score == best]
        match = min((e for e in equals if e.origin is equals[0].origin), key=self._is_unasked_for)
        twins = [each for each in equals if each is not match]
        traced = self._traced(untraced, claim, match)
        warnings = (*traced.number.warnings, *self._doubts.of(claim, match, claims))
        traced.number = replace(
            traced.number, weak=best < 2 and match.could_be_chance, warnings=warnings
        )
        if _is_said_once(claims, at):
            # In `North and South both total 450`, the other row is named further off.
            twins += [
                each for score, each in sound if score < best and names_row(claim, each, match)
            ]
        traced.twins = [each for each in twins if each.numeral.value == match.numeral.value]
        return traced

    def _is_unasked_for(self, match: Match) -> bool:
        """A sentence that names no row most likely means a row that the request names."""
        return not (match.cell and match.cell.row.terms & self._asked_about)

    def _traced(self, untraced: Number, claim: Claim, match: Match) -> Traced:
        basis = self.operands.of(match.origin)
        inherited = (w for each, _ in basis.operands for w in (*each.warnings, each.warning) if w)
        number = replace(
            untraced,
            status="traced",
            source=self.source_of(match),
            assumptions=basis.assumptions,
            warnings=tuple(dict.fromkeys([*match.origin.warnings, *basis.warnings, *inherited])),
        )
        return Traced(number, claim, match, basis)

    def _operand(self, claim: Claim, match: Match) -> Traced:
        return self._traced(Number(claim.quantity.text, "", "untraced", None), claim, match)

    @cached_property
    def passes(self) -> "Passes":
        """The search for formulas. Loaded lazily, since most answers only quote their numbers."""
        from tallystick.receipts.match.derived.passes import Passes
        from tallystick.receipts.match.derived.source_cells import SourceCells

        sources = self._said[0], self.origins, self.operands
        return Passes(SourceCells(*sources, self._search.scales, self._operand))

    def earlier_numbers(self) -> list[Traced]:
        """The traced numbers of earlier answers. A follow-up may repeat or extend their sums."""
        if self._earlier is None:
            self._earlier = []
            turns = self._state.transcript
            last = max(
                (at for at, turn in enumerate(turns) if getattr(turn, "goal", "")), default=0
            )
            for turn in turns[:last][-_EARLIER_TURNS:]:
                if isinstance(turn, Reply) and not turn.calls:
                    found = self.trace_text("answer", turn.text)
                    self._earlier += [each for each in found if each.number.source]
        return self._earlier

    def source_of(self, match: Match) -> Source:
        origin = match.origin
        step = origin.position - len(self._state.earlier)
        return Source(
            origin.kind,
            step if step >= 0 else None,
            origin.detail,
            _excerpt(origin.index, match.numeral),
            origin.locator(match.numeral.start),
        )


def _is_said_once(claims: Sequence[Claim], at: int) -> bool:
    own, near = claims[at], claims[max(0, at - _NEAR_CLAIMS) : at + _NEAR_CLAIMS]
    alike = (e for e in near if e.sentence is own.sentence and e.quantity.text == own.quantity.text)
    return len(list(alike)) == 1


def _settle_assumptions(numbers: Sequence[Traced]) -> None:
    """An operand is no assumption if the answer shows how it follows from traced figures."""
    derived = {each.value for each in numbers if each.formula and not each.number.assumptions}
    for each in numbers if derived else ():
        left = tuple(text for text in each.number.assumptions if not _is_among(text, derived))
        each.number = replace(each.number, assumptions=left)


def _is_among(text: str, values: set[Decimal]) -> bool:
    return len(text) > 2 and Decimal(text) in values


def _contradict(traced: Traced, reason: str) -> None:
    warnings = (reason, *traced.number.warnings)
    traced.match = traced.formula = None
    traced.number = replace(
        traced.number, status="untraced", source=None, weak=False, assumptions=(), warnings=warnings
    )


def _fixed_by(schema: object) -> Iterator[str]:
    """The values that the user's schema offers the model to choose from."""
    if isinstance(schema, dict):
        yield from (str(schema[key]) for key in ("enum", "const", "default") if key in schema)
        schema = list(schema.values())
    if isinstance(schema, list):
        for each in schema:
            yield from _fixed_by(each)


def _excerpt(index: Index, match: Numeral) -> str:
    start, end = index.line_at(match.start, _EXCERPT)
    cut_before, cut_after = (
        index.text[start - 1 : start].strip("\n"),
        index.text[end : end + 1].strip("\n"),
    )
    return "…" * bool(cut_before) + index.text[start:end].strip() + "…" * bool(cut_after)
