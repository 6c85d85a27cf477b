"""Finding the quantities that a text claims, and the values that would confirm each one."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.cell_separators import split_cells
from tallystick.receipts.extract.headings import Headings
from tallystick.receipts.extract.json_fields import key_at_end
from tallystick.receipts.extract.numbers.currencies import currency_names
from tallystick.receipts.extract.numbers.digit_search import DigitPrefix, prefixes
from tallystick.receipts.extract.numbers.measures import measure_of
from tallystick.receipts.extract.numbers.non_quantities import (
    is_label,
    is_year,
    may_be_id,
    without_markup,
)
from tallystick.receipts.extract.numbers.numerals import (
    EXACT,
    SIGNS,
    Numeral,
    Span,
    blank,
    digits_shown,
    in_ascii_digits,
    numerals,
    significant_digits,
    uses_decimal_comma,
)
from tallystick.receipts.extract.numbers.spelled import counts_in_words
from tallystick.receipts.extract.numbers.units import UNIT_WORD, UNITS, shift, unit_named
from tallystick.receipts.extract.numbers.value_ranges import (
    borrow_unit,
    hedge_of,
    is_accounting,
    lead_in,
    shown,
    spans_of,
)

_CONTEXT = 60
_SENTENCE = 200
_SLACK = 1e-12
"""Floats only choose where to look, so a range is widened past their rounding."""

_JSON_MARKUP = lazy_pattern(r'\\(?:u....|.)|^```.*|"[0-9]++"(?=\s*:)', re.MULTILINE)
_FRACTION = lazy_pattern(r" ?([¼½¾⅛⅜⅝⅞])| ([1-7])/([248])(?![0-9/]|[.,][0-9])")
_MULTIPLE = lazy_pattern(r"\** ?(?:times (?:as|the|that|more|\w+er)\b|x\b|×|-?fold)")
_NEXT_WORD = lazy_pattern(r"\A\.*[^\S\n]*(?:[A-Z]\w+ (?=dollar))?(\S+)")
_MARK_BEFORE = lazy_pattern(r"(?<![^\W\d_])(?s:.{1,4})\Z")
"""A code or a sign just before a number, but not the end of a word such as `amateur`."""


class Quantity(Struct, frozen=True, dict=True):
    """A number that a text claims. `before` and `after` are the text on either side of it.

    `heading` is its column's heading in a table, or its key in JSON. `may_be_year` is set as in
    `2024 sales`, and `may_be_id` as in `order 5300`.
    """

    text: str
    numeral: Numeral
    spans: tuple[Span, ...]
    before: str = ""
    after: str = ""
    heading: str = ""
    may_be_year: bool = False
    may_be_id: bool = False

    def fits(self, source: Numeral) -> bool:
        mine = self.numeral
        if (mine.percent and source.currency) or (mine.currency and source.percent):
            return False
        if self._is_count and (source.percent or source.unit):
            return mine.value == source.value or mine.value == source.unscaled
        values = [source.value] if source.unscaled is None else [source.value, source.unscaled]
        if mine.percent and not source.percent:
            values.append(source.value.scaleb(2, EXACT))
        if source.bracketed:
            values += [each.copy_negate() for each in values]
        if power := shift(source.unit, mine.unit):
            values = [each.scaleb(power, EXACT) for each in values]
        if any(value in span for value in values for span in self.spans):
            return True
        if source.in_cents and self._rates:
            return mine.value == source.value.scaleb(-2, EXACT)
        return source.percent and bool(self._rates) and mine.value in _rate_forms(source.value)

    def is_near(self, size: float) -> bool:
        """Whether a numeral with just these digits, and no scale, might fit."""
        return bisect(self._bounds, size) % 2 == 1 or size in self._bounds

    @property
    def size_ranges(self) -> Iterator[tuple[float, float]]:
        return zip(self._bounds[::2], self._bounds[1::2], strict=True)

    def counted_in(self, scale: int) -> "Quantity | None":
        """The quantity as a table in thousands (scale 3) or millions would show it."""
        if self.numeral.value.adjusted() < scale - 1 or self.numeral.percent:
            return None
        if scale not in self._scaled:
            factor = Decimal(1).scaleb(-scale)
            # `5k` has a second reading, as 5, which is not at this scale.
            large = (s for s in self.spans if max(s.high, -s.low).adjusted() >= scale - 1)
            spans = tuple(span.times(factor) for span in large)
            self._scaled[scale] = replace(self, spans=spans)
        return self._scaled[scale]

    @cached_property
    def _scaled(self) -> dict[int, "Quantity"]:
        return {}

    @cached_property
    def is_zero(self) -> bool:
        return not self.numeral.value

    @property
    def written_sign(self) -> int:
        """1 for `+5` and -1 for `-5`. It is 0 where no sign is written."""
        return SIGNS.get(self.text[:1], 0)

    @property
    def word_after(self) -> str:
        """The word after the number, which may be its unit. Empty if no word follows."""
        word = re.match(rf"\**[ -]?({UNIT_WORD})", self.after)
        return word[1] if word else ""

    @property
    def unit(self) -> tuple[str, str] | None:
        """What the unit after the number measures, and that unit's size."""
        return unit_named(self.word_after)

    @cached_property
    def currencies(self) -> set[str]:
        """The currency signs or names beside the number, or else those in its heading."""
        next_word = _NEXT_WORD.findall(self.after)
        mark = found[0] if (found := _MARK_BEFORE.search(self.before)) else ""
        beside = currency_names(" ".join([self.text, *next_word]))
        return beside or currency_names(f"{mark} {self.heading}")

    @cached_property
    def measure(self) -> str:
        return measure_of(self.numeral, self.after)

    @property
    def is_rough(self) -> bool:
        """Whether the number, like `about 4,000`, is so vague that it may match by chance."""
        value = self.numeral.value
        return bool(hedge_of(self.before)) and significant_digits(value) == 1 and abs(value) > 9

    @property
    def is_in_points(self) -> bool:
        """As in `3 percentage points`."""
        return self.text.lower().endswith(("point", "points", "pp"))

    @property
    def is_multiple(self) -> bool:
        """As in `3 times as many`."""
        return bool(_MULTIPLE.match(self.after))

    @property
    def is_in_fraction(self) -> bool:
        return self.before.endswith(("/", "/ ", "frac{", "}{")) or self.after.startswith(
            ("/", " /")
        )

    @cached_property
    def is_negative(self) -> bool:
        return all(span.high < 0 for span in self.spans)

    @cached_property
    def prefixes(self) -> list[DigitPrefix]:
        return prefixes((*self.spans, *self._rates), self._bounds)

    @cached_property
    def _is_count(self) -> bool:
        """Whether this is a bare digit. `5` is not a rounding of `4.5%`, nor `3` of `3.41s`."""
        mine = self.numeral
        is_bare = not (mine.percent or mine.unit or self.heading or mine.unscaled)
        return is_bare and len(self.text) == 1 and not self.after.startswith(("°", "x", "×"))

    @cached_property
    def _rates(self) -> list[Span]:
        """The percentages, or prices in cents, that this number could represent in a formula."""
        value = self.numeral.value
        if self.numeral.percent or not 0 < value < 2 or value == 1:
            return []
        rates = (value, EXACT.subtract(value, 1).copy_abs())
        return [Span(rate, rate).times(100) for rate in rates]

    @cached_property
    def _bounds(self) -> list[float]:
        """The start and end, in order, of each range of sizes that a matching numeral may have."""
        own = self.numeral.unit
        shifts = {shift(own, unit) for unit in UNITS} if own else {0}
        if self.numeral.percent:
            shifts.add(-2)
        sizes = set()
        for span in (*self.spans, *self._rates):
            low, high = sorted((abs(float(span.low)), abs(float(span.high))))
            low = 0 if Decimal(0) in span else low
            sizes |= {(low * 10**n * (1 - _SLACK), high * 10**n * (1 + _SLACK)) for n in shifts}
        bounds: list[float] = []
        for low, high in sorted(sizes):
            if bounds and low <= bounds[-1]:
                bounds[-1] = max(bounds[-1], high)
            else:
                bounds += [low, high]
        return bounds


