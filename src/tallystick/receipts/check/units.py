"""A figure that is given in another currency or unit than its source's."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.code.query_text import expression_of, without_file_names
from tallystick.receipts.extract.numbers.currencies import (
    currencies_in_words,
    currency_codes,
    currency_names,
)
from tallystick.receipts.extract.numbers.units import UNIT_WORD, unit_named, unit_word_of
from tallystick.receipts.extract.numbers.value_ranges import scales_named, scales_spoken_of
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import COUNT_WORDS, DURATION_WORDS, MONEY_WORDS, RATE_WORDS
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.search import Match
from tallystick.receipts.match.traced import Finding, Traced

_ONE_COLUMN = re.compile(
    r'(?i)(?:(?:round|sum|avg|min|max|median)\()*("[^"]+"|\w+)(?:\)|, ?[0-9]\))*'
)
_SECONDS = re.compile(r"(?i)\bin seconds\b|total_seconds|\bepoch\(|\bunix time")
_TIME_FACTORS = re.compile(r"(?<![0-9.])(60|3600|86400|1440|1000|60000)(?:\.0)?(?![0-9.])")
_CODE_AS_A_KEY = re.compile(r"""\b([A-Z]{3})["']?: ?\Z""")
_SCALES = (10**3, 10**6)
_BESIDE = 5
_WITHOUT_FIGURES = str.maketrans(dict.fromkeys("0123456789,;", " "))
_SAMPLE = 2000


class Units:
    def __init__(self, said: Sequence[Origin], origins: Sequence[Origin]) -> None:
        self._origins = [*said, *origins]

    def contradiction(self, claim: Claim, match: Match) -> str | None:
        if match.origin.kind == "goal":
            return None
        return (
            self._wrong_currency(claim, match)
            or self._wrong_unit(claim, match)
            or _count_as_money(claim, match)
            or _wrong_scale(claim, match)
        )

    def wrong_sums(self, numbers: Sequence[Traced]) -> Iterator[Finding]:
        """Adding and subtracting leave the currency as it was."""
        for number in numbers:
            if number.formula and number.quantity.currencies and _only_adds(number):
                matches = (leaf.match for leaf in number.leaves if leaf.match)
                faults = [self._wrong_currency(number.claim, match) for match in matches]
                if faults and faults[0] and all(faults):
                    yield number, faults[0]

    def _wrong_currency(self, claim: Claim, match: Match) -> str | None:
        quantity = claim.quantity
        mine = quantity.currencies
        if not mine or quantity.numeral.percent:
            return None
        is_converted = match.origin.operands and re.search(r"[*/×]", match.origin.detail)
        theirs = _own_currency(match) or (set() if is_converted else self._known)
        if theirs and currency_codes(mine).isdisjoint(currency_codes(theirs)):
            return f"the source is in {' and '.join(sorted(theirs))}, not in {min(mine)}"
        return None

    def _wrong_unit(self, claim: Claim, match: Match) -> str | None:
        quantity, cell = claim.quantity, match.cell
        written = quantity.word_after or unit_word_of(quantity.heading)
        is_minutes = quantity.word_after == "min" and "max" not in claim.sentence.terms
        mine = unit_named("minutes" if is_minutes else written)
        if not (mine and cell and match.factor in (1, -1)):
            return None
        named = [match.numeral.unit or unit_word_of(cell.key)]
        plain = _ONE_COLUMN.fullmatch(expression_of(match.origin.detail, cell.heading))
        if match.origin.kind == "query" and plain and not unit_named(named[0]):
            named = [unit_word_of(plain[1])]
        # Days and hours come up in any request, so they don't tell what a figure is in.
        if mine[0] == "time" and not unit_named(named[0]):
            named = self._time_unit(match, cell)
        elif not (unit_named(named[0]) or mine[0] == "calendar" or _may_convert(match.origin)):
            named = self._words
        theirs = {unit: name for name in named if (unit := unit_named(name)) and unit[0] == mine[0]}
        if theirs and mine not in theirs:
            return f'the source gives it in "{min(theirs.values())}", not in "{written}"'
        return None

    def _time_unit(self, match: Match, cell: Cell) -> list[str]:
        """A duration that began in seconds is in them still, unless its code divides by 60."""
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
        """Those of the request, and of the start of each source. A letter alone may be anything."""
        texts = (f"{each.detail} {each.index.text[:_SAMPLE]}" for each in self._origins)
        return [word for word in {*re.findall(UNIT_WORD, " ".join(texts))} if len(word) > 1]

    @cached_property
    def _known(self) -> set[str]:
        """Every currency that the run has seen. A sign that its own script printed is not one."""
        found: set[str] = set()
        for origin in self._origins:
            code = origin.own_texts if origin.kind == "script" else []
            declared = (*origin.evidence.currencies, *origin.grid.result_columns)
            text = origin.index.text[: None if origin.kind == "goal" else _SAMPLE]
            # Data repeats a few words, and looking through those once is far quicker.
            text = " ".join({*text.translate(_WITHOUT_FIGURES).split()})
            found |= currency_names(" ".join([*declared, "" if code else text]))
            found |= currencies_in_words(origin.index.text) if origin.kind == "goal" else set()
            # The `$` of a command is the shell's or awk's.
            in_code = currency_names(" ".join([origin.detail, *code, text if code else ""]))
            found |= {name for name in in_code if name.isalpha() or origin.kind != "script"}
        return found


