"""Choosing each column's type from the shapes of its cells."""

import re
from collections import Counter
from dataclasses import replace

from tallystick.tables.columns import patterns
from tallystick.tables.columns.cell_kinds import VALUES, Kind
from tallystick.tables.columns.dates import (
    are_months,
    read_date_numbers,
    read_dates,
    read_times,
    settled_order,
)
from tallystick.tables.columns.decimal_marks import settled_mark
from tallystick.tables.columns.doubts import with_doubts
from tallystick.tables.columns.numbers import read_numbers
from tallystick.tables.columns.order_doubts import order_doubt
from tallystick.tables.columns.reading import Reading
from tallystick.tables.columns.shapes import Shape
from tallystick.tables.sql.quoting import literals
from tallystick.tables.table import Conventions, RawTable
from tallystick.tables.words import (
    CODE_HEADER,
    IP_HEADER,
    MONEY_HEADER,
    OUTLINE_HEADER,
    POSITION_HEADER,
    TAX_LINE,
    TOTAL,
)

# A column is text if more than these shares of its cells don't fit its type. Codes such as "A103"
# weigh more than words such as "pending", as ids mix digits and letters and amounts don't.
_MAX_CODES = 0.1
_MAX_OTHERS = 0.5
_MAX_KINDS_OF_WORD = 5
_EMPTY_CELLS = patterns.EMPTY_MARKERS | {"-"}
_NUMERIC_DATE = re.compile(r"(?<![\d/-])([0-3]?\d)[-/]([0-3]?\d)[-/](?:19|20)\d\d\b")
_IP_ADDRESS = re.compile(r"(\d{1,3}\.){3}([01]\d\d|2[0-4]\d|25[0-5])")


def choose_readings(
    raw: RawTable, shapes: dict[int, list[Shape]], given: Conventions
) -> tuple[dict[int, Reading], Conventions]:
    """How to read each column, and the conventions that this table's own cells prove.

    `given` are the conventions of the glob's other files, and apply where this table proves none.
    """
    kinds = {index: _kind(raw.names[index], found) for index, found in shapes.items()}
    own = Conventions.agreed([_settled(kinds[index], found) for index, found in shapes.items()])
    conventions = Conventions(
        own.decimal_mark or given.decimal_mark, own.date_order or given.date_order
    )
    likely_order = _likely_order(raw, shapes, conventions)
    readings: dict[int, Reading] = {}
    for index, found in shapes.items():
        name = raw.names[index]
        match kinds[index]:
            case "number":
                reading = read_date_numbers(name, found) or read_numbers(
                    name, found, conventions.decimal_mark, raw.separator
                )
            case "date":
                reading = read_dates(name, found, conventions.date_order, likely_order)
            case "time":
                reading = read_times(name, found)
            case "boolean":
                reading = _read_booleans()
            case _:
                has_formulas = any(shape.example == patterns.UNCALCULATED for shape in found)
                reading = Reading(
                    "text", has_formulas=has_formulas, order_doubt=order_doubt(name, found)
                )
        markers = [s.example for s in found if s.example.lower() in _EMPTY_CELLS]
        if markers and reading.type != "text":
            reading = replace(
                reading, notes=(*reading.notes, f'has "{markers[0]}" for empty cells')
            )
        readings[index] = with_doubts(name, found, reading)
    return readings, own


def _settled(kind: Kind, shapes: list[Shape]) -> Conventions:
    """The conventions that one column's own cells prove."""
    return Conventions(
        settled_mark(shapes) if kind == "number" else "",
        settled_order(shapes) if kind == "date" else "",
    )


