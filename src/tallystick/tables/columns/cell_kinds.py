"""What one cell looks like, before its column's type is known."""

import re
from functools import lru_cache
from typing import Literal

from tallystick.tables.columns import patterns

Kind = Literal["empty", "placeholder", "number", "date", "time", "boolean", "text"]

VALUES: frozenset[Kind] = frozenset({"number", "date", "time", "boolean"})
MAX_VALUE_CHARS = 60

_YEAR = re.compile(rf"{patterns.NATIVE}?(19|20)\d\d")
_PERIOD = re.compile(
    rf"{_YEAR.pattern}(?:[-/]\d\d?|[- ]?[QMWH]\d\d?|[- ](?:{patterns.MONTH}))?"
    rf"|(?:Q\d|{patterns.MONTH})[- ]\d{{4}}",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> Kind:
    if cell.startswith(patterns.NATIVE):
        return "number"
    if len(cell) > MAX_VALUE_CHARS or patterns.THOUSANDS.fullmatch(cell):
        return "text"
    text = patterns.plain(cell)
    lower = text.lower()
    if not text:
        return "empty"
    if lower in patterns.EMPTY_MARKERS or patterns.PLACEHOLDERS.fullmatch(lower):
        return "placeholder"
    if lower in patterns.BOOLEANS:
        return "boolean"
    if any(pattern.fullmatch(text) for pattern in patterns.NUMBER.values()):
        return "number"
    if any(pattern.fullmatch(lower) for pattern in patterns.DATE.values()):
        return "date"
    return "time" if patterns.DURATION.fullmatch(lower) else "text"


def is_year(cell: str) -> bool:
    return bool(_YEAR.fullmatch(cell))


def is_period(cell: str) -> bool:
    """Whether the cell is a date, a year, or a quarter or a month of a year."""
    return kind_of(cell) == "date" or bool(_PERIOD.fullmatch(cell))


def is_data_value(cell: str) -> bool:
    """Whether the cell is a value that no header would hold. A year may head a column."""
    return kind_of(cell) in VALUES and not is_year(cell)
