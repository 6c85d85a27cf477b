"""Telling which digits in prose are no quantity: code, list numbers, labels and dates."""

import re

from tallystick.receipts.numerals import blank, without_names

MEASURES = (
    r"(?:second|sec|minute|min|hour|hr|day|week|month|year|dollar|euro|pound|cent|unit|byte|point"
    r"|degree|mile|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))|tonne|ton|gallon)s?"
    r"|[kmgt]i?b|kg|km|cm|mm|ms|ml|mg|kwh|lbs?|oz|ft|feet|inch(?:es)?|mph|usd|eur|gbp|times|[gmsx]"
)

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|O[ck]t(?:ober)?|Nov(?:ember)?|De[cz](?:ember)?|Januar|Februar|März|Mai"
    r"|Ju[nl]i)\b"
)
_DAY = r"(?:3[01]|[12][0-9]|0?[1-9])(?:st|nd|rd|th)?(?![0-9%]|[.,][0-9])"
_DAYS = rf"{_DAY}(?:(?:\ ?[-–]\ ?|\ (?:and|to)\ ){_DAY})?"
_YEAR = r"(?:19|20)[0-9]{2}(?![0-9]|[.,][0-9])"
_FENCED = re.compile(r"^[ \t>]*(```+|~~~+)[^`\n]*\n.*?(?:^[ \t>]*\1|\Z)", re.MULTILINE | re.DOTALL)
# A lone number in backticks is only emphasis, and stays.
_INLINE = re.compile(r"(`{1,3})(?:(?P<number>[-−]?[$€£]?[0-9][0-9.,]*+%?)|[^`\n]++)\1")
_MARKUP = re.compile(
    rf"""
      ^[ \t>#*_-]*+(?:[0-9]{{1,3}}[.)]|\([0-9]{{1,2}}\))(?=[*_]*+[ \t]++\S)
    | ^\#++[ \t]++[0-9]{{1,2}}(?:\.[0-9]{{1,2}})++
    | (?<=\s)\([0-9]\)(?=\ [a-zA-Z])
    | \]\([^)\s]{{1,2000}}+\) | \[\^?[0-9]{{1,2}}(?:,\ ?[0-9]{{1,2}})*+\] | &\#?\w++;
    | (?<=[A-Za-z}}])_\{{[0-9]++\}}
    | \b{_MONTH}\.?\ {_DAYS}(?:,?\ {_YEAR})?
    | (?<![\w.,$€£]){_DAYS}\.?[ -](?:of\ )?{_MONTH}(?:[ ,-]{{1,2}}{_YEAR})?
    | (?<![\w.,/])(?:[01]?[0-9]/{_YEAR}|{_YEAR}[-–/][0-9]{{2}}(?![0-9]))
    | (?:(?<=\bon\ )|(?<=\bdue\ )|(?<=\buntil\ ))[0-3]?[0-9]/[0-3]?[0-9](?![0-9/])
    | (?<![\w.,:])[01]?[0-9](?:[.:][0-5][0-9])?\ ?(?i:[ap]\.?m\b|o'clock)
    | (?<![\w.,])[0-9]++(?:st|nd|rd|th|D)\b | \b24/7\b
    | \b(?i:lines|rows|pages|steps|items|ids|invoices|orders|tickets|sections)
      \ [0-9]++(?:(?:\ ?[-–]\ ?|,?\ (?:and|to|through)\ |,\ )[0-9]++(?![.,]?[0-9]))++
    """,
    re.VERBOSE | re.MULTILINE,
)
_LABEL_COLUMN = re.compile(
    r"[\s*]*(?:#|no\.?|rank|(?:\w+[ _])?(?:id|no\.|#)|line|step|year|version|invoice|order|ticket"
    r"|sku|zip|port|code)[\s*]*",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?<!per )(?<!each )\b(?:line|row|column|step|page|item|option|part|phase|case|test|question"
    r"|order|invoice|ticket|issue|account|customer|employee|room|floor|gate|flight|route|store"
    r"|batch|week|day|month|year|quarter|level|tier|grade|top|bottom|base|error|http|exit|rank|no\."
    r"|pid|iso|rfc|pep|sensor|unit|product|user|run)[ *`]+$"
    r"|(?:\b|_)(?:id|port|code|status|zip|postcode|phone|isbn|sku|pin|year"
    r"|(?:line|order|invoice|account|serial|phone|ticket|tracking)[ _](?:number|no\.?))"
    r"(?: is| was| of)?[\s:=*`\"]+$|(?-i:Id)\": ?$|\"line\": ?$",
    re.IGNORECASE,
)
_VERSIONED = re.compile(
    r"(?:\b|_)(?:version|release|python|node(?:\.js)?|java|ruby|php|go|rust|django|flask|numpy"
    r"|pandas|pytest|react|ubuntu|debian|windows|macos|ios|android|postgres(?:ql)?|gemini|tls"
    r"|apache|section|chapter|figure|table|appendix|clause)(?: is)?[ *`]+$"
    r"|version[\s:=*`\"]+$|§ ?$|\w[=><~]=$|HTTP/$",
    re.IGNORECASE,
)
_AMOUNT_BEFORE = re.compile(
    r"(?:[=≈×*/+]|\b(?:is|are|was|were|equals?|gives|totals?|totall?ing|(?:comes?|up) to"
    r"|(?:sum|total|count|average|mean) of)|(?:total|sum|count|result|answer|amount)\"?\**:)"
    r"[\s*`]*$",
    re.IGNORECASE,
)
_DATE_BEFORE = re.compile(
    r"(?:\b(?:in|since|until|during|by|the|its|fy|fiscal|early|late|mid)[ -]"
    r"|\b(?:date|born|founded|released|published|period|season|copyright)\W+|© ?)\**$",
    re.IGNORECASE,
)
_COUNTED_AFTER = re.compile(r"\**(?: (?!and |to |w?as |is |has )[a-z]+)? [a-z]{3,}s\b")
_AMOUNT_AFTER = re.compile(
    rf"[*`]* ?(?:[€£%]|(?:{MEASURES}|rows|lines|items|records|words|characters|people)\b)",
    re.IGNORECASE,
)


