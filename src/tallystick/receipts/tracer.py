"""Following each quantity of a run back to a source that the model didn't write itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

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
_FAINT_DIGITS = 2
"""A whole operand this short is in most tables by chance, so it doesn't tie a sum to one."""


@dataclass(frozen=True, slots=True)
class Basis:
    """What a calculation rests on, through any calculations before it."""

    assumptions: tuple[str, ...] = ()
    origins: tuple[Origin, ...] = ()


@dataclass(frozen=True, slots=True)
class Traced:
    """A number with all that is needed to look it up again."""

    number: Number
    quantity: Quantity
    origin: Origin | None = None
    basis: Basis = Basis()


class Tracer:
    def __init__(self, state: RunState) -> None:
        self._state = state
        self._calls = state.earlier + state.calls
        self._said = said_origins(state.said)
        self._origins = call_origins(self._calls)
        self._preferred = sorted(
            self._origins, key=lambda origin: (_PREFERENCE.index(origin.kind), -origin.position)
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
            doubted = traced.origin is None or traced.number.weak
            if not (doubted and self._counts.excuses(quantity, text)):
                yield traced

    def _trace_one(self, where: str, quantity: Quantity) -> Traced:
        numeral = quantity.numeral
        start, end = (numeral.start, numeral.end) if where == "answer" else (None, None)
        self._searched = []
        found = next(self._candidates(quantity), None)
        if found is None:
            return Traced(Number(quantity.text, where, "untraced", None, start, end), quantity)
        origin, match = found
        weak = origin.kind not in ("goal", "calculation") and self._could_be_chance(quantity)
        step = origin.position - len(self._state.earlier)
        excerpt = _excerpt(origin.index, match)
        source = Source(origin.kind, step if step >= 0 else None, origin.detail, excerpt)
        basis = self._basis(origin)
        warnings = tuple(dict.fromkeys(each.warning for each in basis.origins if each.warning))
        number = Number(
            quantity.text, where, "traced", source, start, end, weak, basis.assumptions, warnings
        )
        return Traced(number, quantity, origin, basis)

    def _candidates(self, quantity: Quantity) -> Iterator[tuple[Origin, Numeral]]:
        """The user's own figure comes first when it is repeated, and last when it is rounded."""
        said = [(origin, match) for origin in self._said for match in origin.find(quantity)]
        yield from (each for each in said if each[1].value == quantity.numeral.value)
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
            for each in self._origins[: self._origins.index(origin) + 1]:
                if each.calculated and each not in self._bases:
                    self._bases[each] = self._find_basis(each, each.calculated.operands)
        return self._bases.get(origin, Basis())

    def _find_basis(self, calculation: Origin, operands: tuple[str, ...]) -> Basis:
        earlier = self._origins[: self._origins.index(calculation)]
        literals = list(operands)
        for places in _ROUNDING_PLACES.findall(calculation.detail):
            if places in literals:
                literals.remove(places)
        assumptions: list[str] = []
        origins: list[Origin] = []
        faint: list[Origin] = []
        for literal in dict.fromkeys(literals):
            origin = self._source_of(operand(literal), earlier)
            if origin is None:
                assumptions += [literal] * (literal not in _NEUTRAL)
                continue
            inherited = self._bases.get(origin, Basis())
            assumptions += inherited.assumptions
            is_faint = literal.isdigit() and (len(literal) <= _FAINT_DIGITS or literal in _NEUTRAL)
            (faint if is_faint and not origin.calculated else origins).extend(
                (origin, *inherited.origins)
            )
        # Several small operands from one table are no accident.
        origins += [origin for origin in faint if faint.count(origin) > 1 or not origins]
        return Basis(tuple(dict.fromkeys(assumptions)), tuple(dict.fromkeys(origins)))

    def _source_of(self, literal: Quantity, earlier: list[Origin]) -> Origin | None:
        for origin in (*self._said, *reversed(earlier)):
            if any(origin.find(literal)) and not self._launders(origin, literal):
                return origin
        return None

    def _could_be_chance(self, quantity: Quantity) -> bool:
        """Whether the sources are so dense here that an invented figure would often match too."""
        indexes = [origin.index for origin in self._searched]
        if sum(index.count(0, float("inf")) for index in indexes) < _MANY_CANDIDATES:
            return False
        size = abs(float(quantity.numeral.value)) or 1.0
        width = float(quantity.spans[0].high) - float(quantity.spans[0].low)
        others = sum(index.count(size / 2, size * 2) for index in indexes) - 1
        return others * width / (1.5 * size) > _CHANCE


def _excerpt(index: Index, match: Numeral) -> str:
    start, end = index.line_at(match.start)
    first, last = max(start, match.start - _EXCERPT), min(end, match.start + _EXCERPT)
    return "…" * (first > start) + index.text[first:last].strip() + "…" * (last < end)
