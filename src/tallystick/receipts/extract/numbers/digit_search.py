"""The digits that a number must begin with to round to a given one.

Leading digits don't depend on scale, separators or notation: 4,819,061.50, 4.819e6 and
4,8 Mio. all begin with 48. So a plain substring search finds every place worth reading.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from math import inf

from msgspec import Struct

from tallystick.receipts.extract.numbers.numerals import EXACT, Span

_LONGEST = 7
_GAP = r"[.,_ '?{}\\]{0,3}+"
_BARE_END = (
    r"(?:[.,](?![0-9]{3}(?![0-9]))[0-9]++)?(?:[\t\n;|)\]\"%<]|[,.] |\Z| [^0-9x*?\\KkMmBbTtLlCc])"
)


class DigitPrefix(Struct, frozen=True, dict=True):
    """The digits of `head`, then one digit of `last`, then `zeros` zeros, which may be left out."""

    head: str
    last: str
    zeros: int
    other_size: str

    @cached_property
    def digits(self) -> bytes:
        """The digits that any matching text contains, once its other characters are removed."""
        return (self.head if len(self.last) > 1 else self.head + self.last).encode()

    @cached_property
    def pattern(self) -> re.Pattern[bytes]:
        """A regex for the prefix in ASCII text, where `?` replaces any other character."""
        first, *rest = *self.head, f"[{self.last}]"
        # The first digit leads the pattern, since that is what `re` can scan for quickly.
        steps = "".join(_GAP + digit for digit in rest)
        not_round = rf"(?!\.?0{{0,{self.zeros - 1}}}[1-9])" if self.zeros else ""
        not_first = r"(?<![1-9].)(?<![1-9][0.].)(?<![1-9][0.][0.].)"
        return re.compile(f"{first}(?={steps}{not_round}){not_first}{self.other_size}".encode())


def prefixes(spans: Iterable[Span], bounds: Sequence[float]) -> list[DigitPrefix]:
    """The spans' prefixes. `bounds` are the sorted ends of the size ranges for a bare number."""
    endings: dict[tuple[str, int], str] = {}
    for prefix in sorted({prefix for span in spans for prefix in _prefixes(span)}):
        digits = prefix.rstrip("0") or "0"
        key = digits[:-1], len(prefix) - len(digits)
        endings[key] = endings.get(key, "") + digits[-1]
    other_size = _other_size(bounds)
    return [DigitPrefix(head, last, zeros, other_size) for (head, zeros), last in endings.items()]


def _other_size(bounds: Sequence[float]) -> str:
    """A pattern, placed after the first digit, that rejects a bare number of the wrong length."""
    if inf in bounds or not bounds[0]:
        return ""
    ranges = zip(bounds[::2], bounds[1::2], strict=True)
    whole = [len(str(int(end))) for low, high in ranges if high >= 1 for end in (low, high)]
    fewest, has_fractions = min(whole, default=1), bounds[0] < 1
    too_few = f"[0-9]{{0,{fewest - 2}}}+|" if fewest > 1 else ""
    too_many = f"[0-9]{{{max(whole, default=0)},}}+"
    return f"(?!{'(?<![0.,].)' * has_fractions}(?:{too_few}{too_many}){_BARE_END})"


def _prefixes(span: Span) -> list[str]:
    if Decimal(0) in span:
        return ["0"]
    low, high = sorted((span.low.copy_abs(), span.high.copy_abs()))
    width = EXACT.subtract(high, low)
    place = max(high.adjusted() - _LONGEST + 1, width.adjusted() if width else low.adjusted() - 99)
    place = min(place, low.adjusted())
    first, last = (int(end.scaleb(-place, EXACT)) for end in (low, high))
    return [str(prefix) for prefix in range(first, last + 1)]
