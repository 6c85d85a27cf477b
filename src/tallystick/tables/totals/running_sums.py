"""The running sums of a table's columns, and how easily a figure equals one by chance."""

import math
from dataclasses import dataclass
from decimal import Decimal

from tallystick.tables.totals.rows import Item

MAX_STARTS = 12
"""A row is tested against the sum since each recent subtotal, for at most this many of them."""

_FEW_MULTIPLES = 20
_PRICE_PLACES = 4
_ZERO = Decimal(0)


@dataclass(frozen=True, slots=True)
class RunningSums:
    """The data rows up to some point: their `count`, and for each column its sum.

    `terms` counts each column's cells that aren't 0. `divisors` has each column's greatest common
    divisor, and is None after a block, whose single cells are not known.
    """

    count: int
    sums: tuple[Decimal, ...]
    terms: tuple[int, ...]
    divisors: tuple[Decimal, ...] | None

    @classmethod
    def empty(cls, width: int) -> "RunningSums":
        return cls(0, (_ZERO,) * width, (0,) * width, (_ZERO,) * width)

    def plus(self, item: Item) -> "RunningSums":
        pairs = list(zip(self.sums, self.terms, item.numbers, strict=True))
        return RunningSums(
            self.count + item.count,
            tuple(total + (number or 0) for total, _, number in pairs),
            tuple(terms + (item.count if number else 0) for _, terms, number in pairs),
            None
            if item.is_block or self.divisors is None
            else tuple(map(_common_divisor, self.divisors, item.numbers)),
        )


def informative_digits(number: Decimal, divisor: Decimal | int) -> int:
    """The digits of `number` that count as evidence, in a column of multiples of `divisor`.

    Among tickets at 19.99, 59.97 is just 3 tickets, and matches a sum by chance as easily as 3.
    """
    digits = len(number.normalize().as_tuple().digits)
    if divisor in (0, 1) or not number.is_finite():
        return digits
    multiple = int(abs(number) / divisor)
    return 0 if multiple <= _FEW_MULTIPLES else min(digits, len(str(multiple)))


def _common_divisor(divisor: Decimal, number: Decimal | None) -> Decimal:
    """The greatest common divisor of the two, to four decimals, which is enough for any price."""
    if not (number and number.is_finite()):
        return divisor
    common = math.gcd(*(int(each.scaleb(_PRICE_PLACES)) for each in (divisor, number)))
    return Decimal(common).scaleb(-_PRICE_PLACES)
