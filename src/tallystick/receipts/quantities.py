"""Finding the quantities that a text claims, and the values that would bear each one out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from tallystick.receipts.columns import split_cells
from tallystick.receipts.numerals import (
    EXACT,
    Numeral,
    blank,
    numerals,
    uses_decimal_comma,
)
from tallystick.receipts.prose import is_label, is_year, without_markup

_CONTEXT = 60
_HEDGE = re.compile(
    r"(?:\b(?:(?P<above>over|above|more than|at least|exceed(?:s|ed|ing)?)"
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
    r"|differen\w+|gap|verlust|perte)\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.;!?]\s|\n|, | but | while | and ")
_STANDS_ALONE = re.compile(
    r"(?:^|[\n:|=]|\b(?:is|was|are|were|of|at|to|be))[\s*_]*\(?$", re.IGNORECASE
)
_BYTES = re.compile(r" ?([KMGT])i?B\b", re.IGNORECASE)
_CUT_OFF = re.compile(r"…|\.\.\.|\\l?dots")
_ROUGHEST = Decimal("0.1")
"""`about 100` may not stand for 149: a round figure must be within a tenth of its source."""


@dataclass(frozen=True, slots=True)
class Span:
    """The values from `low` to `high`, both included: a half may be rounded either way."""

    low: Decimal
    high: Decimal

    def __contains__(self, value: Decimal) -> bool:
        return self.low <= value <= self.high

    def times(self, factor: Decimal | int) -> "Span":
        low, high = sorted(EXACT.multiply(end, factor) for end in (self.low, self.high))
        return Span(low, high)


@dataclass(frozen=True, slots=True)
class Quantity:
    """`before` and `after` are the text on either side of it."""

    text: str
    numeral: Numeral
    spans: tuple[Span, ...]
    before: str = ""
    after: str = ""

    def fits(self, source: Numeral) -> bool:
        mine = self.numeral
        if (mine.percent and source.currency) or (mine.currency and source.percent):
            return False
        values = [source.value] if source.unscaled is None else [source.value, source.unscaled]
        if source.bracketed:
            values.append(source.value.copy_negate())
        if mine.percent and not source.percent:
            values.append(source.value.scaleb(2, EXACT))
        if any(value in span for value in values for span in self.spans):
            return True
        return source.percent and not mine.percent and mine.value in rate_forms(source.value)


def rate_forms(percent: Decimal) -> tuple[Decimal, ...]:
    """How a formula spells 5%: as 0.05, 1.05 or 0.95."""
    rate = percent.scaleb(-2, EXACT)
    return rate, EXACT.add(1, rate), EXACT.subtract(1, rate)


def shown(value: Decimal) -> Span:
    """The values that round to this one."""
    half = EXACT.divide(_last_place(value), 2)
    return Span(EXACT.subtract(value, half), EXACT.add(value, half))


def operand(text: str) -> Quantity:
    """A calculation's literal. Its sign belongs to the formula, and a whole one is not rounded."""
    value = Decimal(text)
    span = shown(value) if "." in text and len(value.as_tuple().digits) > 2 else Span(value, value)
    return Quantity(text, Numeral(0, len(text), value), (span, span.times(-1)))


def quantities(text: str, *, is_json: bool = False) -> Iterator[Quantity]:
    visible = split_cells(re.sub(r"\\(?:u....|.)", blank, text)) if is_json else text
    visible = without_markup(visible)
    decimal_comma = not is_json and uses_decimal_comma(visible)
    for numeral in numerals(visible, decimal_comma=decimal_comma):
        written = text[numeral.start : numeral.end]
        before = visible[max(0, numeral.start - _CONTEXT) : numeral.start]
        after = visible[numeral.end : numeral.end + _CONTEXT]
        if is_label(written, before, after) or is_year(written, before, after):
            continue
        spans = _signed(numeral, _magnitudes(numeral, before, after), before, after)
        if numeral.bracketed and before.endswith("(") and _is_accounting(numeral, before):
            numeral.start, numeral.end = numeral.start - 1, numeral.end + 1
        yield Quantity(text[numeral.start : numeral.end], numeral, spans, before, after)


def _last_place(value: Decimal) -> Decimal:
    return Decimal((0, (1,), int(value.as_tuple().exponent)))


def _magnitudes(numeral: Numeral, before: str, after: str) -> list[Span]:
    spans = [shown(numeral.value)]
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
