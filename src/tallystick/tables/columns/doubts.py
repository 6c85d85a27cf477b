"""Warnings for values that parse, but may not mean what they seem to."""

import re
from dataclasses import replace

from tallystick.core.wording import quoted
from tallystick.tables.columns.patterns import DATE, NATIVE
from tallystick.tables.columns.reading import Reading
from tallystick.tables.columns.shapes import Range, Shape
from tallystick.tables.table import MarkedCells
from tallystick.tables.words import (
    CODE_HEADER,
    COUNT_HEADER,
    ID_HEADER,
    LONG_ID_HEADER,
    MONEY_HEADER,
)

# A spreadsheet shortens a number of 12 digits or more, to at most five decimals.
_SHORTENED = re.compile(r"[1-9]([.,]\d{1,5})?E\+(1[1-9]|[23]\d)")
_MISSING_CODE = re.compile(r"-(9{3,}|99(?=[.,]9))(?:[.,](?:0+|9+))?")
_RECENT_YEARS = range(20, 30)
_MAX_YEARS_APART = 8


def with_doubts(name: str, shapes: list[Shape], reading: Reading) -> Reading:
    doubts = [_shortened_ids(name, shapes)]
    marked = reading.marked
    is_money = reading.currency or MONEY_HEADER.search(name)
    if reading.type in ("date", "timestamp"):
        doubts += [_year_first(shapes), _swapped_by_spreadsheet(shapes)]
    elif reading.type != "text" and not is_money and (code := _missing_code(shapes)):
        doubts.append(code.doubt)
        marked += (code,)
    return replace(reading, doubts=(*reading.doubts, *filter(None, doubts)), marked=marked)


def _shortened_ids(name: str, shapes: list[Shape]) -> str:
    """A warning for ids such as barcodes, which a spreadsheet saves to CSV as `4.00638E+12`."""
    is_id = any(each.search(name) for each in (CODE_HEADER, ID_HEADER, LONG_ID_HEADER))
    if not is_id or COUNT_HEADER.search(name) or MONEY_HEADER.search(name):
        return ""
    found = [shape.example for shape in shapes if _SHORTENED.fullmatch(shape.example)]
    if not found:
        return ""
    return (
        f"has values such as {quoted(found[0])}, as a spreadsheet saves a long number without "
        "its last digits. If they are ids, different ones may now be equal: export the file "
        "again, and don't save it from a spreadsheet"
    )


def _missing_code(shapes: list[Shape]) -> MarkedCells | None:
    """Marks -999 or -9999 among much smaller values, which instruments write for missing data."""
    numbers = [shape for shape in shapes if shape.kind == "number"]
    if len(numbers) < 2:
        return None
    largest = max(numbers, key=lambda shape: shape.first.low)
    code = _MISSING_CODE.fullmatch(largest.example.lstrip(NATIVE))
    if not code or largest.first.low != int(code[1]):
        return None
    others = [shape for shape in numbers if shape is not largest]
    if any(2 * shape.first.high > largest.first.low for shape in others):
        return None
    # One -999 among other negative amounts is most likely a purchase.
    negatives = (s.first.high for s in others if s.example.lstrip(NATIVE).startswith("-"))
    if largest.count == 1 and 100 * max(negatives, default=0) > largest.first.low:
        return None
    return MarkedCells(
        f"has {code[0]} among much smaller values, which may be a code for a missing one. It "
        "counts as a number unless a filter leaves it out",
        f"-{code[1]}",
        is_shown=True,
        missing_code=-int(code[1]),
    )


def _year_first(shapes: list[Shape]) -> str:
    """A warning for `24-01-15` and `24-02-27`, which read day first would be years apart."""
    dates = [(s, m) for s in shapes if (m := DATE["numeric"].fullmatch(s.example.lower()))]
    if not dates or any(len(match[3]) > 2 or s.second.high > 12 for s, match in dates):
        return ""
    firsts = {int(end) for shape, _ in dates for end in shape.first}
    lasts = {int(end) for shape, _ in dates for end in shape.third}
    are_years = firsts.issubset(_RECENT_YEARS) and max(firsts) - min(firsts) <= 2
    if not are_years or max(lasts) > 31 or max(lasts) - min(lasts) <= _MAX_YEARS_APART:
        return ""
    return (
        f"has dates such as {quoted(dates[0][0].example)}, which were read day first but may start "
        "with the year. make_date(2000 + day(d), month(d), year(d) % 100) gives that reading"
    )


def _swapped_by_spreadsheet(shapes: list[Shape]) -> str:
    """A warning for a sheet that was opened with the wrong order of day and month.

    The spreadsheet then turns 05/01/2024 into the wrong date, and leaves 15/01/2024 as text.
    """
    stored = [s for s in shapes if DATE["ymd"].fullmatch(s.example.lower())]
    texts = [s for s in shapes if DATE["numeric"].fullmatch(s.example.lower())]
    if not (stored and texts) or any(shape.third.high > 12 for shape in stored):
        return ""
    # About three days in five are over 12, so a swap leaves many texts.
    if 2 * sum(shape.count for shape in texts) < sum(shape.count for shape in stored):
        return ""
    # If they were swapped, their days are months, and fit the months of the texts better.
    months = [min(shape.first, shape.second) for shape in texts]
    swapped = _overhang([shape.third for shape in stored], months)
    if 2 * swapped > _overhang([shape.second for shape in stored], months):
        return ""
    if any(max(shape.first.low, shape.second.low) <= 12 for shape in texts):
        return ""
    return (
        f"has dates such as {quoted(stored[0].example)}, none with a day over 12, beside texts "
        f"such as {quoted(texts[0].example)}. A spreadsheet may have swapped the day and month of "
        "the former: if(day(d) <= 12, make_date(year(d), day(d), month(d)), d) swaps them back"
    )


def _overhang(ranges: list[Range], bounds: list[Range]) -> float:
    """How far the ranges reach below and above all the bounds."""
    below = min(each.low for each in bounds) - min(each.low for each in ranges)
    above = max(each.high for each in ranges) - max(each.high for each in bounds)
    return max(below, 0) + max(above, 0)
