"""The codes and signs by which files write a currency."""

import re

CURRENCY_CODES = frozenset(
    "AED ARS AUD BDT BGN BHD BRL BTC CAD CHF CLP CNY COP CZK DKK EGP ETH EUR GBP GHS HKD HRK HUF "  # noqa: SIM905
    "IDR ILS INR ISK JOD JPY KES KRW KWD KZT LKR MAD MXN MYR NGN NOK NZD OMR PEN PHP PKR PLN QAR "
    "RMB RON RSD RUB SAR SEK SGD THB TRY TWD TZS UAH UGX USD UYU VND XAF XOF ZAR".split()
)
CURRENCY_SIGNS = {
    "$": "$",
    "US$": "USD",
    "€": "EUR",
    "£": "GBP",
    "¥": "¥",
    "円": "JPY",
    "元": "CNY",
    "₹": "INR",
    "Rs": "Rs",
    "₩": "KRW",
    "원": "KRW",
    "₽": "RUB",
    "руб": "RUB",
    "₺": "TRY",
    "TL": "TRY",
    "₪": "ILS",
    "₴": "UAH",
    "₫": "VND",
    "₱": "PHP",
    "₦": "NGN",
    "฿": "THB",
    "R$": "BRL",
    "C$": "CAD",
    "CA$": "CAD",
    "A$": "AUD",
    "AU$": "AUD",
    "NZ$": "NZD",
    "HK$": "HKD",
    "S$": "SGD",
    "MX$": "MXN",
    "zł": "PLN",
    "Kč": "CZK",
    "Ft": "HUF",
    "kr": "kr",
    "Fr": "CHF",
    "lei": "RON",
    "Rp": "IDR",
    "RM": "MYR",
}
"""Each sign's currency code. A sign that several currencies share maps to itself."""

_LABELS = sorted([*CURRENCY_SIGNS, *CURRENCY_CODES], key=lambda label: (-len(label), label))
CURRENCY = "|".join(map(re.escape, _LABELS))
"""A pattern that matches any currency sign or code."""

SYMBOLS = "".join(sign for sign in CURRENCY_SIGNS if len(sign) == 1 and not sign.isalpha())
"""The signs of one character, such as $ and €, to go into a character class."""


def currency_in(text: str) -> str:
    """The code of the first sign or code in the text, or else empty."""
    found = re.search(CURRENCY, text)
    return CURRENCY_SIGNS.get(found[0], found[0]) if found else ""
