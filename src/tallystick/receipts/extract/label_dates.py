"""The date in a row's label, as far as it can be put in order with others."""

import re
from typing import NamedTuple

from tallystick.receipts.extract.words import MONTH_NAME, MONTHS

_ISO = re.compile(r"\b((?:19|20)[0-9]{2})[-/]([01][0-9])(?:[-/]([0-3][0-9]))?\b")
_YEAR = re.compile(r"\b(?:19|20)[0-9]{2}\b")
_MONTH = re.compile(rf"\b(?:{MONTH_NAME})\b")
_QUARTER = re.compile(r"\bQ([1-4])\b")
_DAY = re.compile(r"\b[0-3]?[0-9]\b")
_IN_FIGURES = re.compile(r"\b[0-9]{1,2}[./-][0-9]{1,2}[./-][0-9]{2,4}\b")


class Date(NamedTuple):
    """A part that the label leaves out is 0."""

    year: int
    month: int = 0
    day: int = 0


def date_in(label: str) -> Date | None:
    """None also for `03/04/2026`, where the day can't be told from the month."""
    if iso := _ISO.search(label):
        return Date(*(int(part or 0) for part in iso.groups()))
    if _IN_FIGURES.search(label):
        return None
    year = int(found[0]) if (found := _YEAR.search(label)) else 0
    if named := _MONTH.search(label):
        month = [each[:3] for each in MONTHS].index(named[0][:3].lower()) + 1
        return Date(year, month, int(day[0]) if (day := _DAY.search(label)) else 0)
    if quarter := _QUARTER.search(label):
        return Date(year, 3 * int(quarter[1]))
    return Date(year) if year else None


def has_a_date(text: str) -> bool:
    return bool(date_in(text) or _IN_FIGURES.search(text))
