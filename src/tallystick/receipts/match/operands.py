"""What a calculation rests on: the sources of its operands, and those that have none."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from tallystick.receipts.extract.numerals import Numeral
from tallystick.receipts.extract.quantities import Quantity, operand
from tallystick.receipts.match.origins import Origin

FIRM = ("goal", "calculation")
"""The kinds of source that hold too few numbers to match by chance."""

_MOST_PASTED = 12
_SHORT_RESULT_CHARS = 200
_ROUNDING_PLACES = re.compile(r"round\s*\(.*,\s*-?([0-9]{1,2})\s*\)", re.IGNORECASE)
_FAINT = re.compile(r"[0-9]{1,2}|100")
"""A whole operand this short is in most tables by chance, so it doesn't tie a sum to one."""

Support = tuple[Origin, Quantity]
"""A quantity, and where it was found."""


class Basis(Struct, frozen=True):
    """It reaches back through any calculations before this one."""

    assumptions: tuple[str, ...] = ()
    operands: tuple[Support, ...] = ()


class Operands:
    """Each is worked out when it is first asked for. `origins` are oldest first."""

    def __init__(self, said: Sequence[Origin], origins: Sequence[Origin]) -> None:
        self._said = said
        self._origins = origins
        self._known: dict[Origin, Basis] = {}

    def of(self, origin: Origin) -> Basis:
        if origin.kind == "script" and origin not in self._known:
            self._known[origin] = self._pasted_into(origin)
        # A stack, since a chain of calculations may be longer than Python's recursion allows.
        pending = [origin]
        while pending:
            if not self._is_pending(pending[-1]):
                pending.pop()
                continue
            sources = self._sources(pending[-1])
            if needed := [source for _, source in sources if source and self._is_pending(source)]:
                pending += needed
            else:
                self._known[pending.pop()] = self._combine(sources)
        return self._known.get(origin, Basis())

    def launders(self, origin: Origin, quantity: Quantity) -> bool:
        """Whether a calculation just hands back one of its operands, as `round(4217.3)` does."""
        if origin.calculated is None:
            return False
        literals = origin.calculated.operands
        doubtful = literals if len(literals) == 1 else self.of(origin).assumptions
        mirrors = (Numeral(0, 0, operand(each).numeral.value, bracketed=True) for each in doubtful)
        return any(map(quantity.fits, mirrors))

    def _pasted_into(self, script: Origin) -> Basis:
        """A script rests on a file that it never opens if the model copied the data into it."""
        literals = [operand(text) for text in islice(dict.fromkeys(script.pasted()), _MOST_PASTED)]
        supports: list[Support] = []
        for origin in self._origins[: self._origins.index(script)]:
            if origin.kind == "file":
                found = [(origin, literal) for literal in literals if any(origin.find(literal))]
                supports += found * (len(found) >= max(2, len(literals) / 2))
        return Basis(operands=tuple(supports))

    def _is_pending(self, origin: Origin) -> bool:
        return bool(origin.operands) and origin not in self._known

    def _sources(self, calculation: Origin) -> list[tuple[Quantity, Origin | None]]:
        literals = list(calculation.operands)
        for places in _ROUNDING_PLACES.findall(
            calculation.detail if calculation.calculated else ""
        ):
            if places in literals:
                literals.remove(places)
        earlier = [*self._said, *reversed(self._origins[: self._origins.index(calculation)])]
        distinct = (operand(text) for text in dict.fromkeys(literals) if text not in ("0", "1"))
        return [(literal, self._source_of(literal, earlier)) for literal in distinct]

    def _source_of(self, literal: Quantity, earlier: list[Origin]) -> Origin | None:
        """A calculation that is still pending may yet turn out to launder it."""
        for origin in earlier:
            if any(origin.find(literal)) and (
                self._is_pending(origin) or not self.launders(origin, literal)
            ):
                return origin
        return None

    def _combine(self, sources: list[tuple[Quantity, Origin | None]]) -> Basis:
        assumptions: list[str] = []
        firm: list[Support] = []
        faint: list[Support] = []
        for literal, origin in sources:
            if origin is None:
                assumptions += [literal.text] * (literal.text != "100")
                continue
            inherited = self.of(origin)
            assumptions += inherited.assumptions
            is_faint = _FAINT.fullmatch(literal.text) and not _is_short(origin)
            (faint if is_faint else firm).extend(((origin, literal), *inherited.operands))
        # Several small operands from one table are no accident.
        times = Counter(origin for origin, _ in faint)
        alone = all(origin.kind == "goal" for origin, _ in firm)
        firm += [each for each in faint if alone or times[each[0]] > 1]
        distinct = {(origin, literal.text): (origin, literal) for origin, literal in firm}
        return Basis(tuple(dict.fromkeys(assumptions)), tuple(distinct.values()))


def _is_short(origin: Origin) -> bool:
    is_brief_result = origin.kind == "query" and len(origin.index.text) <= _SHORT_RESULT_CHARS
    return origin.kind in FIRM or is_brief_result
