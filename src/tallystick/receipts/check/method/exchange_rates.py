"""An amount converted with an inverted exchange rate, or with another currency's rate."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.code.query_text import expression_of
from tallystick.receipts.extract.numbers.currencies import currency_codes, currency_names
from tallystick.receipts.match.operand_sources import OperandSources
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.search import Match

_CURRENCY = rf"([^\W\d_]{{3,7}}|[{SYMBOLS}])"
_RATE_COLUMN = lazy_pattern(r"""([*/]) ?(?:\w+[.\[])?["']?(\w{3}_per_\w+)""")
_REACH = 30


class _RateUse(NamedTuple):
    """One use of a rate, which is the price in the `paid` currency of one unit of the `bought`."""

    name: str
    divides: bool
    paid: set[str]
    bought: set[str]


def wrong_rate(claim: Claim, match: Match, operands: OperandSources) -> str | None:
    """Warns of a misused rate whose direction is stated, as `czk_per_eur` or `1 EUR = 25 CZK`."""
    origin = match.origin
    wanted = currency_codes(claim.quantity.currencies) if origin.kind != "file" else set()
    if not wanted:
        return None
    uses = list(_as_figures(origin, operands) if origin.calculated else _as_columns(origin))
    if len(uses) != 1:
        return None
    name, divides, paid, bought = uses[0]
    if paid and bought and wanted.isdisjoint(paid | bought) and origin.calculated:
        return f"{name} is a rate between {min(paid)} and {min(bought)}"
    # One result may contain both converted and unconverted amounts.
    if divides and paid & wanted and not bought & wanted and _is_converted(match, paid):
        return f"{name} is a price in {min(paid & wanted)}, and it was divided by"
    if not divides and bought & wanted and not paid & wanted and _is_converted(match, bought):
        return f"{name} is the price of one {min(bought & wanted)}, and it was multiplied by"
    return None


def _is_converted(match: Match, wanted: set[str]) -> bool:
    origin = match.origin
    if origin.kind == "query":
        return "_per_" in expression_of(origin.detail, match.cell.heading if match.cell else "")
    code = " ".join(origin.own_texts)
    made = " ".join(re.findall(r"(?m)^([^=\n]*)=.*_per_", code))
    return bool(origin.calculated or currency_codes(currency_names(made)) & wanted)


def _as_figures(calculation: Origin, operands: OperandSources) -> Iterator[_RateUse]:
    for literal, source in operands.sources(calculation):
        signs = re.findall(rf"([*/×÷]) ?{re.escape(literal.text)}(?![0-9.])", calculation.detail)
        if source and len(signs) == 1:
            numeral = next(source.find(literal))
            cell, text = source.grid.cell_of(numeral), source.index.text
            before = text[max(0, numeral.start - _REACH) : numeral.start]
            after = text[numeral.start : numeral.end + _REACH]
            paid, bought = _direction(before, after, cell.heading if cell else "")
            if paid or bought:
                yield _RateUse(literal.text, signs[0] in "/÷", paid, bought)


def _as_columns(origin: Origin) -> Iterator[_RateUse]:
    for sign, name in set(_RATE_COLUMN.findall(origin.code)):
        paid, bought = _direction("", "", name)
        if paid:
            yield _RateUse(name, sign == "/", paid, bought)


def _direction(before: str, after: str, heading: str) -> tuple[set[str], set[str]]:
    paid = bought = ""
    if one := re.search(rf"(?:\b1 ?{_CURRENCY}|([{SYMBOLS}]) ?1) ?= ?\Z", before):
        bought, paid = one[1] or one[2], after[:14]
    elif per := re.search(rf"{_CURRENCY}[ _](?:per|to the)[ _]{_CURRENCY}", f"{heading}\n{after}"):
        paid, bought = per[1], per[2]
    elif to := re.search(rf"(?i)(?:\A|[ _])to[ _]{_CURRENCY}", heading):
        paid = to[1]
    return currency_codes(currency_names(paid)), currency_codes(currency_names(bought))
