"""A figure that is given in another unit than its source's."""

import re
from collections.abc import Sequence
from functools import cached_property

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.code.query_text import expression_of
from tallystick.receipts.extract.numbers.units import (
    UNIT_WORD,
    unit_named,
    unit_of_heading,
    unit_word_of,
)
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import (
    COUNT_WORDS,
    DURATION_WORDS,
    FILLER_WORDS,
)
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.search import Match

_ONE_COLUMN = lazy_pattern(
    r'(?i)(?:(?:round|sum|avg|min|max|median)\()*("[^"]+"|\w+)(?:\)|, ?[0-9]\))*'
)
_SECONDS = lazy_pattern(r"(?i)\bin seconds\b|total_seconds|\bepoch\(|\bunix time")
_TIME_FACTORS = lazy_pattern(r"(?<![0-9.])(60|3600|86400|1440|1000|60000)(?:\.0)?(?![0-9.])")
_TIMES = ("time", "calendar")
_SAMPLE = 2000
_WIDEST_ROW = 20


class Units:
    """`origins` are all the run's sources."""

    def __init__(self, origins: Sequence[Origin]) -> None:
        self._origins = origins

    def contradiction(self, claim: Claim, match: Match) -> str | None:
        quantity, cell = claim.quantity, match.cell
        written = quantity.word_after or unit_word_of(quantity.heading)
        is_minutes = quantity.word_after == "min" and "max" not in claim.sentence.terms
        mine = unit_named("minutes" if is_minutes else written)
        if not (mine and cell and match.factor in (1, -1)):
            return None
        own = _own_unit(match, cell)
        if not unit_named(own) and (other := _column_in(mine, claim, cell)):
            return f'the source gives it under "{cell.heading}"; "{other.heading}" has {other.text}'
        named = [own] if unit_named(own) else self._units_elsewhere(mine, match, cell)
        # A single letter may not be a unit, and a heading's `7 days` may be a period, not a unit.
        is_plain = len(own) > 1 and not match.numeral.unit and _measure(own) not in ("", *_TIMES)
        if not is_plain or mine[0] in _TIMES:
            named = [each for each in named if _measure(each) == mine[0]]
        if named and mine not in map(unit_named, named):
            return f'the source gives it in "{min(named)}", not in "{written}"'
        return None

    def _units_elsewhere(self, mine: tuple[str, str], match: Match, cell: Cell) -> list[str]:
        """Days and hours come up in any request, so they don't reveal a figure's unit."""
        if mine[0] == "time":
            return self._time_unit(match, cell)
        return [] if mine[0] == "calendar" or _may_convert(match.origin) else self._words

    def _time_unit(self, match: Match, cell: Cell) -> list[str]:
        """A duration that began in seconds is still in seconds, unless its code divides by 60."""
        origin = match.origin
        code = expression_of(origin.detail, cell.heading) if origin.kind == "query" else origin.code
        is_in_seconds = _SECONDS.search(origin.code) or any(
            _SECONDS.search(each.index.text) for each in self._origins if each.kind == "goal"
        )
        is_duration = resemble(
            terms(f"{cell.key} {code}" if origin.kind == "query" else cell.key), DURATION_WORDS
        )
        if not (is_in_seconds and is_duration and origin.kind in ("query", "script")):
            return []
        divisors = _TIME_FACTORS.findall(origin.code)
        if not divisors:
            return ["seconds"]
        is_its_own = origin.kind == "query" and _TIME_FACTORS.findall(code) == ["60"]
        return ["minutes"] if is_its_own and "/" in code else []

    @cached_property
    def _words(self) -> list[str]:
        """Unit words in the request and each source's start. Single letters are too ambiguous."""
        texts = (f"{each.detail} {each.index.text[:_SAMPLE]}" for each in self._origins)
        return [word for word in {*re.findall(UNIT_WORD, " ".join(texts))} if len(word) > 1]


def _measure(word: str) -> str:
    return unit[0] if (unit := unit_named(word)) else ""


def _own_unit(match: Match, cell: Cell) -> str:
    """The unit beside the figure, in its heading, or in the one column it is computed from."""
    own = match.numeral.unit or unit_word_of(cell.key)
    expression = expression_of(match.origin.detail, cell.heading)
    plain = _ONE_COLUMN.fullmatch(expression)
    if match.origin.kind == "query" and plain and not unit_named(own):
        own = unit_word_of(plain[1])
    is_the_least = own == "min" and re.search(r"(?i)\bmin\(|max|.\bmin\b", match.origin.code)
    is_minutes = own == "min" and not is_the_least and terms(cell.key) & DURATION_WORDS
    return "minutes" if is_minutes else own


def _column_in(unit: tuple[str, str], claim: Claim, cell: Cell) -> Cell | None:
    """The row's only cell in the number's unit, if the text doesn't name the number's column."""
    if not cell.heading or resemble(terms(cell.heading) - FILLER_WORDS, claim.around):
        return None
    cells = (each for each in cell.row_cells[:_WIDEST_ROW] if each.numeral)
    found = [each for each in cells if unit_of_heading(each.heading) == unit]
    is_a_count = terms(cell.heading) & COUNT_WORDS
    return found[0] if len(found) == 1 and is_a_count else None


def _may_convert(origin: Origin) -> bool:
    """Whether the source's code has a factor other than the 1 and the 100 of a percentage."""
    has_factor = bool(set(origin.operands) - {"0", "1", "100"})
    return has_factor and (origin.kind != "query" or origin.multiplies)
