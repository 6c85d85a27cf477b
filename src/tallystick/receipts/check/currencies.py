"""A figure that is given in another currency than its source's, or a count given as money."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.code.query_text import expression_of
from tallystick.receipts.extract.dates import YEAR
from tallystick.receipts.extract.numbers.currencies import (
    currencies_in_words,
    currency_codes,
    currency_names,
)
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import COUNT_WORDS, MONEY_WORDS, RATE_WORDS
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.search import Match
from tallystick.receipts.match.traced import Finding, Traced

_CODE_AS_A_KEY = lazy_pattern(r"""\b([A-Z]{3})["']?: ?\Z""")
_BESIDE = 5
_WITHOUT_FIGURES = str.maketrans(dict.fromkeys("0123456789,;", " "))
_SAMPLE = 2000


class Currencies:
    """`origins` are all the run's sources."""

    def __init__(self, origins: Sequence[Origin]) -> None:
        self._origins = origins

    def contradiction(self, claim: Claim, match: Match) -> str | None:
        return self._wrong_currency(claim, match) or _count_as_money(claim, match)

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
        mine = quantity.currencies or _said_further_off(claim)
        if not mine or quantity.numeral.percent:
            return None
        own = _own_currency(match)
        if not (own or quantity.currencies):
            return None
        is_converted = match.origin.operands and match.origin.multiplies
        theirs = own or (set() if is_converted else self._known)
        if theirs and currency_codes(mine).isdisjoint(currency_codes(theirs)):
            return f"the source is in {' and '.join(sorted(theirs))}, not in {min(mine)}"
        return None

    @cached_property
    def _known(self) -> set[str]:
        """Every currency that the run has seen, except symbols that its own scripts printed."""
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


def _said_further_off(claim: Claim) -> set[str]:
    """The currency named by a word such as `pounds`, or by the line above the list or table."""
    if claim.quantity.measure:
        return set()
    named = currency_names(claim.sentence.block.lead) if not claim.is_prose else set()
    has_figures = any(map(str.isdigit, YEAR.sub("", claim.sentence.block.lead)))
    in_words = currencies_in_words(f"in {claim.quantity.word_after}")
    return in_words or (named if len(named) == 1 and not has_figures else set())


def _only_adds(number: Traced) -> bool:
    formulas = (each.formula for each in number.steps() if each.formula)
    return not any(re.search("[*/]", each.template) for each in formulas)


def _own_currency(match: Match) -> set[str]:
    origin, cell = match.origin, match.cell
    is_own_format = origin.kind == "script" and origin.own_words
    beside = f"{match.written} {match.following(_BESIDE)}"
    found = currency_names(re.split(rf"[\t\n;|,](?![0-9])|[{SYMBOLS}][0-9]+$", beside)[0])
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
        if origin.multiplies or currency_names(expression) or terms(expression) & RATE_WORDS:
            return set()
    codes = (label for label in cell.row.labels if cell.row.is_table and len(label) == 3)
    return currency_names(" ".join(codes)) if origin.kind in ("file", "query") else set()


def _count_as_money(claim: Claim, match: Match) -> str | None:
    cell, heading = match.cell, terms(claim.quantity.heading)
    if not (cell and cell.heading and match.numeral.value % 1 == 0):
        return None
    key = terms(cell.heading) - {"total", "sum", "sold"}
    is_money = claim.quantity.currencies or (heading and heading <= MONEY_WORDS)
    if is_money and key and key <= COUNT_WORDS:
        return f'the source gives it as "{cell.heading}", a count and no sum of money'
    return None
