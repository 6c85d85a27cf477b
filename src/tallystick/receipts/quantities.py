"""Finding the quantities that a text claims, and the values that would bear each one out."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from tallystick.receipts.columns import split_cells
from tallystick.receipts.needles import Needle, needles
from tallystick.receipts.numerals import (
    EXACT,
    UNITS,
    Numeral,
    Span,
    blank,
    numerals,
    uses_decimal_comma,
)
from tallystick.receipts.prose import is_label, is_year, without_markup

_CONTEXT = 60
_SLACK = 1e-12
"""Floats only choose where to look, so a range is widened past their rounding."""

_HEDGE = re.compile(
    r"(?:\b(?:(?P<above>over|above|past|more than|at least|exceed(?:s|ed|ing)?)"
    r"|(?P<below>under|below|less than|fewer than|nearly|almost)"
    r"|about|around|roughly|approx(?:imately|\.)?|circa|ca\.|some|close to|estimated|near"
    r"|rund|etwa|environ)|[~≈])[\s*_$]*$",
    re.IGNORECASE,
)
_ROUNDED = re.compile(r"\b(?:nearest|rounded|rounds|significant)\b", re.IGNORECASE)
_FALL = re.compile(
    r"\b(?:los[set]\w*|deficit|shortfall|short|decreas\w+|declin\w+|drop\w*|f[ae]ll\w*|down|dip\w*"
    r"|reduc\w+|shr[aiu]nk\w*|lower|less|fewer|below|under|behind|cheaper|smaller|minus|negative"
    r"|ow(?:e[sd]?|ing)|over(?:drawn|draft|spen[dt]|run)|over budget|refund\w*|debit\w*|withdr\w+"
    r"|spen[dt]\w*|paid|pay(?:ments?)?|expenses?|charge[sd]?|costs?|outflows?|cut|sav(?:e|ing)\w*"
    r"|differen\w+|debt|drawdown|remov\w+|delet\w+|gap|verlust|perte)\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.;!?]\s|\n|, | but | while | and ")
_STANDS_ALONE = re.compile(
    r"(?:^|[\n:|=]|\b(?:is|was|are|were|of|at|to|be))[\s*_]*\(?$", re.IGNORECASE
)
_BYTES = re.compile(r" ?([KMGT])i?B\b", re.IGNORECASE)
_JSON_MARKUP = re.compile(r"\\(?:u....|.)|^```.*", re.MULTILINE)
_CUT_OFF = re.compile(r"…|\.\.\.|\\l?dots")
_ROUGHEST = Decimal("0.1")
"""`about 100` may not stand for 149: a round figure must be within a tenth of its source."""


@dataclass(frozen=True)
class Quantity:
    """`before` and `after` are the text on either side of it. It `may_be_year` if 2024 is."""

    text: str
    numeral: Numeral
    spans: tuple[Span, ...]
    before: str = ""
    after: str = ""
    may_be_year: bool = False

    def fits(self, source: Numeral) -> bool:
        mine = self.numeral
        if (mine.percent and source.currency) or (mine.currency and source.percent):
            return False
        values = [source.value] if source.unscaled is None else [source.value, source.unscaled]
        if source.bracketed:
            values.append(source.value.copy_negate())
        if mine.percent and not source.percent:
            values.append(source.value.scaleb(2, EXACT))
        if shift := _shift(source.unit, mine.unit):
            values = [each.scaleb(shift, EXACT) for each in values]
        if any(value in span for value in values for span in self.spans):
            return True
        return source.percent and bool(self._rates) and mine.value in _rate_forms(source.value)

    def is_near(self, size: float) -> bool:
        """Whether a numeral with just these digits, and no scale, might fit."""
        return bisect(self._bounds, size) % 2 == 1 or size in self._bounds

    @cached_property
    def is_negative(self) -> bool:
        return all(span.high < 0 for span in self.spans)

    @cached_property
    def needles(self) -> list[Needle]:
        return needles((*self.spans, *self._rates), self._bounds)

    @cached_property
    def _rates(self) -> list[Span]:
        """The percentages that this could be a formula's spelling of."""
        value = self.numeral.value
        if self.numeral.percent or not 0 < value < 2 or value == 1:
            return []
        rates = (value, EXACT.subtract(value, 1).copy_abs())
        return [Span(rate, rate).times(100) for rate in rates]

    @cached_property
    def _bounds(self) -> list[float]:
        """Where each range of such sizes starts and ends, in order."""
        shifts = {0, *(_shift(self.numeral.unit, unit) for unit in UNITS)}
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


