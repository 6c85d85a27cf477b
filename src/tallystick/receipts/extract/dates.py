"""Dates and years: their patterns, and the date in a label, so that labels can be put in order."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import (
    FOREIGN_MONTH_NAME,
    MONTH_NAME,
    MONTHS,
    OTHER_MONTH_NAME,
)

YEAR = lazy_pattern(r"(?:19|20)[0-9]{2}")
WHOLE_YEAR = rf"{YEAR.pattern}(?![0-9]|[.,][0-9])"
"""A pattern for a year that is not the start of a longer number."""

PERIOD = lazy_pattern(
    rf"\b(?:{MONTH_NAME}|Sept|Q[1-4]|{YEAR.pattern}(?:[-/][01][0-9](?:[-/][0-3][0-9])?)?)\b"
    r"(?![.,][0-9])"
)
"""A month, a quarter, a year or a date."""

_ANY_MONTH = rf"(?:{MONTH_NAME}|{OTHER_MONTH_NAME})\b"
_DAY_IN_PROSE = r"(?:3[01]|[12][0-9]|0?[1-9])(?:st|nd|rd|th)?(?![0-9%]|[.,][0-9])"
_DAYS = rf"{_DAY_IN_PROSE}(?:(?:\ ?[-–]\ ?|\ (?:and|to)\ ){_DAY_IN_PROSE})?"
DATE_WITH_A_MONTH = rf"""(?x)
      \b{_ANY_MONTH}\.?\ {_DAYS}(?:,?\ {WHOLE_YEAR})?
    | (?<![\w.,{SYMBOLS}]){_DAYS}\.?[ -](?:of\ |de\ )?(?:{_ANY_MONTH}|(?:{FOREIGN_MONTH_NAME})\b)
      (?:[ ,-]{{1,2}}{WHOLE_YEAR})?
    """
"""A pattern for `March 3, 2026` or `3 to 5 March`."""

_MONTH_STARTS = {name[:3] for name in f"{MONTH_NAME}|{OTHER_MONTH_NAME}".split("|")}
_MONTH_HINTS = (*_MONTH_STARTS, *FOREIGN_MONTH_NAME.split("|"))
_ISO = lazy_pattern(rf"\b({YEAR.pattern})[-/]([01][0-9])(?:[-/]([0-3][0-9]))?\b")
_YEAR = lazy_pattern(rf"\b{YEAR.pattern}\b")
_MONTH = lazy_pattern(rf"\b(?:{MONTH_NAME})\b")
_QUARTER = lazy_pattern(r"\bQ([1-4])\b")
_ORDINALS = ("first", "second", "third", "fourth")
_ANY_QUARTER = lazy_pattern(rf"{_QUARTER.pattern}|\b(?i:({'|'.join(_ORDINALS)})) quarter")
_UNTIL = "(?: ?[-–] ?| to | through )"
_YEARS = lazy_pattern(rf"\b({YEAR.pattern}){_UNTIL}({YEAR.pattern})\b")
_MONTHS = lazy_pattern(rf"\b({MONTH_NAME}){_UNTIL}({MONTH_NAME})\b")
_MONTH_OF_A_DATE = lazy_pattern(r"\b[12][0-9]{3}-(0[1-9]|1[0-2])-[0-3][0-9]")
_DAY = lazy_pattern(r"\b[0-3]?[0-9]\b")
_IN_FIGURES = lazy_pattern(r"\b[0-9]{1,2}[./-][0-9]{1,2}[./-][0-9]{2,4}\b")


class Date(NamedTuple):
    """A part that the label leaves out is 0."""

    year: int
    month: int = 0
    day: int = 0


def date_in(label: str) -> Date | None:
    """The label's date, or None. `03/04/2026` is None, as its day can't be told from its month."""
    if iso := _ISO.search(label):
        return Date(*(int(part or 0) for part in iso.groups()))
    if _IN_FIGURES.search(label):
        return None
    year = int(found[0]) if (found := _YEAR.search(label)) else 0
    if named := _MONTH.search(label):
        month = _month_number(named[0])
        return Date(year, month, int(day[0]) if (day := _DAY.search(label)) else 0)
    if quarter := _QUARTER.search(label):
        return Date(year, 3 * int(quarter[1]))
    return Date(year) if year else None


def has_a_date(text: str) -> bool:
    return bool(date_in(text) or _IN_FIGURES.search(text))


def names_a_day(text: str) -> bool:
    """Whether the text names a day, as `3 March` does and `March` doesn't."""
    return bool(
        re.search(DATE_WITH_A_MONTH, text)
        or _IN_FIGURES.search(text)
        or any(day for *_, day in _ISO.findall(text))
    )


def is_named_in(label: str, texts: Iterable[Terms]) -> bool:
    """Whether one text has all the label's words. A date is often given without its year."""
    words = {each for each in terms(label) if not YEAR.fullmatch(each)} or terms(label)
    return bool(words) and any(words <= each for each in texts)


def months_of_dates(text: str) -> set[str]:
    """The names of the months in the text's ISO dates."""
    return {MONTHS[int(each) - 1] for each in _MONTH_OF_A_DATE.findall(text)}


def may_name_a_month(text: str) -> bool:
    """Whether the text may name a month. This is far quicker than searching for a date."""
    return any(each in text for each in _MONTH_HINTS)


def periods_within(text: str) -> list[str]:
    """The years of `2019–2022`, and the months of `Q2` or `July to September`. A range's last year
    and first month are left out; the text already names them.
    """
    found = [str(n) for a, b in _YEARS.findall(text)[:1] for n in range(int(a), int(b))]
    for first, last in _MONTHS.findall(text)[:1]:
        found += MONTHS[_month_number(first) : _month_number(last)]
    for digit, word in _ANY_QUARTER.findall(text):
        quarter = int(digit) if digit else _ORDINALS.index(word.lower()) + 1
        found += MONTHS[3 * quarter - 3 : 3 * quarter]
    return found


def _month_number(name: str) -> int:
    return [each[:3] for each in MONTHS].index(name[:3].lower()) + 1
