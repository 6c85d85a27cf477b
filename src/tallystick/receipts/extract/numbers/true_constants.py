"""The numbers that are true wherever they are used, so that a run needs no source for them."""

import math
from decimal import Decimal
from functools import cache

from tallystick.receipts.extract.numbers.numerals import digits_shown, significant_digits
from tallystick.receipts.extract.numbers.value_ranges import shown

SMALL = 12
"""The largest number of things that a reader can count at a glance."""

PERIODS_AND_SCALES = frozenset({7, 8, 12, 24, 32, 52, 60, 100, 180, 360, 365, 1000, 1024, 3600})

_EXACT = frozenset(
    [
        "0.5",
        "0.01",
        "0.001",
        "1.8",
        "3.6",
        "30",
        "252",
        "366",
        "1440",
        "5280",
        "8760",
        "10080",
        "43560",
        "86400",
        "525600",
        "604800",
        "3600000",
        "31536000",
        "86400000",
        "1048576",
        "1073741824",
        "1099511627776",
    ]
)
_WELL_KNOWN = (
    "2.54 25.4 0.3048 3.2808399 1.609344 0.62137119 1.852 0.45359237 2.20462262 28.349523125 "
    f"3.785411784 273.15 365.25 30.4375 4.3333333 9.80665 1.959964 2.5758293 {math.pi}"
)
"""People round these to three digits."""

_FACTORS = {
    "length": "0.9144 149597870.7 6371.0088",
    "area": "0.09290304 4046.8564224 0.40468564224 2.589988110336",
    "volume": "4.54609 29.5735295625 236.5882365 0.473176473 0.56826125 0.946352946 158.987294928 "
    "28.316846592",
    "mass": "31.1034768 6.35029318 0.90718474 1.0160469088",
    "speed": "0.44704 0.51444444 1.15077945 299792458",
    "energy": "4.184 1055.05585262 3412.14163 0.745699872 29.3071",
    "pressure": "6894.757293 101325 133.322387415 3386.389",
    "fuel use": "235.214583 282.480936",
    "temperature": "459.67 1.8",
    "calendar": "365.2425 30.436875 52.1775 52.142857 4.348125",
    "normal distribution": "1.6448536 1.2815516 2.3263479 1.4826022",
    "mathematics": f"{math.e} {math.sqrt(2)} {math.log(2)} {math.degrees(1)}",
}
"""These need four digits or more to match. With three, an invented rate would often match one."""

_LOW_RATE, _HIGH_RATE = Decimal("0.5"), Decimal("1.5")


def is_constant(text: str) -> bool:
    value = Decimal(text)
    if value == value.to_integral() and (value <= SMALL or value in PERIODS_AND_SCALES):
        return True
    is_power_of_ten = value.normalize().as_tuple().digits == (1,)
    return text in _EXACT or (is_power_of_ten and value > 1000) or is_factor(value)


def is_factor(value: Decimal) -> bool:
    """Whether the value is a conversion factor or a constant of nature, to the digits shown."""
    if digits_shown(value) < 3 or (value == value.to_integral() and significant_digits(value) < 5):
        return False
    # Most exchange rates lie near 1, so a factor there needs another digit to be told from them.
    is_precise = significant_digits(value) > (4 if _LOW_RATE < value < _HIGH_RATE else 3)
    known, span = _all_factors() if is_precise else _well_known(), shown(value)
    if any(each in span for each in known):
        return True
    # A program may give more digits than the table does.
    return _is_long(value) and any(_is_long(each) and value in shown(each) for each in known)


def _is_long(factor: Decimal) -> bool:
    return digits_shown(factor) > 6


@cache
def _well_known() -> list[Decimal]:
    return list(map(Decimal, _WELL_KNOWN.split()))


@cache
def _all_factors() -> list[Decimal]:
    """Every factor and its inverse, also for units a thousand times as large or as small."""
    factors = list(map(Decimal, " ".join([_WELL_KNOWN, *_FACTORS.values()]).split()))
    factors += [1 / each for each in factors]
    return [each.scaleb(power) for each in factors for power in (-3, 0, 3)]