def _shift(unit: str | None, wanted: str | None) -> int:
    """The power of ten that turns 2317 ms into 2.317 s."""
    if not unit or not wanted or UNITS[unit][0] != UNITS[wanted][0]:
        return 0
    return UNITS[unit][1] - UNITS[wanted][1]


def _rate_forms(percent: Decimal) -> tuple[Decimal, ...]:
    """How a formula spells 5%: as 0.05, 1.05 or 0.95."""
    rate = percent.scaleb(-2, EXACT)
    return rate, EXACT.add(1, rate), EXACT.subtract(1, rate)


def shown(value: Decimal) -> Span:
    """The values that round to this one."""
    half = EXACT.divide(_last_place(value), 2)
    return Span(EXACT.subtract(value, half), EXACT.add(value, half))


@lru_cache(maxsize=1024)
def operand(text: str) -> Quantity:
    """A calculation's literal. Its sign belongs to the formula, and a whole one is not rounded."""
    value = Decimal(text)
    span = shown(value) if "." in text and len(value.as_tuple().digits) > 2 else Span(value, value)
    return Quantity(text, Numeral(0, len(text), value), (span, span.times(-1)))


def quantities(text: str, *, is_json: bool = False) -> Iterator[Quantity]:
    visible = split_cells(_JSON_MARKUP.sub(blank, text)) if is_json else text
    visible = without_markup(visible)
    decimal_comma = not is_json and uses_decimal_comma(visible)
    for numeral in numerals(visible, decimal_comma=decimal_comma):
        written = text[numeral.start : numeral.end]
        before = visible[max(0, numeral.start - _CONTEXT) : numeral.start]
        after = visible[numeral.end : numeral.end + _CONTEXT]
        year = is_year(written, before, after)
        if year or is_label(written, before, after):
            continue
        spans = _signed(numeral, _magnitudes(numeral, before, after), before, after)
        if numeral.bracketed and before.endswith("(") and _is_accounting(numeral, before):
            numeral.start, numeral.end = numeral.start - 1, numeral.end + 1
        written = text[numeral.start : numeral.end]
        yield Quantity(written, numeral, spans, before, after, may_be_year=year is None)


def _last_place(value: Decimal) -> Decimal:
    return Decimal((0, (1,), int(value.as_tuple().exponent)))


def _magnitudes(numeral: Numeral, before: str, after: str) -> list[Span]:
    # `0.0 million` is no summary of 40,000.
    spans = [
        shown(numeral.value if numeral.value or _last_place(numeral.value) < 1 else Decimal(0))
    ]
    if numeral.unscaled is not None:
        spans.append(shown(numeral.unscaled))
    if _CUT_OFF.match(after):
        place = _last_place(numeral.value).copy_sign(numeral.value)
        spans.append(Span(*sorted((numeral.value, EXACT.add(numeral.value, place)))))
    hedge = _HEDGE.search(before)
    if hedge or _ROUNDED.search(before + after):
        spans.append(_roughly(numeral.value, hedge.lastgroup if hedge else None))
    if unit := _BYTES.match(after):
        power = "KMGT".index(unit[1].upper()) + 1
        spans += [span.times(base**power) for span in spans for base in (1000, 1024)]
    return spans


def _roughly(value: Decimal, side: str | None) -> Span:
    """After a hedge the zeros of 16,300 are not significant. Those of 16,300.00 still are."""
    size = value.copy_abs()
    place = _last_place(size if _last_place(size) < 1 else size.normalize(EXACT))
    reach = min(place if side else EXACT.divide(place, 2), EXACT.multiply(size, _ROUGHEST))
    low = size if side == "above" else EXACT.subtract(size, reach)
    high = size if side == "below" else EXACT.add(size, reach)
    return Span(low, high).times(-1 if value < 0 else 1)


def _is_accounting(numeral: Numeral, before: str) -> bool:
    """`Net: ($1,250)` is a loss, while `North ($1,250)` may be just an aside."""
    return numeral.bracketed and (not before.endswith("(") or bool(_STANDS_ALONE.search(before)))


def _signed(numeral: Numeral, spans: list[Span], before: str, after: str) -> tuple[Span, ...]:
    if numeral.value < 0:
        return tuple(spans)
    negated = [span.times(-1) for span in spans]
    if _is_accounting(numeral, before):
        return tuple(negated)
    clause = f"{_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0]}"
    # In `900 - 1,250` the sign is the formula's.
    subtracted = re.search(r"[0-9)] [-−–] $", before)
    if numeral.bracketed or subtracted or _FALL.search(clause):
        return (*spans, *negated)
    return tuple(spans)
