"""Looking a quantity up in a source's text, without reading most of it closely.

Reading numerals closely costs microseconds each, and a megabyte holds 150,000 of them. So a
passage first lists, with bulk operations on bytes, every magnitude that it could hold. Only a
passage with a magnitude in range is divided, and only a line or two is then read closely.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from tallystick.receipts.columns import with_cells_split
from tallystick.receipts.numerals import (
    GROUP_MARKS,
    SCALES,
    Numeral,
    numerals,
    uses_decimal_comma,
    without_names,
)
from tallystick.receipts.quantities import Quantity

Range = tuple[float, float]

_SIZES = (8_192, 1_024, 96)
_LONGEST_LINE = 400
_SLACK = 1e-12
"""Floats only choose where to look, so a range is widened past their rounding."""

_NUMERIC = bytes(byte if byte in b"0123456789.," else 32 for byte in range(256))
_SWAPPED = bytes.maketrans(b",", b".")
_FLOAT = re.compile(rb"[0-9]*\.?[0-9]+")
_MONTH_AND_DAY = re.compile(rb"-(?<=[12][09][0-9][0-9]-)[01][0-9]-[0-3][0-9](?![0-9.,])")
_ODD_COMMA = re.compile(rb",(?<=[0-9],)(?:(?![0-9]{3}(?![0-9]))[0-9]|(?<=\b0,)|(?<=[0-9]{4},))")
_POINT_GROUPS = re.compile(rb"\.[0-9]{3}[.,][0-9]")
_GROUP_MARK = re.compile(rf"[ {GROUP_MARKS}_](?<=[0-9].)(?<![0-9.]{{4}}.)(?=[0-9]{{3}}(?![0-9]))")
_ZEROED = bytes.maketrans(b"123456789", b"0" * 9)
_SCALE_HINT = re.compile(
    rb"0(?:[kmbt]\b|mm|e[-+0]|[ ]?(?:%s|bn|mn|[x*] ?00\^))"
    % b"|".join(word[:3].encode() for word in SCALES if len(word) > 2)
)
_RARE_MARKS = ("×", "·", "\\", "{,}", "万", "亿", "億")
_BREAK = re.compile(r"\t|[ ,](?<=[^0-9].)")


class Index:
    """The numbers of one text. `name` is its file's, if it has one."""

    def __init__(self, text: str, name: str = "") -> None:
        self.text = text
        self._name = name

    def find(self, quantity: Quantity) -> Iterator[Numeral]:
        """Each numeral of the text that bears the quantity out, in order."""
        ranges = _ranges(quantity)
        for passage in self._passages:
            yield from passage.find(quantity, ranges)

    def count(self, low: float, high: float) -> int:
        """About how many of the text's numbers have a magnitude in this range."""
        return sum(
            bisect_right(each.magnitudes, high) - bisect_left(each.magnitudes, low)
            for each in self._passages
        )

    def line_at(self, offset: int) -> tuple[int, int]:
        end = self.text.find("\n", offset)
        return self.text.rfind("\n", 0, offset) + 1, len(self.text) if end < 0 else end

    @cached_property
    def _passages(self) -> list["_Passage"]:
        text = with_cells_split(self.text, self._name)
        return _divide(text, 0, 0, uses_decimal_comma(text))


class _Passage:
    def __init__(self, text: str, offset: int, depth: int, decimal_comma: bool) -> None:
        self._text = text
        self._offset = offset
        self._depth = depth
        self._decimal_comma = decimal_comma

    def find(self, quantity: Quantity, ranges: list[Range]) -> Iterator[Numeral]:
        magnitudes = self.magnitudes
        if not any(bisect_left(magnitudes, a) < bisect_right(magnitudes, b) for a, b in ranges):
            return
        if self._depth + 1 == len(_SIZES):
            yield from filter(quantity.fits, self._numerals)
            return
        for part in self._parts:
            yield from part.find(quantity, ranges)

    @cached_property
    def magnitudes(self) -> list[float]:
        """Sorted, and holding at least what a close reading would find."""
        raw = self._text.encode("ascii", "replace")
        found = _magnitudes(raw, self._decimal_comma)
        joined, marks = _GROUP_MARK.subn("", self._text)
        if marks:
            found += _magnitudes(joined.encode("ascii", "replace"), self._decimal_comma)
        if _has_scales(self._text, raw):
            for line in self._text.split("\n"):
                if _has_scales(line, line.encode("ascii", "replace")):
                    closely = numerals(line, decimal_comma=self._decimal_comma)
                    found += [abs(float(numeral.value)) for numeral in closely]
        found.sort()
        return found

    @cached_property
    def _parts(self) -> list["_Passage"]:
        return _divide(self._text, self._offset, self._depth + 1, self._decimal_comma)

    @cached_property
    def _numerals(self) -> list[Numeral]:
        visible = without_names(self._text)
        found = list(numerals(visible, decimal_comma=self._decimal_comma, parts=True))
        for numeral in found:
            numeral.start += self._offset
            numeral.end += self._offset
        return found


def _divide(text: str, offset: int, depth: int, decimal_comma: bool) -> list[_Passage]:
    """Cut at line ends, or in a very long line at a gap that is inside no number."""
    passages = []
    start = 0
    while start < len(text):
        goal = start + _SIZES[depth]
        end = text.find("\n", goal, goal + _LONGEST_LINE) + 1
        if not end:
            gap = _BREAK.search(text, goal + _LONGEST_LINE)
            end = gap.end() if gap else len(text)
        passages.append(_Passage(text[start:end], offset + start, depth, decimal_comma))
        start = end
    return passages


def _has_scales(text: str, raw: bytes) -> bool:
    """Whether a number here may be worth other than its digits, as `4.8 million` and `1e6` are."""
    if any(mark in text for mark in _RARE_MARKS):
        return True
    return bool(_SCALE_HINT.search(raw.lower().translate(_ZEROED).replace(b"?", b" ")))


def _magnitudes(raw: bytes, decimal_comma: bool) -> list[float]:
    numeric = _MONTH_AND_DAY.sub(b" ", raw).translate(_NUMERIC)
    found = _floats(numeric.replace(b",", b""))
    odd = b"," in numeric and _ODD_COMMA.search(numeric)
    if odd:
        found += _floats(numeric.replace(b",", b" "))
    if odd or decimal_comma or _POINT_GROUPS.search(numeric):
        found += _floats(numeric.translate(_SWAPPED, b"."))
    return found


def _floats(numeric: bytes) -> list[float]:
    try:
        return list(map(float, numeric.split()))
    except ValueError:
        return list(map(float, _FLOAT.findall(numeric)))


def _ranges(quantity: Quantity) -> list[Range]:
    """Where the magnitude of a numeral that fits must lie."""
    ranges = set()
    for span in quantity.spans:
        low, high = sorted((abs(float(span.low)), abs(float(span.high))))
        ranges.add((0.0 if span.low <= 0 <= span.high else low, high))
    value = float(quantity.numeral.value)
    if quantity.numeral.percent:
        ranges |= {(low / 100, high / 100) for low, high in ranges}
    elif abs(value) < 10:
        rates = (abs(value) * 100, abs(value - 1) * 100)
        ranges |= {(rate - 1e-9, rate + 1e-9) for rate in rates}
    return [(low * (1 - _SLACK), high * (1 + _SLACK)) for low, high in ranges]
