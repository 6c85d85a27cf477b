"""Whether a column's points and commas mark decimals or thousands."""

import re
from typing import Literal

from tallystick.core.currencies import CURRENCY, currency_in
from tallystick.tables.columns import patterns
from tallystick.tables.columns.patterns import NATIVE, NUMBER
from tallystick.tables.columns.shapes import Shape
from tallystick.tables.table import Mark
from tallystick.tables.words import AMOUNT_HEADER, MONEY_HEADER, PRICE_HEADER

# The dinars and the Omani rial have three decimals, and coins such as Bitcoin have more.
_FINE_CURRENCY = re.compile("BHD|JOD|KWD|OMR|BTC|ETH")


def settled_mark(shapes: list[Shape]) -> Mark | Literal[""]:
    """The decimal mark of most of the unambiguous cells (`1,5`, but not `1,500`), or ""."""
    point, comma = (sum(s.count for s in shapes if possible_marks(s) == [mark]) for mark in ".,")
    return "" if point == comma else "." if point > comma else ","


def possible_marks(shape: Shape) -> list[Mark]:
    """The decimal marks with which this cell is a number."""
    marks: list[Mark] = [".", ","]
    return [mark for mark in marks if NUMBER[mark].fullmatch(shape.example)]


def likely_mark(unclear: list[Shape], separator: str) -> Mark:
    """A guess for `1.200`: the point separates thousands only in a file with semicolons."""
    has_points = any("." in shape.example for shape in unclear)
    return "," if has_points and separator == ";" else "."


def is_doubtful(unclear: list[Shape], mark: str, separator: str) -> bool:
    """Whether a guessed decimal mark needs a warning.

    A decimal point needs none in a comma-separated file, or beside a sign such as $ or £.
    """
    # Euros and reais have two decimals, and their countries put a point between the thousands.
    if any(re.search(r"€|R\$", shape.example) and "." in shape.example for shape in unclear):
        return True
    has_english_sign = all(re.search("[$£¥₹]", shape.example) for shape in unclear)
    return not (mark == "." and (separator == "," or has_english_sign))


def may_be_thousands(shapes: list[Shape]) -> bool:
    """Whether a value such as `1.200` beside `950` is more likely 1200 than 1.2.

    Only a largest whole number from 101 to 999 suggests it. Smaller ones are common among decimals,
    and 1500 would have been written 1.500 too.
    """
    pointed = [s for s in shapes if re.search(r"\d\.\d", s.example) and s.example[0] != NATIVE]
    largest_whole = max((s.first.high for s in shapes if "." not in s.example), default=0)
    return 100 < largest_whole < 1000 and any(10 * s.first.low <= largest_whole for s in pointed)


def with_points(shapes: list[Shape]) -> list[Shape]:
    return [shape for shape in shapes if re.search(r"\d\.\d", shape.example)]


def is_money_with_three_decimals(name: str, unclear: list[Shape]) -> bool:
    """Whether `1.200` is a sum of money, which seldom has three decimals. A unit's price may."""
    pointed = with_points(unclear)
    if not pointed or PRICE_HEADER.search(name):
        return False
    example, words = pointed[0].example, re.findall(r"[^\s_()\[\]]+", name)
    if re.search(patterns.UNIT_AT_END, example) or _FINE_CURRENCY.search(name + example):
        return False
    # Any other word may make it a measurement, as in `Time spent`, `Sales growth` or `Cost (m)`.
    others = [word for word in words if not re.fullmatch(CURRENCY, word)]
    if AMOUNT_HEADER.search(name) and all(map(MONEY_HEADER.search, others)):
        return True
    # A currency alone may mark a price such as $3.459, which uses its last decimals.
    is_round = all(end % 50 == 0 for shape in pointed for end in shape.second)
    return is_round and bool(currency_in(example) or others != words)
