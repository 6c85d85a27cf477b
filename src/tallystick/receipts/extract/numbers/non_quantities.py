"""Telling which digits in prose are not quantities: code, list numbers, labels and dates."""

import re

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.dates import DATE_WITH_A_MONTH, WHOLE_YEAR, may_name_a_month
from tallystick.receipts.extract.numbers.numerals import AT_A_BOUNDARY, blank, without_names
from tallystick.receipts.extract.numbers.units import MEASURES
from tallystick.receipts.extract.words import (
    FEW_OF,
    HTTP_REASONS,
    IDENTIFIED,
    LABEL_HEADINGS,
    NUMBERED,
    VERSIONED,
)

_FENCED = lazy_pattern(
    r"^[ \t>]*+(```++|~~~++)(?P<prose>(?:markdown|md)\b)?[^`\n]*+\n.*?(?:^[ \t>]*\1|\Z)",
    re.MULTILINE | re.DOTALL,
)
# Backticks around a lone number, or a sum and its result, are only emphasis.
_INLINE = lazy_pattern(
    rf"(`{{1,3}})(?:(?P<prose>(?:[^`\na-zA-Z_=≈]++[=≈] ?)*+[-−]?[{SYMBOLS}]?[0-9][0-9.,]*+"
    r"(?:[%kKM]| [A-Z]{3})?)|[^`\n]++)\1"
)
_MARKUP = lazy_pattern(
    rf"""
    {AT_A_BOUNDARY} (?:
      ^[ \t>#*_-]*+(?:[0-9]{{1,3}}[.)]|\([0-9]{{1,2}}\))(?=[*_]*+[ \t]++\S)
    | ^\#++[ \t]++[0-9]{{1,2}}(?:\.[0-9]{{1,2}})++
    | (?<=\s)\([0-9]\)(?=\ [a-zA-Z])
    | \]\([^)\s]{{1,2000}}+\) | \[\^?[0-9]{{1,2}}(?:,\ ?[0-9]{{1,2}})*+\] | &\#?\w++;
    | (?<=[A-Za-z}}])(?:_\{{[0-9]++\}}|\^\{{?[23](?![0-9.]))
    | (?<![0-9])(?:{WHOLE_YEAR}年|[01]?[0-9]月(?:[0-3]?[0-9]日)?)
    | (?<=\ ['’])[0-9]{{2}}\b(?!['’.,]\S)
    | (?<![\w.,/])(?:[01]?[0-9]/{WHOLE_YEAR}|{WHOLE_YEAR}[-–/][0-9]{{2}}(?![0-9]))
    | (?:(?<=\bon\ )|(?<=\bdue\ )|(?<=\buntil\ ))[0-3]?[0-9]/[0-3]?[0-9](?![0-9/])
    | (?<![\w.,:])(?:1?[0-9][-–])?[012]?[0-9](?:[.:][0-5][0-9])?\ ?(?i:[ap]\.?m\b|o'clock|uhr\b)
    | (?<![\w.,{SYMBOLS}])[0-9]{{1,5}}[A-Z]?
      (?=\ [A-Z][a-z]++\ (?:St|Street|Road|Rd|Ave|Avenue|Lane)\b)
    | (?<![\w.,])[0-9]++(?:st|nd|rd|th|D|-bit|-byte|\ (?:BCE?|AD|CE))\b | \b24/7\b
    | \b(?:1[0-9]|20)[0-9]0s\b | (?<!\w)\+[0-9]{{1,4}}\ ?/\ ?[-−][0-9]{{1,4}}\b
    | \bper\ (?:100|1,?000|100,?000)(?![0-9]|[.,][0-9]) | \bp\ ?<\ ?0?\.(?:05|01|001)\b
    | \b9[059]%(?=\ (?:CI\b|[Cc]onfidence))
    | \b[2-5][0-9]{{2}}\ (?:(?-x:{HTTP_REASONS})|error|status|response)\b
      (?!\ [a-z]++(?<=s))
    | \b[1-5](?:xx|XX)\b | (?<=[({SYMBOLS}'’])000s?\b | (?<=Microsoft\ )365\b
    | \b(?:S&P|FTSE|Nasdaq|Nikkei|Russell|DAX|CAC|Fortune|Form)[ -][0-9]{{2,4}}
      (?![0-9%]|[.,][0-9])
    | \b(?i:lines|rows|pages|steps|items|ids|invoices|orders|tickets|sections)
      \ [0-9]++(?:(?:\ ?[-–]\ ?|,?\ (?:and|to|through)\ |,\ )[0-9]++(?![.,]?[0-9]))++
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
_LABEL_HEADING = lazy_pattern(rf"{LABEL_HEADINGS}|.*[ _](?:id|no\.|#|year|code)")
_IN_A_PHRASE = lazy_pattern(r"\|[^|\n]*[(×@:][^|\n]*$")
"""Under the heading `Line`, `Design (37.5 h)` holds a quantity all the same."""

_IDENTIFIED = lazy_pattern(
    rf"(?<!per )(?<!each )(?<!this )\b(?!(?<=he )product)(?:{IDENTIFIED})[ *`]+$", re.IGNORECASE
)
_LABEL = lazy_pattern(
    rf"(?<!per )(?<!each )\b(?!(?<=of )error)(?:{NUMBERED})[ *`]+$"
    r"|(?:\b|_)(?:id|port|(?<!of )code|status|zip|postcode|phone|isbn|sku|pin"
    r"|(?:line|order|invoice|account|serial|phone|ticket|tracking)[ _](?:number|no\.?))"
    r"(?: is| was| of)?[\s:=*`\"]+$|(?-i:Id)\": ?$|\"line\": ?$",
    re.IGNORECASE,
)
# These words label only short numbers, so `last month 4217` is still an amount.
_SHORT_LABEL = lazy_pattern(
    rf"(?<!per )(?<!each )(?<!last )(?<!this )\b(?:{FEW_OF})[ *`]+$", re.IGNORECASE
)
_SHORT = lazy_pattern(r"[0-9]{1,2}(?:\.[0-9])?|100")
_VERSIONED = lazy_pattern(
    rf"(?:\b|_)(?:{VERSIONED})[ *`]+(?:from )?(?:[0-9.\0]+[ *`]*(?:→|->|to)[ *`]+)?$"
    r"|version(?: is| was)?[\s:=*`\"]+$|§ ?$|\w[=><~]=$|HTTP/$",
    re.IGNORECASE,
)
_AMOUNT_BEFORE = lazy_pattern(
    r"(?:[=≈×*/+]|\b(?:is|are|was|were|equals?|gives|totals?|totall?ing|(?:comes?|up) to"
    r"|(?:sum|total|count|average|mean) of)|(?:total|sum|count|result|answer|amount)\"?\**:)"
    r"[\s*`]*$",
    re.IGNORECASE,
)
_EITHER_BEFORE = lazy_pattern(
    r"\b(?:(?:\w+ed|rose|fell|grew|up|down) by|g[eo]t|sold|made|counted|ha[sd]|have|costs?"
    r"|year (?:is|was))[ *]+$"
)
_DATE_BEFORE = lazy_pattern(
    r"(?:\b(?:in|since|until|during|by|the|its|fy|fiscal|early|late|mid)[ -]"
    r"|\b(?:date|born|founded|released|published|period|season|copyright)\W+|© ?)\**$",
    re.IGNORECASE,
)
_WORD_AFTER = lazy_pattern(r"\** ?(?:[€£%]|(?!and |by |w?as |is )[a-z]+s\b)")
_COUNTED_AFTER = lazy_pattern(r"\**(?: (?!and |to |w?as |is |has )[a-z]+)? [a-z]{3,}s\b")
_AMOUNT_AFTER = lazy_pattern(
    rf"[*`]* ?(?:[€£%]|(?:{MEASURES}|rows|lines|items|records|words|characters|people)\b)",
    re.IGNORECASE,
)


def without_markup(text: str) -> str:
    """Hide code, names, list numbers, links' targets and dates, keeping every offset."""
    if "`" in text or "~~~" in text:
        text = _INLINE.sub(_unless_prose, _FENCED.sub(_unless_prose, text))
    text = _MARKUP.sub(blank, without_names(text))
    return re.sub(DATE_WITH_A_MONTH, blank, text) if may_name_a_month(text) else text


def is_label(written: str, before: str, after: str, heading: str) -> bool:
    """Whether the digits name something, as in `line 42`, `Python 3.11` and `00731`."""
    if not written.replace(".", "").isdigit():
        return False
    if written.isdigit() and len(written) > 1 and written.startswith("0"):
        return True
    is_named = (
        (_LABEL_HEADING.fullmatch(heading.strip(" *`").lower()) and not _IN_A_PHRASE.search(before))
        or (_SHORT.fullmatch(written) and _SHORT_LABEL.search(before))
        or _VERSIONED.search(before)
        or (written.isdigit() and _LABEL.search(before))
        or (written.isdigit() and len(written) < 3 and _IDENTIFIED.search(before))
    )
    return bool(is_named) and not _AMOUNT_AFTER.match(after)


def may_be_id(written: str, before: str, after: str) -> bool:
    return written.isdigit() and bool(_IDENTIFIED.search(before)) and not _AMOUNT_AFTER.match(after)


def is_year(written: str, before: str, after: str, heading: str) -> bool | None:
    """Whether the digits are a year. None if unclear, as in `2024 sales` and `1974 contacts`."""
    if not (len(written) == 4 and written.isdigit() and written <= "2100"):
        return False
    if written < "1900":
        return bool(
            re.search(r"\b(?:[Ii]n|[Ss]ince) \**$", before) and not _WORD_AFTER.match(after)
        )
    if _AMOUNT_AFTER.match(after):
        return False
    if _EITHER_BEFORE.search(before) or not (before + after).strip("*`. \n"):
        return None
    if _AMOUNT_BEFORE.search(before.removesuffix("**")):
        return None if _COUNTED_AFTER.match(after) else False
    if _DATE_BEFORE.search(before):
        return True
    is_value = heading or before.rstrip("* ").endswith(":")
    return None if is_value or _COUNTED_AFTER.match(after) else True


def _unless_prose(code: re.Match[str]) -> str:
    return code[0] if code["prose"] else blank(code)
