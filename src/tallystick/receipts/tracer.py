"""Following each quantity of a run back to a source that the model didn't write itself."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from tallystick.core.numbers import Number, Source
from tallystick.core.state import RunState
from tallystick.receipts.counts import Counts
from tallystick.receipts.index import Index
from tallystick.receipts.numerals import Numeral
from tallystick.receipts.origins import Origin, call_origins, said_origins
from tallystick.receipts.quantities import Quantity, operand, quantities
from tallystick.receipts.written import Written, is_prose

_PREFERENCE = ("calculation", "script", "tool", "file", "web")
_NEUTRAL = ("0", "1", "100")
_ROUNDING_PLACES = re.compile(r"round\s*\(.*,\s*-?([0-9]{1,2})\s*\)", re.IGNORECASE)
_MANY_CANDIDATES = 20
_CHANCE = 0.05
_EXCERPT = 60
_FIRM = ("goal", "calculation")
_FAINT = re.compile(r"[0-9]{1,2}|100")
"""A whole operand this short is in most tables by chance, so it doesn't tie a sum to one."""


Support = tuple[Origin, Quantity]
"""A quantity, and where it was found."""


@dataclass(frozen=True, slots=True)
class Basis:
    """What a calculation rests on, through any calculations before it."""

    assumptions: tuple[str, ...] = ()
    operands: tuple[Support, ...] = ()


@dataclass(frozen=True, slots=True)
class Traced:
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
        self._calls = state.earlier + state.calls
        self._said = said_origins([state.started.instructions, *state.said])
        self.origins = call_origins(self._calls)
        self._preferred = sorted(
            self.origins, key=lambda origin: (_PREFERENCE.index(origin.kind), -origin.position)
        )
        self._bases: dict[Origin, Basis] = {}
        self._searched: list[Origin] = []
        has_figures = any(character.isdigit() for character in state.started.goal)
        self._counts = Counts(self._calls, has_figures=has_figures)

    def trace(self, answer: str) -> list[Traced]:
        is_json = self._state.options.output_schema is not None or answer.startswith('{"')
        traced = list(self._trace_text("answer", answer, is_json=is_json))
        for path, pieces in Written(self._state.calls).pieces.items():
            if is_prose(path):
                for new, old in pieces:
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
            if not (doubted and self._counts.excuses(quantity, text)):
                yield traced

    def _takes_for_year(self, traced: Traced) -> bool:
        """Unless it was worked out, or is nowhere in what the run saw, dates and names included."""
        if traced.origin:
            return traced.origin.kind not in ("calculation", "script")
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
        weak = origin.kind not in _FIRM and self._could_be_chance(quantity)
        step = origin.position - len(self._state.earlier)
        excerpt = _excerpt(origin.index, match)
        source = Source(origin.kind, step if step >= 0 else None, origin.detail, excerpt)
        basis = self._basis(origin)
        warnings = tuple(dict.fromkeys(each.warning for each, _ in basis.operands if each.warning))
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
                if not self._launders(origin, quantity):
                    yield origin, match
        yield from said

    def _launders(self, origin: Origin, quantity: Quantity) -> bool:
        """Whether a calculation just hands back one of its operands, as `round(4217.3)` does."""
        if origin.calculated is None:
            return False
        literals = origin.calculated.operands
        doubtful = literals if len(literals) == 1 else self._basis(origin).assumptions
        for literal in map(operand, doubtful):
            mirror = Numeral(0, 0, literal.numeral.value, bracketed=True)
            if quantity.fits(mirror):
                return True
        return False

    def _basis(self, origin: Origin) -> Basis:
        if origin.calculated and origin not in self._bases:
            # In order, so that a long chain of calculations needs no deep recursion.
            for each in self.origins[: self.origins.index(origin) + 1]:
                if each.calculated and each not in self._bases:
                    self._bases[each] = self._find_basis(each, each.calculated.operands)
        return self._bases.get(origin, Basis())

    def _find_basis(self, calculation: Origin, operands: tuple[str, ...]) -> Basis:
        earlier = self.origins[: self.origins.index(calculation)]
        literals = list(operands)
        for places in _ROUNDING_PLACES.findall(calculation.detail):
            if places in literals:
                literals.remove(places)
        assumptions: list[str] = []
        firm: list[Support] = []
        faint: list[Support] = []
        for literal in map(operand, dict.fromkeys(literals)):
            origin = self._source_of(literal, earlier)
            if origin is None:
                assumptions += [literal.text] * (literal.text not in _NEUTRAL)
                continue
            inherited = self._bases.get(origin, Basis())
            assumptions += inherited.assumptions
            is_faint = _FAINT.fullmatch(literal.text) and origin.kind not in _FIRM
            (faint if is_faint else firm).extend(((origin, literal), *inherited.operands))
        # Several small operands from one table are no accident.
        times = Counter(origin for origin, _ in faint)
        alone = all(origin.kind == "goal" for origin, _ in firm)
        firm += [each for each in faint if alone or times[each[0]] > 1]
        distinct = {(origin, literal.text): (origin, literal) for origin, literal in firm}
        return Basis(tuple(dict.fromkeys(assumptions)), tuple(distinct.values()))

    def _source_of(self, literal: Quantity, earlier: list[Origin]) -> Origin | None:
        for origin in (*self._said, *reversed(earlier)):
            if any(origin.find(literal)) and not self._launders(origin, literal):
                return origin
        return None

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


def _excerpt(index: Index, match: Numeral) -> str:
    start, end = index.line_at(match.start, _EXCERPT)
    cut_before, cut_after = (
        index.text[start - 1 : start].strip("\n"),
        index.text[end : end + 1].strip("\n"),
    )
    return "…" * bool(cut_before) + index.text[start:end].strip() + "…" * bool(cut_after)
