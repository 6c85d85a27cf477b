"""Dates and figures that stay text, where April comes before January and 96K after 1.25M."""

import re

from tallystick.core.currencies import CURRENCY
from tallystick.core.wording import quoted
from tallystick.tables.columns.patterns import PARTIAL_DATE
from tallystick.tables.columns.shapes import Shape
from tallystick.tables.sql.quoting import identifier, literal
from tallystick.tables.words import CODE_HEADER, ID_HEADER

_STARTS_AS_A_DATE = re.compile(r"(?:\d\d?[-/.]\d\d?[-/.](?:19|20)|\d\d[-/.]\d\d[-/.])\d\d\b.*")
# A single capital, as in seat 12A, makes it a name and not a number, unless it is a scale like K.
_FIGURE = re.compile(
    rf"(?P<bound>[<>~≈])?[-+]? ?(?:{CURRENCY})? ?(?P<whole>(?!0\d)\d[\d,]*)(?:\.\d+)?"
    r"(?P<rest> ?[KMBT+]?|[a-z]{1,14}| [^\W\d_]{1,14})"
)
_DECIMALS = re.compile(r"\d[.,]\d")
_SCALES = {"k", "m", "b", "t", "bn", "mn", "mio", "million", "billion"}


def order_doubt(name: str, shapes: list[Shape]) -> str:
    """The warning for a query that sorts this column of text, or ""."""
    if dates := _most(shapes, PARTIAL_DATE):
        return (
            f"has dates such as {quoted(dates[0].string)} that lack a day or a year, so they are "
            "compared as text and not by time. Order by _row to keep the file's order, or by the "
            f"likes of strptime({identifier(name)}, {literal(_strptime_format(dates[0].string))})"
        )
    if CODE_HEADER.search(name) or ID_HEADER.search(name):
        return ""
    if dates := _most(shapes, _STARTS_AS_A_DATE):
        return (
            f"has values such as {quoted(dates[0].string)} that were not read as dates, so they "
            "are compared as text and not by time. strptime() can read them"
        )
    numbers = [each for each in shapes if each.kind == "number"]
    others = [each.example for each in shapes if each.kind not in ("number", "placeholder")]
    has_decimals = any(_DECIMALS.search(each.example) for each in numbers)
    if others and has_decimals and 2 * _count(numbers) > _count(shapes):
        return (
            f"was read as text, for cells such as {quoted(others[0])}, so its numbers are not "
            "compared by size. try_cast() can read them"
        )
    figures = _most(shapes, _FIGURE)
    example = next((each.string for each in figures if each["rest"] or each["bound"]), "")
    if example and len(set(map(_size, figures))) > 1:
        return (
            f"has values such as {quoted(example)} that were not read as numbers, so they are "
            "compared as text and not by size"
        )
    return ""


def _most(shapes: list[Shape], pattern: re.Pattern[str]) -> list[re.Match[str]]:
    """A match for each shape that fits, if over half of the cells do."""
    matches = ((pattern.fullmatch(shape.example), shape.count) for shape in shapes)
    found = [(match, count) for match, count in matches if match]
    is_most = 2 * sum(count for _, count in found) > _count(shapes)
    return [match for match, _ in found] if is_most else []


def _count(shapes: list[Shape]) -> int:
    return sum(shape.count for shape in shapes)


def _size(figure: re.Match[str]) -> tuple[int, str]:
    """A figure's digit count and scale. Figures that share both sort correctly as text."""
    rest = figure["rest"].strip().lower()
    return len(figure["whole"]), rest if rest in _SCALES and len(figure[0]) > 2 else ""


def _strptime_format(example: str) -> str:
    """A spreadsheet writes a month and its year as `Jan-25`, and people write a day as `Jan 25`."""

    def code(part: re.Match[str]) -> str:
        if not part[0].isdigit():
            return "%b" if len(part[0]) == 3 else "%B"
        if len(part[0]) == 4:
            return "%Y"
        if not any(map(str.isalpha, example)):
            return "%m"
        return "%y" if example[: part.start()].endswith(("-", "'")) else "%d"

    return re.sub(r"\d+|[^\W\d]+", code, example)
