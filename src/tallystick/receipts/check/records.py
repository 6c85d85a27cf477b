"""A number that a JSON result holds, but in a place that the answer can't mean."""

import re
from collections.abc import Iterator

from tallystick.receipts.extract.layout import Claim
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import COUNT_WORDS, FILLER_WORDS, MONEY_WORDS
from tallystick.receipts.match.search import Match

_ID = re.compile(r"\b[A-Z]{2,}[-_]?[0-9]{2,}\b")
_KEY = re.compile(r'"([^"]+)": ?')
_BRACE = re.compile(r"[{}]")
_REACH = 2000
_LINES_ABOVE = 8
_MOST_COUNTED = 20


def is_misplaced(claim: Claim, match: Match, text: str) -> bool:
    """`text` is what the claim stands in."""
    if not match.origin.index.text.startswith(("{", "[")):
        return False
    return _is_no_money(claim, match) or _is_of_another_record(claim, match, text)


def _is_no_money(claim: Claim, match: Match) -> bool:
    """Among many small numbers, `$4` is not the 4 under `seats` where there are `prices` too."""
    source, at = match.origin.index.text, match.numeral.start
    if not (claim.quantity.numeral.currency and match.could_be_chance):
        return False
    before = source[max(0, at - _REACH) : at]
    own, outer = _KEY.findall(before)[-1:], _KEY.findall(before[: before.rfind("{") + 1])[-1:]
    keys = terms(" ".join(_KEY.findall(source[:_REACH])))
    named = terms(" ".join(own + outer))
    is_small = source[at : match.numeral.end].isdigit() and match.numeral.value <= _MOST_COUNTED
    is_a_count = is_small or named & COUNT_WORDS
    is_named = named & (MONEY_WORDS | claim.near - FILLER_WORDS)
    return bool(keys & MONEY_WORDS and is_a_count) and not is_named


def _is_of_another_record(claim: Claim, match: Match, text: str) -> bool:
    """The answer names a record by its id, which may head a nested list some lines above."""
    source, at = match.origin.index.text, match.numeral.start
    if claim.sentence.is_total:
        return False
    start = claim.quantity.numeral.start
    above = "\n".join(text[max(0, start - _REACH) : start].split("\n")[-_LINES_ABOVE:])
    line = claim.sentence.text
    named = {*_ID.findall(line)} or {*_ID.findall(above.rpartition("\n\n")[2])[-1:]}
    own = next(filter(None, map(_ID.findall, _records_around(source, at))), [])
    shapes = {_shape(each) for each in own}
    named = {each for each in named if _shape(each) in shapes}
    return bool(named) and named.isdisjoint(own)


def _records_around(source: str, at: int) -> Iterator[str]:
    """The objects that hold this offset, innermost first, as far as they are within reach."""
    opened: list[int] = []
    for brace in _BRACE.finditer(source, max(0, at - _REACH), at + _REACH):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened and (start := opened.pop()) < at <= brace.start():
            yield source[start : brace.end()]


def _shape(id_: str) -> str:
    return re.sub("[0-9]+", "", id_)
