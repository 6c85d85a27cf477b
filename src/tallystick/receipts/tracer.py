"""Following each quantity of a run back to a source that the model didn't write itself."""

from collections.abc import Iterator
from math import inf

from msgspec import Struct

from tallystick.core.numbers import Number, Source
from tallystick.core.state import RunState
from tallystick.receipts.check.constants import Constants
from tallystick.receipts.check.shown_counts import ShownCounts
from tallystick.receipts.extract.authored import claims
from tallystick.receipts.extract.numerals import Numeral
from tallystick.receipts.extract.quantities import Quantity, quantities
from tallystick.receipts.match.conversions import conversions
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.operands import FIRM, Basis, Operands, Support
from tallystick.receipts.match.origins import Origin, call_origins, said_origins
from tallystick.receipts.match.places import locator
from tallystick.receipts.match.upgrade import with_evidence

_PREFERENCE = ("calculation", "query", "script", "tool", "file", "web")
_MANY_CANDIDATES = 20
_CHANCE = 0.05
_EXCERPT = 60


class Traced(Struct, frozen=True):
    """A number with all that is needed to look it up again."""

    number: Number
    quantity: Quantity
    origin: Origin | None = None
    basis: Basis = Basis()

    @property
    def supports(self) -> tuple[Support, ...]:
        return ((self.origin, self.quantity), *self.basis.operands) if self.origin else ()


class Tracer:
    def __init__(self, state: RunState) -> None:
        self._state = state
        self._calls = with_evidence(state.earlier + state.calls)
        schema = state.options.output_schema
        self._said = said_origins([*_fixed_by(schema), state.started.instructions, *state.said])
        self.origins = call_origins(self._calls)
        self._preferred = sorted(
            self.origins, key=lambda origin: (_PREFERENCE.index(origin.kind), -origin.position)
        )
        self._operands = Operands(self._said, self.origins)
        self._searched: list[Origin] = []
        self._constants = Constants(self._calls)
        self._counts = ShownCounts(state.started.goal, self._calls)

    def trace(self, answer: str) -> list[Traced]:
        is_json = self._state.options.output_schema is not None or answer.lstrip("[ \n").startswith(
            "{"
        )
        traced = list(self._trace_text("answer", answer, is_json=is_json))
        for path, new, old in claims(self._calls[len(self._state.earlier) :]):
            traced += self._trace_text(path, new, replaced=old)
        return traced

    def _trace_text(
        self, where: str, text: str, *, replaced: str = "", is_json: bool = False
    ) -> Iterator[Traced]:
        kept = {each.text for each in quantities(replaced)}
        for quantity in quantities(text, is_json=is_json):
            if quantity.text in kept:
                continue
            traced = self._trace_one(where, quantity)
            if quantity.may_be_year and self._takes_for_year(traced):
                continue
            doubted = traced.origin is None or traced.number.weak
            if not (
                doubted
                and (self._constants.excuses(quantity) or self._counts.excuses(quantity, text))
            ):
                yield traced

    def _takes_for_year(self, traced: Traced) -> bool:
        """Unless it was worked out, or is nowhere in what the run saw, dates and names included."""
        if traced.origin:
            return traced.origin.kind not in ("calculation", "query", "script")
        seen = (f"{each.detail} {each.index.text}" for each in (*self._said, *self.origins))
        return not self._calls or any(traced.number.text in text for text in seen)

    def _trace_one(self, where: str, quantity: Quantity) -> Traced:
        numeral = quantity.numeral
        start, end = (numeral.start, numeral.end) if where == "answer" else (None, None)
        self._searched = []
        found = next(self._candidates(quantity), None)
        if found is None:
            return Traced(Number(quantity.text, where, "untraced", None, start, end), quantity)
        origin, match = found
        weak = origin.kind not in FIRM and self._could_be_chance(quantity)
        step = origin.position - len(self._state.earlier)
        excerpt = _excerpt(origin.index, match)
        source = Source(
            origin.kind,
            step if step >= 0 else None,
            origin.detail,
            excerpt,
            locator(origin, match.start),
        )
        basis = self._operands.of(origin)
        inherited = (w for each, _ in basis.operands for w in (*each.warnings, each.warning) if w)
        warnings = tuple(dict.fromkeys([*origin.warnings, *inherited]))
        number = Number(
            quantity.text, where, "traced", source, start, end, weak, basis.assumptions, warnings
        )
        return Traced(number, quantity, origin, basis)

    def _candidates(self, quantity: Quantity) -> Iterator[tuple[Origin, Numeral]]:
        """The user's own figure comes first when it is repeated, and last when it is rounded."""
        said = []
        for origin in self._said:
            for match in origin.find(quantity):
                if match.value == quantity.numeral.value:
                    yield origin, match
                said.append((origin, match))
        for origin in self._preferred:
            self._searched.append(origin)
            for match in origin.find(quantity):
                if not self._operands.launders(origin, quantity):
                    yield origin, match
        yield from said
        for origin in self._preferred:
            self._searched = [origin]
            for match in origin.find_restated(quantity):
                if not self._operands.launders(origin, quantity):
                    yield origin, match
        for form in conversions(quantity):
            for origin in (*self._said, *self._preferred):
                if not form.may_be_in(origin.index.text):
                    continue
                self._searched = [origin]
                for match in origin.find(form.quantity):
                    agrees = form.agrees(match, origin.index.text)
                    if agrees and not self._operands.launders(origin, form.quantity):
                        yield origin, match

    def _could_be_chance(self, quantity: Quantity) -> bool:
        """Whether the sources are so dense here that an invented figure would often match too."""
        size = abs(float(quantity.numeral.value)) or 1.0
        share = (float(quantity.spans[0].high) - float(quantity.spans[0].low)) / (1.5 * size)
        kind = self._searched[-1].kind
        searched = sum(len(each.index.text) for each in self._searched if each.kind == kind)
        if not searched * share > _CHANCE:
            return False
        # The source that matched stands for the others, which are too many to count.
        index = self._searched[-1].index
        times = searched / len(index.text)
        sizes = (size, size / 100) if quantity.numeral.percent else (size,)
        others = times * sum(index.count(each / 2, each * 2) for each in sizes) - 1
        return times * index.count(0, inf) >= _MANY_CANDIDATES and others * share > _CHANCE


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
