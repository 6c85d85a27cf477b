"""Finding the places in a run's sources that match a quantity."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice
from math import inf

from msgspec.structs import replace

from tallystick.receipts.extract.json_fields import Field, is_json
from tallystick.receipts.extract.numbers.numerals import EXACT, Numeral
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.numbers.value_ranges import scales_spoken_of
from tallystick.receipts.match.conversions import conversions
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.operand_sources import FIRM, OperandSources
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.origin_index import OriginIndex

_PREFERENCE = ("calculation", "query", "script", "tool", "file", "web")
_MANY_CANDIDATES = 20
MOST_MATCHES = 30
CHANCE = 0.05
"""A match is weak if an invented figure would match more often than this."""


@dataclass(frozen=True, eq=False)
class Match:
    """A source's `numeral` that fits `form`, which is the quantity, perhaps in other units.

    `searched` is the total length of the sources of this kind that were searched to find it.
    """

    origin: Origin
    numeral: Numeral
    quantity: Quantity
    form: Quantity
    searched: int = 0

    @cached_property
    def cell(self) -> Cell | None:
        return None if self.origin.calculated else self.origin.grid.cell_of(self.numeral)

    @property
    def written(self) -> str:
        """The number as its source has it."""
        return self.origin.index.text[self.numeral.start : self.numeral.end]

    def following(self, most_chars: int) -> str:
        """The source's text just after the number."""
        return self.origin.index.text[self.numeral.end : self.numeral.end + most_chars]

    @property
    def json_key(self) -> str:
        """The number's key, or empty unless it is a JSON field."""
        return self.field.key if self.field else ""

    @cached_property
    def field(self) -> Field | None:
        is_field = is_json(self.origin.index.text)
        return self.origin.grid.field_at(self.numeral.start) if is_field else None

    @cached_property
    def factor(self) -> Decimal | None:
        """What turns the source's value into the quantity's, such as 100 for a percentage."""
        mine, theirs = self.quantity.numeral, self.numeral
        if not (mine.value and theirs.value):
            return Decimal(1) if mine.percent == theirs.percent else None
        high, converted = self.quantity.spans[0].high, self.form.spans[0].high
        units = abs(high / converted) if high and converted else Decimal(1)
        # Times 3, so that 0.98 and 1.02 both count as the power 0.
        power = (abs(mine.value / theirs.value) / units * 3).adjusted()
        factor = units.scaleb(power).copy_sign(mine.value * theirs.value)
        fits = any(EXACT.multiply(theirs.value, factor) in span for span in self.quantity.spans)
        return factor if fits else None

    @property
    def could_be_chance(self) -> bool:
        """Whether the sources are so dense here that an invented figure would often match too."""
        quantity, index = self.quantity, self.origin.index
        size = abs(float(quantity.numeral.value)) or 1.0
        share = (float(quantity.spans[0].high) - float(quantity.spans[0].low)) / (1.5 * size)
        if self.origin.kind in FIRM or not self.searched * share > CHANCE:
            return False
        # The source that matched is a sample of the others, which are too many to count.
        times = self.searched / len(index.text)
        sizes = (size, size / 100) if quantity.numeral.percent else (size,)
        others = times * sum(index.count(each / 2, each * 2) for each in sizes) - 1
        if self.numeral.percent:
            others = min(others, times * index.percent_signs - 1)
        return times * index.count(0, inf) >= _MANY_CANDIDATES and others * share > CHANCE


class Search:
    def __init__(
        self, said: Sequence[Origin], index: OriginIndex, operands: OperandSources
    ) -> None:
        self._said = said
        self._operands = operands
        self.scales = {
            scale for each in said[:3] for scale in scales_spoken_of(each.index.text[:2000])
        }
        self._preferred = sorted(index.origins, key=_preference)
        self._rank = {origin: at for at, origin in enumerate(self._preferred)}
        self._index = index
        self._searched = dict(_lengths_so_far(self._preferred))
        self._not_calculated = [each for each in self._preferred if each.calculated is None]
        self._scaled_files = [e for e in index.origins if e.kind == "file" and e.grid.scales]

    def as_written(self, quantity: Quantity) -> Iterator[Match]:
        """Direct matches. The user's figure comes first if repeated, and last if rounded."""
        found = (
            Match(o, each, quantity, quantity) for o in self._said for each in o.find(quantity)
        )
        said = list(islice(found, MOST_MATCHES))
        yield from (each for each in said if each.numeral.value == quantity.numeral.value)
        yield from self._in_results(quantity, quantity)
        yield from said

    def restated(self, quantity: Quantity) -> Iterator[Match]:
        """Matches in words, at another scale, or in other units."""
        for origin in self._preferred if quantity.is_in_fraction else self._not_calculated:
            for numeral in origin.find_restated(quantity):
                if not self._operands.launders(origin, quantity):
                    yield Match(origin, numeral, quantity, quantity, len(origin.index.text))
        yield from self._at_a_scale(quantity, quantity)
        for conversion in conversions(quantity):
            form = conversion.quantity
            for origin in (*self._said, *self._candidates(form)):
                text = origin.index.text
                for numeral in origin.find(form) if conversion.may_be_in(origin.index) else ():
                    match = Match(origin, numeral, quantity, form, len(text))
                    agrees = conversion.agrees(numeral, text, match.cell.key if match.cell else "")
                    if agrees and not self._operands.launders(origin, form):
                        yield match

    def negated(self, quantity: Quantity) -> Iterator[Match]:
        """Matches where the quantity is unsigned but the source has it with a minus sign."""
        if all(span.low > 0 for span in quantity.spans):
            spans = tuple(span.times(-1) for span in quantity.spans)
            yield from self._in_results(quantity, replace(quantity, spans=spans))
            yield from self._at_a_scale(quantity, replace(quantity, spans=spans))

    def _at_a_scale(self, quantity: Quantity, form: Quantity) -> Iterator[Match]:
        """Matches at a scale. Money worked out from a file in thousands is in thousands too."""
        scaled_files = self._scaled_files if quantity.currencies else []
        for origin in self._not_calculated:
            read = (each for each in scaled_files if origin.opens(each.detail))
            scales = self.scales.union(*(each.grid.scales for each in read))
            for numeral in origin.find_scaled(form, scales):
                yield Match(origin, numeral, quantity, form, len(origin.index.text))

    def _candidates(self, form: Quantity) -> list[Origin]:
        return sorted(self._index.candidates(form), key=self._rank.__getitem__)

    def _in_results(self, quantity: Quantity, form: Quantity) -> Iterator[Match]:
        for origin in self._candidates(form):
            starts = set()
            for numeral in origin.find(form):
                if numeral.start not in starts and not self._operands.launders(origin, form):
                    starts.add(numeral.start)
                    yield Match(origin, numeral, quantity, form, self._searched[origin])


def _preference(origin: Origin) -> tuple[int, int]:
    """A sort key: by kind, then latest first. A table's description ranks as a file, since it has
    figures but no rows.
    """
    rank = _PREFERENCE.index("file" if origin.is_description else origin.kind)
    return rank, -origin.position


def _lengths_so_far(origins: Sequence[Origin]) -> Iterator[tuple[Origin, int]]:
    """Each source, with the cumulative length of the sources of its kind."""
    lengths = Counter[str]()
    for origin in origins:
        lengths[origin.kind] += len(origin.index.text)
        yield origin, lengths[origin.kind]
