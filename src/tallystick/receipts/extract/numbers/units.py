"""The words that scale a number, and the units that it may be in."""

import re
from decimal import Decimal

from tallystick.core.lazy_pattern import lazy_pattern

_SCALE_WORDS = {
    3: "k thousand tsd tausend mil mille mila тыс",
    4: "万",
    5: "lakh lakhs",
    6: "m mm mn mio mln million millions millionen millón millones milione milioni milhão milhões "
    "miljoen млн",
    7: "crore crores",
    8: "亿 億",
    9: "b bn mrd billion billions milliarde milliarden milliard milliards miliardi bilhão bilhões "
    "miljard млрд",
    12: "t tn trillion",
}
SCALES = {word: power for power, words in _SCALE_WORDS.items() for word in words.split()}

# For each measure, its units by their size. An underscore stands for a space.
_UNITS = {
    "time": {
        "1e-9": "ns",
        "1e-6": "µs",
        "1e-3": "ms millis millisecond milliseconds",
        "1": "s sec secs second seconds",
        "60": "min mins minute minutes",
        "3600": "h hr hrs hour hours",
        "86400": "day days",
        "604800": "week weeks",
    },
    "calendar": {"1": "mo month months", "12": "yr yrs year years"},
    "share": {
        "1": "bp bps basis_point basis_points",
        "100": "% percent percentage pp point points",
    },
    "length": {
        "1e3": "km kilometre kilometres kilometer kilometers",
        "1": "m metre metres meter meters",
        "1e-2": "cm centimetre centimetres centimeter centimeters",
        "1e-3": "mm millimetre millimetres millimeter millimeters",
    },
    "mass": {
        "1e6": "tonne tonnes",
        "1e3": "kg kilogram kilograms",
        "1": "g gram grams",
        "1e-3": "mg milligram milligrams",
    },
    "volume": {"1": "L l litre litres liter liters", "1e-3": "mL ml millilitres milliliters"},
    "power": {"1e9": "GW", "1e6": "MW", "1e3": "kW", "1": "W watts"},
    "energy": {"1e9": "GWh", "1e6": "MWh", "1e3": "kWh", "1": "Wh"},
    "frequency": {"1e9": "GHz", "1e6": "MHz", "1e3": "kHz", "1": "Hz"},
    "size": {"1e12": "TB", "1e9": "GB", "1e6": "MB", "1e3": "KB kB"},
}
_IMPERIAL = {
    "length": {"1609.344": "mi mile miles", "0.3048": "ft foot feet", "0.0254": "inch inches"},
    "mass": {"453.59": "lb lbs", "28.35": "oz ounces"},
    "volume": {"3.785": "gal gallon gallons"},
    "speed": {"1": "km/h kph kmh", "1.609": "mph", "1.852": "knot knots kn kt", "3.6": "m/s"},
    "temperature": {"1": "°C C c celsius Celsius", "0.5556": "°F F f fahrenheit Fahrenheit"},
}
_NEVER_CONVERTED = (
    "dollars? euros? pounds? cents? usd eur gbp units? bytes? [kmgt]ib degrees? miles? tons? "
    "gallons? lbs? oz ft feet inch inches mph times x"
)
_COUNTED_ONLY_BY_NAME = ("calendar", "share")

UNITS = {
    name: (measure, Decimal(size).adjusted())
    for measure, units in _UNITS.items()
    for size, names in units.items()
    if re.fullmatch(r"1(e.*)?", size) and measure not in _COUNTED_ONLY_BY_NAME
    for name in names.split()
}
"""The units that differ by powers of ten, each with what it measures and its power."""

CONVERTIBLE = tuple(
    {
        "|".join(names.lower().split()).replace("_", " "): Decimal(size)
        for size, names in _UNITS[each].items()
    }
    for each in ("time", "mass", "energy", *_COUNTED_ONLY_BY_NAME)
)
"""For each measure that answers convert, a pattern for each unit in lower case, with its size."""

MEASURES = "|".join(
    [
        name.replace("_", " ")
        for units in _UNITS.values()
        for names in units.values()
        for name in names.split()
    ]
    + _NEVER_CONVERTED.split()
)
"""A pattern for any word that makes a number a measurement, and not a count or a label."""

CENTS = r"(?:p|\ ?(?:¢|cents?|pence))(?!\w)"
IN_CENTS = lazy_pattern(rf"(?i)\**{CENTS}")
"""What follows a price that is given in hundredths."""

UNIT_WORD = r"k?m/[hs]\b|°?[^\W\d_]+"
"""A pattern for a word that may be a unit."""

_BY_NAME = {
    name: (measure, size)
    for table in (_UNITS, _IMPERIAL)
    for measure, units in table.items()
    for size, names in units.items()
    for name in names.split()
    if measure != "share" and name not in ("min", "m", "second")
}


def unit_named(word: str) -> tuple[str, str] | None:
    """What a unit measures, and its size. Ambiguous words such as `min` are left out."""
    return _BY_NAME.get(word) or _BY_NAME.get(word.lower())


def names_of(measure: str, size: str) -> str:
    """A pattern for one unit."""
    return "|".join(_UNITS[measure][size].split())


def shift(unit: str | None, wanted: str | None) -> int:
    """The power of ten that turns 2317 ms into 2.317 s."""
    if not unit or not wanted or UNITS[unit][0] != UNITS[wanted][0]:
        return 0
    return UNITS[unit][1] - UNITS[wanted][1]


def unit_word_of(heading: str) -> str:
    """The word of a heading that may be its unit: the last, as in `weight_kg` or `Time (s)`.

    A one-word heading must be a plural, since `day` says which day it is, and `days` how many.
    """
    *others, last = re.findall(UNIT_WORD, heading) or [""]
    is_a_rate = "per" in others or "/" in heading.rpartition(last or " ")[0]
    return str(last) if (others or last.endswith("s")) and not is_a_rate else ""


def unit_of_heading(heading: str) -> tuple[str, str] | None:
    """The unit that a column's figures may be in, including the ambiguous `min` and `t`."""
    word = unit_word_of(heading)
    return unit_named({"min": "minute", "t": "tonne"}.get(word, word))
