"""Reading the numbers that are spelled out, such as `ten years` and `three dozen`."""

import re
from collections.abc import Iterator

from tallystick.core.lazy_pattern import lazy_pattern

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_WORDS = {
    **{word: n for n, word in enumerate(_UNITS.split())},
    "fifteen": 15,
    "sixteen": 16,
    "seventeen": 17,
    "eighteen": 18,
    "nineteen": 19,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "seventy": 70,
    "eighty": 80,
    "ninety": 90,
    "dozen": 12,
    "decade": 10,
    "twice": 2,
    "double": 2,
    "triple": 3,
}
_NAMES = {str(value): word for word, value in reversed(_WORDS.items())}
_MONEY = {"$": "dollars", "£": "pounds", "€": "euros"}
_MIXED = lazy_pattern(r"[0-9]+(?: ?[¼½¾⅛⅜⅝⅞]| [0-9]/[0-9])")
_AND_A_HALF = lazy_pattern(r"(?i)\b(?:([0-9]+)|time)[ -]and[ -]a[ -]half\b")
_SPELLED = lazy_pattern(
    r"\b(?:(?P<first>{0})(?:[- ](?P<second>{0}))?|an?(?= (?:hundred|thousand|[mb]illion)))"
    r"(?P<hundred> hundred(?: (?:and )?(?P<rest>(?:{0})(?:[- ](?:{0}))?))?)?\b".format(
        "|".join(_WORDS)
    ),
    re.IGNORECASE,
)


def with_digits(text: str) -> str:
    in_digits = _SPELLED.sub(_in_digits, text)
    return _AND_A_HALF.sub(lambda found: f"{found[1] or 1}.5", in_digits)


def counts_in_words(text: str) -> Iterator[tuple[int, int, int]]:
    """The start, end and value of each word from `two` to `fourteen`."""
    for word in re.finditer(rf"(?i)\b(?:{'|'.join(_UNITS.split()[2:])})\b", text):
        yield *word.span(), _WORDS[word[0].lower()]


def find_spelled(written: str, after: str, text: str) -> re.Match[str] | None:
    """Find `six months` for `6 months`. The noun must match, as `one` and `two` are everywhere."""
    if money := _MONEY.get(written[:1]):
        written, after = written[1:], f" {money}"
    if _MIXED.fullmatch(written):
        return re.search(rf"(?<![0-9.,]){written}(?![0-9])", text)
    word = _name(written)
    noun = word and re.match(r"\**[ -]([a-z]{3})", after)
    if not (word and noun and word[1:] in text):
        return None
    return re.search(rf"\b[{word[0]}{word[0].upper()}]{word[1:]}[ -]{noun[1]}", text)


def _name(digits: str) -> str | None:
    if digits in _NAMES or not re.fullmatch("[2-9][1-9]", digits):
        return _NAMES.get(digits)
    return f"{_NAMES[digits[0] + '0']}-{_NAMES[digits[1]]}"


def _in_digits(match: re.Match[str]) -> str:
    first, second = (_WORDS.get((word or "").lower()) for word in match.group("first", "second"))
    first = 1 if first is None else first
    if second is not None and match["second"].lower() == "dozen":
        return f"{first * 12} ({first}, 12)"
    is_one_number = second is None or (first >= 20 and second < 10)
    before, value = ("", first + (second or 0)) if is_one_number else (f"{first}, ", second or 0)
    if not match["hundred"]:
        return f"{before}{value}"
    rest = with_digits(match["rest"] or "0")
    is_its_end = rest.isdigit()
    return f"{before}{value * 100 + int(rest)}" if is_its_end else f"{before}{value * 100}, {rest}"
