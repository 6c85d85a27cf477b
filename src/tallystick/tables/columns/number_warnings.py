"""Warnings for a column of numbers whose cells differ in unit, currency or sign."""

import re

from tallystick.core.currencies import CURRENCY_CODES, currency_in
from tallystick.core.wording import listed, quoted
from tallystick.tables.columns import patterns
from tallystick.tables.columns.patterns import NATIVE
from tallystick.tables.columns.shapes import Shape
from tallystick.tables.words import COUNT_HEADER

_PIECES = ("pcs", "pc", "Stk", "units")
_HOURS = ("h", "hr", "hrs", "hours")


def mixed_units_warning(name: str, shapes: list[Shape], units: list[str]) -> str:
    if len(units) > 1:
        return f"mixes the units {listed(units)}, which were dropped and not converted"
    # A whole number up to 100 may be a percentage that lacks its sign.
    bare = [s for s in shapes if "%" not in s.example and (s.second.high or s.first.high > 100)]
    if units == ["%"] and bare:
        example = quoted(bare[0].example.lstrip(NATIVE))
        return f"mixes percentages with plain numbers, such as {example}"
    bare = [s for s in shapes if s.first.high and not re.search(patterns.UNIT_AT_END, s.example)]
    # One bare number among many with the unit is most often their total, but not $950 beside $2m.
    allowed = 0 if any(currency_in(s.example) for s in bare) else 1
    if units and units != ["%"] and sum(s.count for s in bare) > allowed:
        if _is_the_unit_of(name, units[0]):
            return ""
        return f"has the unit {units[0]} in only some cells. It was dropped and not converted"
    return ""


def _is_the_unit_of(name: str, unit: str) -> bool:
    """Whether the header implies the unit, as `weight_kg`, `hours` and `qty` (pieces) do."""
    last = re.split(r"[\s_(\[]", name.strip(" )]"))[-1]
    if unit in _PIECES:
        return bool(COUNT_HEADER.search(name))
    # `m` may be metres in the cells and millions in the heading.
    return (last == unit != "m") or (unit in _HOURS and last.lower() in _HOURS)


def percentages_warning(shapes: list[Shape]) -> str:
    """A warning for a few percentages among amounts, such as a report's margin row, or ""."""
    marked = [s for s in shapes if "%" in s.example]
    bare = [s for s in shapes if "%" not in s.example and s.is_nonzero]
    # Small numbers may be rates too, which `mixed_units_warning` deals with.
    are_amounts = any(s.first.high > 100 for s in bare)
    if not are_amounts or sum(s.count for s in marked) > sum(s.count for s in bare):
        return ""
    return (
        f"mixes percentages with plain numbers: {quoted(marked[0].example.lstrip(NATIVE))} was "
        "read without its sign, and counts like the others unless a filter leaves its row out"
    )


def foreign_currency_warning(name: str, shapes: list[Shape], currencies: list[str]) -> str:
    """A warning for a few amounts like `10 EUR` among bare ones, maybe in the home currency.

    Accountants put a sign such as `$` on only the first row and the total, so only a code counts.
    """
    marked = [s for s in shapes if currency_in(s.example)]
    bare = sum(s.count for s in shapes if s.is_nonzero and s not in marked)
    if len(currencies) != 1 or currencies[0] not in CURRENCY_CODES:
        return ""
    if bare <= sum(s.count for s in marked) or currency_in(name):
        return ""
    if any(currencies[0] not in s.example or s.example.startswith(NATIVE) for s in marked):
        return ""
    return (
        f"names a currency in only some cells, such as {quoted(marked[0].example)}, so the others "
        "may be in another. None was converted"
    )


def credits_warning(shapes: list[Shape]) -> str:
    """A warning for credits such as `+100` among unsigned amounts, which may be debits, or ""."""
    marked = [s for s in shapes if re.search(patterns.CREDIT, s.example)]
    unsigned = [s for s in shapes if s not in marked and s.is_nonzero]
    amounts = (s for s in shapes if s.is_nonzero)
    if not (marked and unsigned) or any(re.search(patterns.NEGATIVE, s.example) for s in amounts):
        return ""
    return (
        f"marks only some amounts as credits, such as {quoted(marked[0].example)}, so the "
        "others may be debits. All were read as positive"
    )