def without_markup(text: str) -> str:
    """Hide code, names, list numbers, links' targets and dates, keeping every offset."""
    text = _FENCED.sub(blank, text)
    text = _INLINE.sub(lambda span: span[0] if span["number"] else blank(span), text)
    return _without_label_columns(_MARKUP.sub(blank, without_names(text)))


def is_label(written: str, before: str, after: str) -> bool:
    """Whether the digits name something, as in `line 42`, `Python 3.11` and `00731`."""
    if not written.replace(".", "").isdigit():
        return False
    if written.isdigit() and len(written) > 1 and written.startswith("0"):
        return True
    if _AMOUNT_AFTER.match(after):
        return False
    return bool(_VERSIONED.search(before) or (written.isdigit() and _LABEL.search(before)))


def is_year(written: str, before: str, after: str) -> bool | None:
    """None when the words don't tell, as in `2024 sales` and `1974 contacts`."""
    if not (len(written) == 4 and written.isdigit() and "1900" <= written <= "2100"):
        return False
    if _AMOUNT_AFTER.match(after):
        return False
    if _AMOUNT_BEFORE.search(before.removesuffix("**")):
        return None if _COUNTED_AFTER.match(after) else False
    if _DATE_BEFORE.search(before):
        return True
    return None if _COUNTED_AFTER.match(after) or before.rstrip("* ").endswith(":") else True


def _without_label_columns(text: str) -> str:
    if "|" not in text:
        return text
    lines = text.split("\n")
    hidden: list[int] | None = None
    for index, line in enumerate(lines):
        cells = line.split("|")
        if len(cells) == 1:
            hidden = None
        elif hidden is None:
            hidden = [at for at, cell in enumerate(cells) if _LABEL_COLUMN.fullmatch(cell)]
        else:
            lines[index] = "|".join(
                "\0" * len(cell) if at in hidden else cell for at, cell in enumerate(cells)
            )
    return "\n".join(lines)
