"""An equation that the answer writes out, and whose left side doesn't give its right."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from tallystick.receipts.match.traced import Finding, Traced

_SIGNS = {"+": 1, "-": -1, "−": -1}
_OPENING = re.compile(r"(?:\A|[:\n]|[^\W\d]{2} )[\s*]*\Z")
_CLOSING = re.compile(r"\**(?:\Z|\n|[.,;] |\.\Z|\.\n)")


def wrong_equations(text: str, numbers: Sequence[Traced]) -> Iterator[Finding]:
    """Only plain sums and differences, with nothing but their signs between the terms."""
    terms: list[tuple[int, Traced]] = [(1, each) for each in numbers[:1]]
    for one, other in pairwise(numbers):
        between = text[one.quantity.numeral.end : other.quantity.numeral.start]
        sign = between.strip(" *") if between.startswith(" ") else ""
        if sign == "=" and len(terms) > 1 and _stands_alone(terms[0][1], other):
            yield from _compare(terms, other)
        terms = [*terms, (_SIGNS[sign], other)] if sign in _SIGNS else [(1, other)]


def _stands_alone(first: Traced, result: Traced) -> bool:
    return bool(_OPENING.search(first.quantity.before) and _CLOSING.match(result.quantity.after))


def _compare(terms: list[tuple[int, Traced]], result: Traced) -> Iterator[Finding]:
    every = [*(number.quantity for _, number in terms), result.quantity]
    if len({(each.numeral.percent, each.numeral.unit) for each in every}) > 1:
        return
    value = sum((sign * number.quantity.numeral.value for sign, number in terms), Decimal(0))
    rounding = sum(each.spans[0].high - each.spans[0].low for each in every) / 2
    if abs(abs(value) - abs(result.quantity.numeral.value)) > rounding:
        yield result, f"the terms before it come to {value:,}"
