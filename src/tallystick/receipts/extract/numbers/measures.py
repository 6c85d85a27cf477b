"""What a figure measures: `money`, `percent`, `time`, `mass` and so on, or "" if nothing says."""

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.numbers.currencies import currency_names
from tallystick.receipts.extract.numbers.numerals import Numeral
from tallystick.receipts.extract.numbers.units import UNIT_WORD, unit_named, unit_of_heading
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import MONEY_WORDS, RATE_WORDS

# In a program's `revenue 500 days 30`, the word labels the next figure and is not a unit.
_WORD_AFTER = lazy_pattern(
    rf"\**[ -]?(?:business |working )?({UNIT_WORD})\b(?![ :=]+[-{SYMBOLS}0-9])"
)
_UNCLEAR_UNITS = {"G", "c", "Ft", "hour", "day", "week", "month", "mo", "year"}


def measure_of(numeral: Numeral, after: str) -> str:
    if numeral.percent or numeral.currency or numeral.in_cents:
        return "percent" if numeral.percent else "money"
    word = _WORD_AFTER.match(after)
    if word and currency_names(word[1]):
        return "money"
    # `480G` and `45 c` may mean several things, and `45 day` may be a rate for the day.
    is_clear = word and word[1] not in _UNCLEAR_UNITS
    return _measured_in(unit_named(word[1]) if word and is_clear else None)


def measure_of_key(key: str, outer_key: str) -> str:
    """What a JSON field measures, by its key or by its record's key, such as `prices`."""
    if terms(key) & RATE_WORDS:
        return "percent"
    keys = f"{key} {outer_key}"
    if terms(keys) & MONEY_WORDS or currency_names(keys):
        return "money"
    return _measured_in(unit_of_heading(key))


def _measured_in(unit: tuple[str, str] | None) -> str:
    """What the unit measures. Months and years count as time, though their length varies."""
    return unit[0].replace("calendar", "time") if unit else ""
