"""The words and units that shift a number by a power of ten."""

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

_UNIT_WORDS = {
    "time": {0: "s sec secs second seconds", -3: "ms millisecond milliseconds", -6: "µs", -9: "ns"},
    "length": {
        3: "km kilometres kilometers",
        0: "m metres meters",
        -2: "cm centimetres centimeters",
        -3: "mm millimetres millimeters",
    },
    "mass": {6: "tonnes", 3: "kg kilograms", 0: "g grams", -3: "mg milligrams"},
    "volume": {0: "L l litres liters", -3: "mL ml"},
    "power": {9: "GW", 6: "MW", 3: "kW", 0: "W watts"},
    "energy": {9: "GWh", 6: "MWh", 3: "kWh", 0: "Wh"},
    "frequency": {9: "GHz", 6: "MHz", 3: "kHz", 0: "Hz"},
    "size": {12: "TB", 9: "GB", 6: "MB", 3: "KB kB"},
}
UNITS = {
    word: (measure, power)
    for measure, powers in _UNIT_WORDS.items()
    for power, words in powers.items()
    for word in words.split()
}
"""Each with what it measures, and its power of ten."""


def shift(unit: str | None, wanted: str | None) -> int:
    """The power of ten that turns 2317 ms into 2.317 s."""
    if not unit or not wanted or UNITS[unit][0] != UNITS[wanted][0]:
        return 0
    return UNITS[unit][1] - UNITS[wanted][1]
