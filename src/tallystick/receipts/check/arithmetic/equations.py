"""An equation in the answer whose two sides are not equal."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.numbers.numerals import SIGNS, Span
from tallystick.receipts.match.traced import Finding, Traced

_OPENING = lazy_pattern(r"(?:\A|[:\n]|[^\W\d]{2} )[\s*]*\Z")
_CLOSING = lazy_pattern(r"\**(?:\Z|\n|[.,;] |\.\Z|\.\n)")
_OF = lazy_pattern(r"\**(?: of (?:[a-z]+ ){0,3}| [×x] )\**")
_CLAUSE_START = lazy_pattern(
    r"(?i)(?:\A|[:;,.]\**\s|\(|\n[-*]? ?|\b(?:and|so|that|as|at|but) )\**\Z"
)
_IS = lazy_pattern(r"\**(?: (?!per |a |each )[a-z]+){0,2} (?:is|=|equals|comes to) \**")


def wrong_equations(text: str, numbers: Sequence[Traced]) -> Iterator[Finding]:
    """Checks only plain sums and differences, with nothing but signs between the terms.

    The result follows an equals sign, or precedes a bracket as in `$199 ($100 + $99)`.
    """
    terms: list[tuple[int, Traced]] = [(1, each) for each in numbers[:1]]
    before_bracket = None
    for one, other in pairwise(numbers):
        between = text[one.quantity.numeral.end : other.quantity.numeral.start]
        sign = between.strip(" *") if between.startswith(" ") else ""
        if sign == "=" and len(terms) > 1 and _stands_alone(terms[0][1], other):
            yield from _compare(terms, other, "before")
        terms = [*terms, (SIGNS[sign], other)] if sign in SIGNS else [(1, other)]
        if sign not in SIGNS:
            is_alike = one.has_currency == other.has_currency
            before_bracket = one if is_alike and between.strip("*") == " (" else None
        # A dash in a bracket is more often a range than a minus sign.
        elif before_bracket and sign == "+" and other.quantity.after.startswith(")"):
            yield from _compare(terms, before_bracket, "after")


def wrong_percentages(text: str, numbers: Sequence[Traced]) -> Iterator[Finding]:
    """Catches `8% of 250 is 21`. The rate may be rounded, unless a source has exactly that rate."""
    for rate, base, result in zip(numbers, numbers[1:], numbers[2:], strict=False):
        a, b, c = (each.quantity.numeral for each in (rate, base, result))
        is_stated = _OF.fullmatch(text, a.end, b.start) and _IS.fullmatch(text, b.end, c.start)
        is_stated = is_stated and _CLAUSE_START.search(rate.quantity.before)
        if not (is_stated and a.percent and not (b.percent or c.percent)):
            continue
        spans = [each.quantity.spans[0] for each in (rate, base, result)]
        # A source that gives 33% beside 400 of 1,200 has rounded it.
        is_exact = rate.match and rate.value == a.value and (a.value % 1 or not result.match)
        share = Span(a.value, a.value) if is_exact else spans[0]
        low, high = share.low * spans[1].low / 100, share.high * spans[1].high / 100
        is_plain = min(low, c.value) > 0 and not (b.scale or c.scale)
        if is_plain and all(high < each.low or each.high < low for each in result.quantity.spans):
            product = (a.value * b.value / 100).quantize(c.value)
            yield result, f"{rate.quantity.text} of {base.quantity.text} is {product:,}"


def _stands_alone(first: Traced, result: Traced) -> bool:
    return bool(_OPENING.search(first.quantity.before) and _CLOSING.match(result.quantity.after))


def _compare(terms: list[tuple[int, Traced]], result: Traced, side: str) -> Iterator[Finding]:
    every = [*(number.quantity for _, number in terms), result.quantity]
    if len({(each.numeral.percent, each.numeral.unit) for each in every}) > 1:
        return
    value = sum((sign * number.shown for sign, number in terms), Decimal(0))
    rounding = sum(each.spans[0].high - each.spans[0].low for each in every) / 2
    if abs(abs(value) - abs(result.shown)) > rounding:
        yield result, f"the terms {side} it come to {value:,}"