def _kind(name: str, shapes: list[Shape]) -> Kind:
    counts: Counter[Kind] = Counter()
    for shape in shapes:
        if shape.kind in VALUES:
            counts[shape.kind] += shape.count
    if not counts or _are_outline_numbers(name, shapes) or _are_ip_addresses(name, shapes):
        return "text"
    kind, count = counts.most_common(1)[0]
    others = [
        s for s in shapes if s.kind not in (kind, "placeholder") and not TOTAL.search(s.example)
    ]
    # An invoice's last labels are often in its column of prices.
    if kind == "number" and any(TOTAL.search(shape.example) for shape in shapes):
        others = [s for s in others if s.count > 1 or not TAX_LINE.fullmatch(s.example)]
    other_count = sum(shape.count for shape in others)
    codes = sum(s.count for s in others if s.kind == "text" and re.search(r"\d", s.example))
    total = count + other_count
    if kind == "number" and (_are_codes(name, shapes, other_count) or are_months(name, shapes)):
        return "text"
    is_mixed = len(others) > _MAX_KINDS_OF_WORD and other_count > 2 * _MAX_CODES * total
    if other_count >= _MAX_OTHERS * total or codes > max(1, _MAX_CODES * total) or is_mixed:
        return "text"
    return kind


def _are_outline_numbers(name: str, shapes: list[Shape]) -> bool:
    """Whether the column numbers sections, as 1.1, 1.2 … 1.10 do, and so must stay text."""
    numbered = [s for s in shapes if re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,3})+", s.example)]
    if OUTLINE_HEADER.fullmatch(name):
        return bool(numbered)
    # Amounts would be written 1.20 and 1.10, or 1.2 and 1.1. So 1.2 beside 1.10 is an outline.
    has_ten = any(s.second.low == 10 and len(s.example.split(".")[1]) == 2 for s in numbered)
    has_ones = any(len(s.example.split(".")[1]) == 1 for s in numbered)
    return has_ten and has_ones and bool(POSITION_HEADER.fullmatch(name))


def _are_ip_addresses(name: str, shapes: list[Shape]) -> bool:
    """Whether every number is like 192.168.100.200, with four parts of at most 255.

    Round billions, such as 150.000.000.000, fit too. So a part with a leading zero, or a first
    part of one digit, needs a header.
    """
    numbers = [shape for shape in shapes if shape.kind == "number"]
    if not numbers or not all(_IP_ADDRESS.fullmatch(shape.example) for shape in numbers):
        return False
    if any(max(s.first.high, s.second.high, s.third.high) > 255 for s in numbers):
        return False
    is_plain = all(
        s.first.low >= 10 and min(s.second.low, s.third.low, int(s.example[-3:])) >= 100
        for s in numbers
    )
    return not MONEY_HEADER.search(name) and (is_plain or bool(IP_HEADER.search(name)))


def _are_codes(name: str, shapes: list[Shape], other_count: int) -> bool:
    """Whether the numbers are ids, postcodes or phone numbers, which would lose part as numbers."""
    numbers = [shape for shape in shapes if shape.kind == "number"]
    texts = [shape.example.lstrip(patterns.NATIVE) for shape in numbers]
    is_whole = all(re.fullmatch(r"\+?[\d ]+", text) for text in texts)
    if is_whole and any(shape.has_leading_zero for shape in numbers):
        return True
    if all(re.fullmatch(r"\+\d[\d ]{8,}", text) for text in texts):
        return True
    # In a code such as "1.10" or "12E3", the zero and the letter must be kept.
    has_marks = not all(re.fullmatch(r"-?\d+(\.0+)?", text) for text in texts)
    return bool(CODE_HEADER.search(name)) and (other_count > 0 or has_marks)


def _likely_order(raw: RawTable, shapes: dict[int, list[Shape]], conventions: Conventions) -> str:
    """The order of day and month that the file's separator, currencies, titles and clock suggest.

    A title is only a hint, since the date of an export may be written by another program.
    """
    examples = " ".join([*raw.names, *(s.example for found in shapes.values() for s in found[:5])])
    if raw.separator == ";" or conventions.decimal_mark == "," or re.search("[£€₹]", examples):
        return "dmy"
    dates = _NUMERIC_DATE.findall(raw.titles)
    day_first, month_first = (any(int(date[at]) > 12 for date in dates) for at in (0, 1))
    if day_first != month_first:
        return "dmy" if day_first else "mdy"
    return "mdy" if re.search(r"\$|\d [AP]M", examples) else ""


def _read_booleans() -> Reading:
    words = patterns.BOOLEANS
    position = f"list_position([{literals(words)}], lower(trim({{cell}})))"
    return Reading("boolean", f"{list(words.values())}[{position}]")