def _rate_forms(percent: Decimal) -> tuple[Decimal, ...]:
    """How a formula spells 5%: as 0.05, 1.05 or 0.95."""
    rate = percent.scaleb(-2, EXACT)
    return rate, EXACT.add(1, rate), EXACT.subtract(1, rate)


@lru_cache(maxsize=1024)
def operand(text: str) -> Quantity:
    """A calculation's literal as a quantity. Its sign belongs to the formula, so either sign
    matches, and a whole number is not taken as rounded.
    """
    value = Decimal(text)
    span = shown(value) if "." in text and digits_shown(value) > 2 else Span(value, value)
    return Quantity(text, Numeral(0, len(text), value), (span, span.times(-1)))


def quantities(text: str, *, is_json: bool = False) -> Iterator[Quantity]:
    visible = in_ascii_digits(text)
    visible = without_markup(split_cells(_JSON_MARKUP.sub(blank, visible)) if is_json else visible)
    decimal_comma = not is_json and uses_decimal_comma(visible)
    headings = Headings(text)
    reached = 0
    for numeral in numerals(visible, decimal_comma=decimal_comma):
        if numeral.start < reached:
            continue
        _take_fraction(numeral, visible)
        reached = numeral.end
        written = visible[numeral.start : numeral.end]
        before = visible[max(0, numeral.start - _CONTEXT) : numeral.start]
        after = visible[numeral.end : numeral.end + _CONTEXT]
        heading = (is_json and key_at_end(before)) or headings.over(numeral.start)
        year = is_year(written, before, after, heading)
        if year or is_label(written, before, after, heading):
            continue
        borrow_unit(numeral, heading, after)
        opening = lead_in(visible[max(0, numeral.start - _SENTENCE) : numeral.start])
        spans = spans_of(numeral, before, after, heading or ("" if is_json else opening))
        if before.endswith("(") and is_accounting(numeral, before):
            numeral.start, numeral.end = numeral.start - 1, numeral.end + 1
        written = text[numeral.start : numeral.end]
        is_id = may_be_id(written, before, after)
        yield Quantity(written, numeral, spans, before, after, heading, year is None, is_id)


def spelled_counts(text: str) -> list[Quantity]:
    """Counts such as `two passengers`. They aren't checked, but may serve as operands."""
    numerals_ = (Numeral(start, end, Decimal(count)) for start, end, count in counts_in_words(text))
    return [Quantity(text[each.start : each.end], each, (shown(each.value),)) for each in numerals_]


def _take_fraction(numeral: Numeral, text: str) -> None:
    """`3¾` and `1 7/8` are one number each."""
    part = _FRACTION.match(text, numeral.end)
    if part and text[numeral.start : numeral.end].isdigit():
        size = unicodedata.numeric(part[1]) if part[1] else int(part[2]) / int(part[3])
        numeral.value, numeral.end = EXACT.add(numeral.value, Decimal(size)), part.end()
