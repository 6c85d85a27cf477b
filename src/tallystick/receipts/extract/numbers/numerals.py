"""Reading numbers as people and programs write them."""

import re
from collections.abc import Iterator
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from msgspec import Struct

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.dates import YEAR
from tallystick.receipts.extract.numbers import currencies
from tallystick.receipts.extract.numbers.units import CENTS, SCALES, UNITS
from tallystick.receipts.extract.words import DECIMAL_COMMA_LANGUAGE, MONTHS

EXACT = Context(prec=20_000, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
"""Wide enough for every digit that the calculator prints."""

LENIENT = Context(prec=60, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
"""For checks on a text's numbers, which must not raise for one such as 1e999999999."""

SIGNS = {"+": 1, "-": -1, "−": -1}
LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
GROUP_MARKS = "'’\u00a0\u2009\u202f"

AT_A_BOUNDARY = r"(?!(?<=[a-z])[a-z ])"
"""Put before a long list of alternatives, this lets a search skip the rest of each word quickly."""

_CURRENCY = rf"(?:{currencies.SIGN}|{currencies.CODE}|Rs\.?)"
_SCALE_WORDS = "|".join(word for word in SCALES if len(word) > 2 or word in ("bn", "mn", "tn"))
_NUMERAL = lazy_pattern(
    rf"""
    (?![a-z\s])  # Most of a text can begin no numeral, and this passes over it quickly.
    (?P<sign>(?:(?<![\w)\]%.+-])|(?<=%\))(?=.[{SYMBOLS}]))(?<!\w\*\*)[-−–+](?:\*\*)?)?
    (?:(?P<currency>{_CURRENCY})[ \u00a0]?(?P<inner_sign>[-−])?(?P<inner_bracket>\()?)?
    (?P<digits>
        (?<![0-9.,])[0-9]{{1,3}}(?:(?:[ {GROUP_MARKS}_]|\{{,\}}|\\,)[0-9]{{3}}(?![0-9]))++
            (?:[.,][0-9]++)?(?![.,][0-9])
      | [0-9]++(?:[.,][0-9]++)*+
      | (?<![\w.)])\.[0-9]++
    )
    (?(inner_bracket)\))
    (?: [eE](?P<exponent>[-+−]?[0-9]{{1,9}})(?![0-9{LETTER}])
      | \ ?(?:[×x*·]|\\times|\\cdot)\ ?10
        (?:\^[{{(]?(?P<power>[-+−]?[0-9]{{1,9}})[}})]?|(?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{{1,9}}))
    )?
    (?: [ \u00a0\u202f]?
        (?P<percent>\\?[%％]|(?i:per\ ?cent(?:age\ points?)?|pct|prozent(?:punkte?n?)?)\b
          | (?(currency)(?!)|(?i:pp)\b)  # After a price it means per person.
        )
      | [ \u00a0]?(?:(?:\\,)?\\text\{{\ ?)?(?P<scale>(?i:{_SCALE_WORDS})\b|[万亿億])
      | (?P<letter>MM|[kKmMbBT])(?![^\W_])
    )?
    (?=[ \u00a0-]?(?P<unit>{"|".join(UNITS)})\b|(?P<cents>{CENTS})|)
    """,
    re.VERBOSE,
)
_MONTHS = "|".join(month[:3].title() for month in MONTHS)
_NO_NUMBER = lazy_pattern(
    rf"""
    {AT_A_BOUNDARY} (?:
      (?:https?://|www\.|\b(?:localhost|doi|arXiv):|(?<![^\s(])[.~]{{0,2}}/(?=[a-z]++/))
      [^\s<>"')\]]++
    | (?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.-]++
    | (?<![\w.,-])(?:
          {YEAR.pattern}-[01][0-9]-[0-3][0-9](?:T[0-9:.]++(?:Z|[-+][0-9:]++)?)?
        | {YEAR.pattern}-(?:0[1-9]|1[0-2])(?![0-9])
        | {YEAR.pattern}[/.][01]?[0-9][/.][0-3]?[0-9](?![0-9])
        | [0-3]?[0-9](?P<mark>[/.-])[0-3]?[0-9](?P=mark)(?:19|20)?[0-9]{{2}}(?![0-9])
        | (?:(?:[0-3]?[0-9](?:\ ?[-–]\ ?|\ (?:and|to)\ ))?[0-3]?[0-9]\ (?:{_MONTHS})[a-z]*+
            |(?:{_MONTHS})[a-z]*+\ [0-3]?[0-9],)\ [12][0-9]{{3}}\b(?![.,][0-9])
        | (?:[0-2]?[0-9]:[0-5][0-9](?::[0-5][0-9])?-)?
          [0-2]?[0-9]:[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]++)?)?(?![0-9]|\.[0-9])
        | (?:(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])\.){{3}}[0-9]{{1,3}}(?::[0-9]++)?(?![0-9,])
        | (?:\+[0-9]{{1,3}}[ -])?(?:\([0-9]{{3}}\)\ ?|[0-9]{{3}}-)[0-9]{{3}}-[0-9]{{4}}
        | [0-9]{{3}}-0[0-9]{{3}} | (?=[0-9]++(?!e[0-9]++\b)[a-f])[0-9a-f]{{7,64}}(?![\w-])
        | \+[0-9]{{1,3}}(?:\ [0-9]{{2,4}}){{3,5}}
        | [0-9]++(?:-[0-9]++){{3,}}
        | [0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}
      )
    # A file's name, with the line number that may follow it.
    | (?<![\w./-])[\w/-]++(?:\.[0-9][\w-]*+)*+(?:\.[a-z][a-z0-9]{{0,7}}\b)++(?::[0-9]++)?
      (?:/[\w/-]++)?
    # A name with digits in it: Q3, INV-2041, v1.2, 0x1F, 3f9a0c.
    | (?<![\\0-9{LETTER}_])(?!(?:{currencies.CODE}|Rs|x)[0-9])
      _*+[{LETTER}][{LETTER}_]*+(?:-[{LETTER}]++){{0,4}}-?[0-9][0-9{LETTER}_]*+(?:[-.][0-9][0-9{LETTER}]*+)*+
    | (?<![\w.,])(?:0x[0-9A-Fa-f]++|[0-9]++(?![eEx][0-9]++\b|[ck]?m[23]\b)[A-Za-z]++[0-9]\w*+)
    | \#[0-9]\w*+ | (?<=[0-9ck]m)[23]\b | ",\ line\ [0-9]++
    )
    """,
    re.VERBOSE,
)
_POINT_FORM = lazy_pattern(
    r"(?:[0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]+)?"
)
_COMMA_FORM = lazy_pattern(r"(?:[0-9]+|[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,[0-9]+)?")
_GROUPING = lazy_pattern(rf"[ {GROUP_MARKS}_]|\{{,\}}|\\,")
_PLAIN_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")
_DECIMAL_COMMA = lazy_pattern(
    r",(?<=[0-9],)(?<!,[0-9],)(?<!,[0-9]{2},)(?:[0-9]{1,2}|[0-9]{4,})(?![0-9]|[.,][0-9])"
)
_DECIMAL_POINT = lazy_pattern(r"(?<![0-9,.])[0-9,]++\.(?:[0-9]{1,2}|[0-9]{4,})(?![0-9]|[.,][0-9])")
_COMMA_LANGUAGE = lazy_pattern(rf"\b(?:{DECIMAL_COMMA_LANGUAGE})\b|[0-9]\.[0-9]{{3}}[ \u00a0]?€")
_OTHER_DIGITS = lazy_pattern(r"[０-９٠-٩۰-۹०-९](?:[．，٫٬]?\d)*+")
_OTHER_MARKS = {"．": ".", "，": ",", "٫": ".", "٬": ","}
_CELL_EDGES = ("", *'\t\r\n;|"')
_SAMPLE = 1_000


class Numeral(Struct):
    """`value` is signed and scaled, and its exponent is the precision shown. 15% has value 15.

    `unscaled` is the other reading of `5m` or `300K`, whose letter may be a unit.
    """

    start: int
    end: int
    value: Decimal
    percent: bool = False
    currency: bool = False
    bracketed: bool = False
    unscaled: Decimal | None = None
    unit: str | None = None
    scale: int = 0
    in_cents: bool = False


class Span(Struct, frozen=True):
    """The values from `low` to `high`, both included: a half may be rounded either way."""

    low: Decimal
    high: Decimal

    def __contains__(self, value: Decimal) -> bool:
        return self.low <= value <= self.high

    def times(self, factor: Decimal | int) -> "Span":
        low, high = sorted(EXACT.multiply(end, factor) for end in (self.low, self.high))
        return Span(low, high)


def digits_shown(value: Decimal) -> int:
    """4 for 12.50, and for 1200."""
    return len(value.as_tuple().digits)


def significant_digits(value: Decimal) -> int:
    """3 for 12.50, and 2 for 1200."""
    return digits_shown(value.normalize(EXACT))


def without_trailing_zeros(text: str) -> str:
    """A spreadsheet may save 12.50 as 12.5. Any text but a plain decimal stays as it is."""
    return text.rstrip("0").removesuffix(".") if re.fullmatch(r"-?[0-9]*\.[0-9]+", text) else text


def blank(match: re.Match[str]) -> str:
    """Hide a match without moving what follows it, or letting its neighbours join up."""
    return "\0" * (match.end() - match.start())


def in_ascii_digits(text: str) -> str:
    """Full-width, Arabic and Devanagari digits as 0 to 9, at the same offsets."""
    return text if text.isascii() else _OTHER_DIGITS.sub(_respelled, text)


def _respelled(match: re.Match[str]) -> str:
    return "".join(_OTHER_MARKS.get(each) or str(int(each)) for each in match[0])


def without_names(text: str) -> str:
    """Hide the digits of dates, times, addresses, file names and ids."""
    return _NO_NUMBER.sub(blank, text)


def uses_decimal_comma(text: str) -> bool:
    """Whether `1.234` is likelier to be a thousand here, going by how the text begins."""
    sample = text[:_SAMPLE]
    commas = len(_DECIMAL_COMMA.findall(sample)) if "," in sample else 0
    if commas:
        return commas > len(_DECIMAL_POINT.findall(sample))
    return not _DECIMAL_POINT.search(sample) and bool(_COMMA_LANGUAGE.search(sample))


def numerals(text: str, *, decimal_comma: bool = False, is_data: bool = False) -> Iterator[Numeral]:
    """The text's numerals. In data, `120 450` and `3,5` are also read as two numbers each."""
    for match in _NUMERAL.finditer(text):
        digits = match["digits"]
        value = _value(digits, decimal_comma)
        if value is not None:
            numeral = _numeral(match, value)
            if is_data and _is_ledger_negative(numeral, text):
                numeral.value, numeral.bracketed = numeral.value.copy_abs().copy_negate(), False
            yield numeral
        doubtful = " " in digits or not (decimal_comma or _POINT_FORM.fullmatch(digits))
        if value is None or (is_data and doubtful):
            yield from _parts(match)


def _value(digits: str, decimal_comma: bool) -> Decimal | None:
    if digits.isdigit():
        return Decimal(digits)
    digits = _GROUPING.sub("", digits)
    with_point = _POINT_FORM.fullmatch(digits)
    if (decimal_comma or not with_point) and _COMMA_FORM.fullmatch(digits):
        return Decimal(digits.replace(".", "").replace(",", "."))
    return Decimal(digits.replace(",", "")) if with_point else None


def _parts(match: re.Match[str]) -> Iterator[Numeral]:
    """The numbers of a list with no spaces. A part with two points is a version, and is skipped."""
    digits = match["digits"]
    # In a row such as `2 0 295,891`, spaces separate the numbers and commas group their digits.
    is_row = " " in digits and all(map(_POINT_FORM.fullmatch, digits.split(" ")))
    start = match.start("digits")
    for index, part in enumerate(re.split(" " if is_row else "[, ]", digits)):
        plain = part.replace(",", "")
        if plain.replace(".", "", 1).isdigit():
            negative = index == 0 and _is_negative(match)
            yield Numeral(start, start + len(part), Decimal("-" * negative + plain))
        start += len(part) + 1


def _is_ledger_negative(numeral: Numeral, text: str) -> bool:
    """Whether the numeral's cell holds just `(1,250)`, or ends with `1250-`."""
    start, end = numeral.start, numeral.end
    if numeral.bracketed:
        return start > 1 and text[start - 2] in '\t;|"' and text[end + 1 : end + 2] in _CELL_EDGES
    return text[end : end + 1] == "-" and text[end + 1 : end + 2] in _CELL_EDGES


def _is_negative(match: re.Match[str]) -> bool:
    return bool(match["inner_sign"]) or (match["sign"] or "+")[0] != "+"


def _numeral(match: re.Match[str], value: Decimal) -> Numeral:
    if _is_negative(match):
        value = value.copy_negate()
    if exponent := match["exponent"] or match["power"] or match["raised"]:
        value = value.scaleb(int(exponent.translate(_PLAIN_DIGITS)), EXACT)
    text, start, end = match.string, match.start(), match.end()
    # The dollar sign of `$16.3\%$` opens a formula.
    percent = bool(match["percent"])
    numeral = Numeral(start, end, value, percent, bool(match["currency"]) and not percent)
    numeral.unit, numeral.in_cents = match["unit"], bool(match["cents"])
    if scale := match["scale"] or match["letter"]:
        numeral.scale = SCALES[scale.casefold()]
        numeral.value = value.scaleb(numeral.scale, EXACT)
        if match["letter"] and not numeral.currency:
            numeral.unscaled = value
    if not match["sign"]:
        around = text[start - 1 : start] + text[end : end + 1]
        numeral.bracketed = around == "()" or bool(match["inner_bracket"])
    return numeral
