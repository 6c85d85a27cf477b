"""The tokens that the parser reads, whichever way they were spelled.

A number is its plain digits, a name is itself, and an operator is one ASCII symbol or, where it
has none, a word after a colon.
"""

import unicodedata
from typing import NamedTuple

END = ""
CLOSERS = {"(": ")", "[": "]", "{": "}", ":abs": ":/abs", "⌊": "⌋", "⌈": "⌉", ":sup": ":/sup"}
CLOSING = frozenset(CLOSERS.values())
ROOTS = {"√": 2, "∛": 3, "∜": 4}
SCALES = {":thousand": 3, ":million": 6, ":billion": 9, ":trillion": 12}

_PREFIXES = frozenset({*CLOSERS, *ROOTS, ":frac", ":binom", ":log"}) - {":sup"}
_SUFFIXES = frozenset({*CLOSING, *SCALES, "!", "!!", "%", "°"})


class Token(NamedTuple):
    """`start` and `end` index the expression as it was typed."""

    text: str
    start: int
    end: int


def follows_currency(expression: str, token: Token) -> bool:
    return token.start > 0 and unicodedata.category(expression[token.start - 1]) == "Sc"


def has_space_before(expression: str, token: Token) -> bool:
    return expression[token.start - 1 : token.start].isspace()


def has_space_after(expression: str, token: Token) -> bool:
    return expression[token.end : token.end + 1].isspace()


def is_number(text: str) -> bool:
    return text[:1].isdigit() or text[:1] == "."


def is_name(text: str) -> bool:
    return text[:1].isalpha() or text[:1] == "_"


def starts_operand(text: str) -> bool:
    return is_number(text) or is_name(text) or text in _PREFIXES


def ends_operand(text: str) -> bool:
    return is_number(text) or is_name(text) or text in _SUFFIXES
