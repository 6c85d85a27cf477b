"""Looking a quantity up in a source's text, without reading most of it.

A megabyte holds 150,000 numerals, and even `float` on each takes too long. So the search goes by
leading digits, drops what is plainly of another size, and reads closely only what is left.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.cell_separators import with_cells_split
from tallystick.receipts.extract.numbers.numerals import (
    Numeral,
    in_ascii_digits,
    numerals,
    uses_decimal_comma,
    without_names,
)
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.numbers.units import SCALES
from tallystick.receipts.extract.numbers.value_ranges import scales_named, speaks_of_loss

_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
_ZEROS = re.compile(rb"(?:(?<![0-9])0,)?[0.]*\Z")
_REACH = 120
"""How far to look on either side of a number for a date, URL or name that contains it."""

_SHORT = 200
"""Reading a text this short is quicker than compiling a search for it."""

_SEARCHES_FOR_A_READING = 100
_LONGEST_TOKEN = 400
_HEADING = 300
_NEIGHBOURS = 24
_SAMPLE = 1_000
_SKIMMED = lazy_pattern(r"(?<![\w.#/])(?<![0-9]:)(?<!\w-)[0-9]++(?:\.[0-9]++)?+(?![-:/.][0-9])")
_POINT_MARKS = str.maketrans("", "", ",")
_COMMA_MARKS = str.maketrans(",", ".", ".")
_SCALE_WORDS = "|".join(word for word in SCALES if word.isascii()).encode()
_SIGN = re.compile(rb"[-?(][^\t\n]*\Z|[0.]{12}")
_SIGN_AFTER = re.compile(rb"[0-9.,' ?%]{1,24}+-")
_MINUS = re.compile(rb"-(?:(?<![0-9]-)|(?![0-9]))")
_TINY = re.compile(rb"[eE](?<=[0-9].)-[0-9]")
_GROUP = re.compile(rb"[0-9]{2,3}(?:\.[0-9]+)?")
_TOKEN = re.compile(
    rb"""[0-9.,]*[0-9]
    (?: (?P<stamp>-[01][0-9]-[0-3][0-9]\b|:[0-5][0-9]:[0-5][0-9]\b)
      | (?P<more>[ _'][0-9]{3}(?![0-9]) | [eE][-+?0-9] | [{\\?] | \ ?[x*?\\])
      | (?=\ ?(?P<scale>(?i:%s))\b)
    )?"""
    % _SCALE_WORDS,
    re.VERBOSE,
)


class Index:
    """The numbers of one text. `name` is its file name, if it has one.

    `is_plain` means that we wrote the text ourselves, with decimal points and tabs between cells.
    """

    def __init__(self, text: str, name: str = "", *, is_plain: bool = False) -> None:
        self._is_plain = is_plain
        self.text = in_ascii_digits(text)
        self._name = name
        self._read: dict[tuple[int, int], list[Numeral]] = {}
        self.is_short = len(text) <= _SHORT
        self._allowance = 0 if self.is_short else len(text)

    def find(self, quantity: Quantity) -> Iterator[Numeral]:
        """Each numeral of the text that matches the quantity, perhaps more than once.

        Once reading around the hits has cost as much as a full read, the whole text is read, once.
        """
        if self.is_short and not self._has_digits_of(quantity):
            return
        # Each search scans the whole text, though far more quickly than reading does.
        self._allowance -= len(self.text) // _SEARCHES_FOR_A_READING
        if self._allowance > 0:
            for at in self._hits(quantity):
                around = (each for each in self._numerals_near(at) if each.start <= at < each.end)
                yield from filter(quantity.fits, around)
                if self._allowance <= 0:
                    break
        if self._allowance <= 0:
            sizes, found = self._by_size
            for low, high in quantity.size_ranges:
                near = range(bisect_left(sizes, low), bisect_right(sizes, high))
                yield from filter(quantity.fits, map(found.__getitem__, near))

    @property
    def sizes(self) -> list[float]:
        """The absolute values of all the text's numbers. This reads the whole text."""
        return self._by_size[0]

    @cached_property
    def scales(self) -> set[int]:
        """The powers of ten that the text's heading says the figures are in."""
        return scales_named(self.text[:_HEADING])

    @cached_property
    def speaks_of_loss(self) -> bool:
        return speaks_of_loss(self.text)

    @cached_property
    def speaks_of_cents(self) -> bool:
        return any(word in self.text for word in ("cents", "Cents", "pence", "Pence"))

    @cached_property
    def percent_signs(self) -> int:
        return self.text.count("%")

    def count(self, low: float, high: float) -> float:
        """Roughly how many numbers have a size in this range, estimated from the text's start."""
        found = sum(low <= size <= high for size in self._sample)
        return found * max(1, len(self.text) / _SAMPLE)

    def line_at(self, offset: int, reach: int = _REACH) -> tuple[int, int]:
        """The line's start and end, or as much of it as is within reach."""
        first, last = max(0, offset - reach), min(len(self.text), offset + reach)
        end = self.text.find("\n", offset, last)
        return self.text.rfind("\n", first, offset) + 1 or first, last if end < 0 else end

    @cached_property
    def _by_size(self) -> tuple[list[float], list[Numeral]]:
        """Every numeral in order of size, so that many searches take linear time together."""
        sized = [
            (abs(float(value)), numeral)
            for numeral in self.numerals_in(0, len(self.text))
            for value in (numeral.value, numeral.unscaled)
            if value is not None
        ]
        sized.sort(key=lambda each: each[0])
        return [size for size, _ in sized], [numeral for _, numeral in sized]

    @cached_property
    def _ascii(self) -> bytes:
        """The cells as ASCII bytes, at the same offsets as the text."""
        return self.cells.encode("ascii", "replace")

    @cached_property
    def _may_have_negatives(self) -> bool:
        """A dash between digits, as in a date, is not a sign. `?` may be a Unicode minus sign."""
        text = self._ascii
        return b"(" in text or b"?" in text or bool(_MINUS.search(text))

    @cached_property
    def _digits(self) -> bytes:
        return self.text.encode("ascii", "ignore").translate(None, _NOT_DIGITS)

    @cached_property
    def cells(self) -> str:
        """The text at the same offsets, with tabs for the commas that separate its cells."""
        return self.text if self._is_plain else with_cells_split(self.text, self._name)

    @cached_property
    def _decimal_comma(self) -> bool:
        return not self._is_plain and uses_decimal_comma(self.cells)

    @cached_property
    def _sample(self) -> list[float]:
        """The sizes of the first numbers, skimmed for estimates: parsing costs ten times more."""
        text = self.cells[:_SAMPLE]
        marks = _COMMA_MARKS if self._decimal_comma else _POINT_MARKS
        return list(map(float, _SKIMMED.findall(text.translate(marks))))

    def _has_digits_of(self, quantity: Quantity) -> bool:
        return quantity.is_zero or any(each.digits in self._digits for each in quantity.prefixes)

    def _hits(self, quantity: Quantity) -> Iterator[int]:
        if quantity.is_negative and not self._may_have_negatives:
            return
        if quantity.is_zero:
            yield from (hit.start() - 1 for hit in _TINY.finditer(self._ascii))
        for prefix in quantity.prefixes:
            if prefix.digits in self._digits:
                for hit in prefix.pattern.finditer(self._ascii):
                    if self._is_worth_reading(hit.start(), quantity):
                        yield hit.start()

    def _is_worth_reading(self, at: int, quantity: Quantity) -> bool:
        """False only for digits that can't be the quantity, whichever way they are read."""
        text = self._ascii
        if quantity.is_negative and not (
            _SIGN.search(text, max(0, at - _NEIGHBOURS), at) or _SIGN_AFTER.match(text, at)
        ):
            return False
        start = at
        if text[at - 1 : at] in b"0." or text[at - 2 : at] == b"0,":
            # Leading zeros may stand before a point or a decimal comma.
            zeros = _ZEROS.search(text, max(0, at - _NEIGHBOURS), at)
            start = zeros.start() if zeros else at
        token = _TOKEN.match(text, start, start + _LONGEST_TOKEN)
        if token is None or token.lastgroup == "more" or len(token[0]) > _REACH:
            return True
        if token.lastgroup == "stamp":
            return False
        try:
            sizes = list(map(float, _readings(token[0])))
        except ValueError:
            return True
        if token.lastgroup:
            sizes += [size * 10 ** SCALES[token["scale"].decode().lower()] for size in sizes]
        return any(map(quantity.is_near, sizes))

    def _numerals_near(self, at: int) -> list[Numeral]:
        """The numerals near an offset. Words are read whole, so that a name is still recognised,
        and so are long numbers.
        """
        cells = self.cells
        start, end = self.line_at(at)
        start = max(start, cells.rfind(" ", start, max(start, at - _NEIGHBOURS)))
        if rest := _TOKEN.match(self._ascii, at):
            gap = cells.find(" ", rest.end() + _NEIGHBOURS, end)
            end = gap if gap > 0 else self.line_at(rest.end())[1]
        return self.numerals_in(start, end)

    def numerals_in(self, start: int, end: int) -> list[Numeral]:
        if (start, end) not in self._read:
            self._allowance -= end - start
            visible = without_names(self.cells[start:end])
            found = list(numerals(visible, decimal_comma=self._decimal_comma, is_data=True))
            for numeral in found:
                numeral.start += start
                numeral.end += start
            self._read[start, end] = found
        return self._read[start, end]


def _readings(token: bytes) -> list[bytes]:
    """Each number that the token may begin with: a comma may group, separate or be the point."""
    first, *rest = token.split(b",", 12)
    readings = [first, first.replace(b".", b"")] if first[-4:-3] == b"." else [first]
    if first.startswith(b"."):
        readings.append(first.lstrip(b"."))
    if rest:
        # The point of `Rs.21,08,900` ends a word.
        first = first.removeprefix(b".") or first
        readings.append(first.replace(b".", b"") + b"." + rest[0].partition(b".")[0])
        if first == b"0":
            readings.append(rest[0])
        elif len(first) <= 3:
            readings.append(first + b"".join(takewhile(_GROUP.fullmatch, rest)))
    return readings
