"""The currencies that a text names, by a code, a sign or a word."""

import re

from tallystick.core.currencies import CURRENCY_CODES, CURRENCY_SIGNS, SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern

_AMBIGUOUS_CODES = {
    "BHD", "BTC", "COP", "ETH", "ILS", "MAD", "PEN", "PHP", "RON", "RSD", "RUB", "SAR", "TRY",
}  # fmt: skip
"""In running text, these are more often a word, a name or the thing that is bought."""

_DOLLARS = {"USD", "CAD", "AUD", "NZD", "HKD", "SGD", "MXN", "BRL", "ARS", "CLP", "COP", "TWD"}
_SIGNS = [sign for sign in CURRENCY_SIGNS if not sign.isalpha()]
_CODES_BY_NAME = {
    **{code: {code} for code in sorted(CURRENCY_CODES - _AMBIGUOUS_CODES)},
    **{sign: {CURRENCY_SIGNS[sign]} for sign in _SIGNS},
    "$": _DOLLARS,
    "SG$": {"SGD"},
    "¥": {"JPY", "CNY"},
    "DOLLAR": _DOLLARS,
    "EURO": {"EUR"},
    "KČ": {"CZK"},
    "RMB": {"CNY"},
    "STERLING": {"GBP"},
    "YEN": {"JPY"},
}

_ORDINARY_WORDS = {
    "pounds": "GBP",
    "rupees": "INR PKR",
    "francs": "CHF",
    "kronor": "SEK",
    "kroner": "NOK DKK",
}
_SAID_TO_BE_IN = lazy_pattern(rf"(?:\b(?:in|are) |\()({'|'.join(_ORDINARY_WORDS)})\b")
CODE = rf"(?=[A-Z]{{3}})(?:{'|'.join(sorted(CURRENCY_CODES - _AMBIGUOUS_CODES))})"
_COUNTRIES = "|".join(name[:-1] for name in _CODES_BY_NAME if name.endswith("$") and name != "$")
SIGN = rf"(?:{_COUNTRIES})?\\?[{SYMBOLS}]"
"""Patterns for what may stand before an amount. Markdown may escape a sign."""

_SIGN_OR_WORD = lazy_pattern(rf"\b(?:{_COUNTRIES})\$|[{SYMBOLS}]|[^\W\d_]+")


def currency_names(text: str) -> set[str]:
    words = set(map(str.upper, _SIGN_OR_WORD.findall(text)))
    return _CODES_BY_NAME.keys() & {*words, *(each.removesuffix("S") for each in words)}


def currency_codes(names: set[str]) -> set[str]:
    """All the currency codes that these names may stand for."""
    return {code for name in names for code in _CODES_BY_NAME[name]}


def currencies_in_words(request: str) -> set[str]:
    """The currencies named as in `fares are in pounds`. `5 pounds` might be a weight instead."""
    words = _SAID_TO_BE_IN.findall(request) if not re.search(r"(?i)weigh|\blbs?\b", request) else ()
    return {code for word in words for code in _ORDINARY_WORDS[word].split()}