def mixed_scales(numbers: Sequence[Traced]) -> Iterator[Finding]:
    """One figure of a column is given as thousands, and another as a count of single things."""
    columns: dict[object, list[tuple[Traced, Match]]] = {}
    for each in numbers:
        is_firm = each.quantity.measure in ("", "money") and not each.number.weak
        if each.match and each.cell and each.cell.heading and is_firm:
            columns.setdefault((each.cell.grid, each.cell.column), []).append((each, each.match))
    for column in columns.values():
        scaled = next((each for each in column if each[1].factor in _SCALES), None)
        if scaled and not scales_spoken_of(scaled[0].claim.sentence.block.document):
            reason = f"{scaled[1].written} in the same column is given as {scaled[0].quantity.text}"
            yield from ((e, reason) for e, match in column if match.factor == 1 and _is_counted(e))


def _is_counted(number: Traced) -> bool:
    """As `1,131 people` is. A table's cell or a bare number may leave its scale unsaid."""
    quantity = number.quantity
    has_a_unit = quantity.word_after or quantity.currencies
    return bool(has_a_unit) and not (number.claim.is_cell or quantity.numeral.scale)


def _wrong_scale(claim: Claim, match: Match) -> str | None:
    """The digits of a column in thousands stand unchanged under a heading in millions."""
    key = match.cell.key if match.cell else ""
    mine, theirs = scales_named(claim.quantity.heading), scales_named(key)
    numeral = claim.quantity.numeral
    is_copied = numeral.unscaled == match.numeral.value != 0 and not numeral.scale
    is_wrong = is_copied and mine and theirs and mine.isdisjoint(theirs)
    return f'the source gives it under "{key}", which is another scale' if is_wrong else None


def _may_convert(origin: Origin) -> bool:
    """Its code has a factor, other than the 100 of a percentage."""
    has_factor = bool(set(origin.operands) - {"100"})
    return has_factor and (origin.kind != "query" or _converts(origin))


def _only_adds(number: Traced) -> bool:
    formulas = (each.formula for each in number.steps() if each.formula)
    return not any(re.search("[*/]", each.template) for each in formulas)


def _own_currency(match: Match) -> set[str]:
    origin, cell = match.origin, match.cell
    is_own_format = origin.kind == "script" and origin.own_words
    beside = f"{match.written} {match.following(_BESIDE)}"
    found = currency_names(re.split(r"[\t\n;|,](?![0-9])|[$€£][0-9]+$", beside)[0])
    found = {name for name in found if name.isalpha() or not is_own_format}
    if found or cell is None:
        return found
    key = _CODE_AS_A_KEY.findall(
        origin.index.text[max(0, match.numeral.start - 8) : match.numeral.start]
    )
    return currency_names(" ".join([cell.heading, *key])) or _currency_in_row(origin, cell)


def _currency_in_row(origin: Origin, cell: Cell) -> set[str]:
    """A query's figure may be a rate, or have been converted from the currency beside it."""
    if origin.kind == "query":
        expression = expression_of(origin.detail, cell.heading)
        if _converts(origin) or currency_names(expression) or terms(expression) & RATE_WORDS:
            return set()
    codes = (label for label in cell.row.labels if cell.row.is_table and len(label) == 3)
    return currency_names(" ".join(codes)) if origin.kind in ("file", "query") else set()


def _converts(query: Origin) -> bool:
    """It multiplies or divides. The stars of `SELECT *` and `count(*)` don't."""
    return bool(re.search(r"(?i)(?<!select )(?<![(.])[*/]", without_file_names(query.detail)))


def _count_as_money(claim: Claim, match: Match) -> str | None:
    cell, heading = match.cell, terms(claim.quantity.heading)
    if not (cell and cell.heading and match.numeral.value % 1 == 0):
        return None
    key = terms(cell.heading) - {"total", "sum", "sold"}
    is_money = claim.quantity.currencies or (heading and heading <= MONEY_WORDS)
    if is_money and key and key <= COUNT_WORDS:
        return f'the source gives it as "{cell.heading}", a count and no sum of money'
    return None
