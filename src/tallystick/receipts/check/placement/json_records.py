"""A number that a JSON result holds, but in a place that the answer can't mean."""

import re

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.json_fields import Field
from tallystick.receipts.extract.numbers.currencies import currency_names
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import COUNT_WORDS, FILLER_WORDS, MONEY_WORDS
from tallystick.receipts.match.search import Match

_ID = lazy_pattern(r"\b[A-Z]{2,}[-_]?[0-9]{2,}\b")
_NAME = lazy_pattern(r" [A-Z][a-z]+ [A-Z][a-z]+")
_REACH = 2000
_LINES_ABOVE = 8
_MOST_FIELDS = 100
_MOST_COUNTED = 20


def is_misplaced(claim: Claim, match: Match) -> bool:
    if not (field := match.field):
        return _is_within_a_name(claim, match)
    return _is_no_money(claim, match, field) or _is_of_another_record(claim, match, field)


def _is_within_a_name(claim: Claim, match: Match) -> bool:
    """`$141` is not the house number of `"141 Cedar Avenue"`."""
    text, numeral = match.origin.index.text, match.numeral
    is_name = text.endswith('"', 0, numeral.start) and _NAME.match(text, numeral.end)
    return bool(claim.quantity.numeral.currency and is_name and not currency_names(is_name[0]))


def _is_no_money(claim: Claim, match: Match, field: Field) -> bool:
    """Among many small numbers, `$4` is not the 4 under `seats` where there are `prices` too."""
    if not (claim.quantity.numeral.currency and match.could_be_chance):
        return False
    others = match.origin.grid.fields_around(field.start)[:_MOST_FIELDS]
    has_money = any(terms(_keys(each)) & MONEY_WORDS for each in others)
    named = terms(_keys(field))
    is_small = field.value.as_tuple().exponent == 0 and 0 <= field.value <= _MOST_COUNTED
    is_named = named & (MONEY_WORDS | claim.near - FILLER_WORDS)
    return bool(has_money and (is_small or named & COUNT_WORDS)) and not is_named


def _keys(field: Field) -> str:
    return f"{field.key} {field.record.key}"


def _is_of_another_record(claim: Claim, match: Match, field: Field) -> bool:
    """Whether the answer names another record's id, possibly some lines above a nested list."""
    if claim.sentence.is_total:
        return False
    text, start = claim.sentence.block.document, claim.quantity.numeral.start
    above = "\n".join(text[max(0, start - _REACH) : start].split("\n")[-_LINES_ABOVE:])
    named = _ID.findall(claim.sentence.text) or _ID.findall(above.rpartition("\n\n")[2])[-1:]
    objects = (each for each in field.record.outwards() if not each.is_array)
    near = (
        each for each in objects if max(field.start - each.start, each.end - field.end) < _REACH
    )
    ids = (_ID.findall(match.origin.index.text, each.start, each.end) for each in near)
    own = next(filter(None, ids), []) if named else []
    alike = {each for each in named if _shape(each) in map(_shape, own)}
    return bool(alike) and alike.isdisjoint(own)


def _shape(id_: str) -> str:
    return re.sub("[0-9]+", "", id_)
