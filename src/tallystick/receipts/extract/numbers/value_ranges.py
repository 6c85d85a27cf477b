"""The values that a numeral may stand for, going by the words around it."""

import re
from decimal import Decimal

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.layout import SENTENCE_END
from tallystick.receipts.extract.numbers import currencies
from tallystick.receipts.extract.numbers.numerals import (
    EXACT,
    Numeral,
    Span,
    numerals,
    significant_digits,
)
from tallystick.receipts.extract.numbers.units import SCALES, UNITS
from tallystick.receipts.extract.words import ABOUT, ABOVE, BELOW, LOSS_WORDS, NEGATIVE, ROSE

_HEDGE = lazy_pattern(rf"(?:\b(?:(?P<above>{ABOVE})|(?P<below>{BELOW})|{ABOUT})|[~≈])[\s*_$]*$")
_EARLIER_HEDGE = lazy_pattern(rf"\b(?:{ABOUT}) \W*[0-9](?:(?!exact)[^.\n]|\.[0-9])*\Z")
_ROUNDED = lazy_pattern(r"\b(?:nearest|rounded|rounds|significant)\b")
_FALL = lazy_pattern(rf"\b(?:{NEGATIVE})\b(?!(?<=out) of)|[▼↓]")
_RISE_BEFORE = lazy_pattern(rf"\b(?:{ROSE})(?: by| of)?[ *]+$")
_OVER = lazy_pattern(r"\** over(?:[.,;]|$)")
_LOSS_BEFORE = lazy_pattern(rf"(?i:\b(?:{'|'.join(LOSS_WORDS)})(?:es|d)?(?: of| by)?) $")
_CLAUSE_END = lazy_pattern(r"[.;!?]\s|\n|, (?!by )| but | while | and ")
_STANDS_ALONE = lazy_pattern(r"(?:^|[\n:|=]|\b(?:is|was|are|were|be|\w\w (?:of|at|to)))[\s*_]*\(?$")
_SUBTRACTED = lazy_pattern(r"[0-9)] [-−–] $")
_BYTES = lazy_pattern(r" ?([kmgt])i?b\b")
_CUT_OFF = ("…", "...", "\\dots", "\\ldots")
_RANGE = lazy_pattern(r" ?(?:[-–—]|to|and|bis) ?")
_PERCENT_NAME = lazy_pattern(r"(?<![0-9])%|percent|pct")
_MONEY = f"(?i:{currencies.SIGN}|{currencies.CODE})"
_SCALE_NAME = lazy_pattern(
    rf"(?:\bin |[(_{SYMBOLS}]){_MONEY}? ?"
    r"(?:(thousand|lakh|crore|[mb]illion)s?|(k|m|mm|mn|bn|mio|tsd))"
    rf"(?![a-z0-9])|(?<![0-9])['’{SYMBOLS}]000s?(?![0-9,.])|\(000s?\)"
)
_SCALE_WORD = lazy_pattern(r"(?<!per )\b(thousand|lakh|crore|[mb]illion|trillion)s?\b")
_SCALE_LETTER = lazy_pattern(r", (k|m|mn|bn)[ *]*\Z")
_UNITS_OF = lazy_pattern(
    rf"\b(?:(?:units|multiples) of |in (?=[{SYMBOLS}]?[0-9,]+s\b))[{SYMBOLS}]?"
    r"(1(?:0{0,2}(?:,000)+|000+))s?\b"
)
_DECLARED_SCALE = lazy_pattern(r"\b(?:as|are|in) (thousand|[mb]illion)s\b")
_ROUGHEST = Decimal("0.1")
"""`about 100` may not stand for 149: a round figure must be within a tenth of its source."""


def shown(value: Decimal) -> Span:
    """The values that round to this one."""
    half = Decimal((0, (5,), int(value.as_tuple().exponent) - 1))
    return Span(EXACT.subtract(value, half), EXACT.add(value, half))


def scales_named(text: str) -> set[int]:
    """The powers of ten that a heading such as `Revenue ($M)` or `in thousands` gives."""
    found = _SCALE_NAME.findall(text.lower())
    return {SCALES[word or letter or "thousand"] for word, letter in found}


def scales_spoken_of(request: str) -> set[int]:
    """The powers of ten in `are thousands of people`, `tens of thousands` or `units of 1,000`."""
    found = re.findall(r"\b(?:(ten|hundred)s of )?(thousand|[mb]illion)s\b", request.lower())
    in_words = {SCALES[word] + ("", "ten", "hundred").index(times) for times, word in found}
    return in_words | {unit.count("0") for unit in _UNITS_OF.findall(request)}


def scales_declared(answer: str) -> set[int]:
    """The powers of ten that an answer says it assumed, as in `I read the counts as thousands`."""
    return {SCALES[word] for word in _DECLARED_SCALE.findall(answer)}


def borrow_unit(numeral: Numeral, heading: str, after: str) -> None:
    """A bare number takes the `%`, `million` or unit of its heading, or its range's other end."""
    if numeral.percent or numeral.scale:
        return
    word = _SCALE_WORD.search(heading.lower()) or _SCALE_LETTER.search(heading.lower())
    scale = SCALES[word[1]] if word else min(scales_named(heading), default=0) if heading else 0
    is_percent = bool(_PERCENT_NAME.search(heading.lower()))
    named = heading.strip(" *)").rpartition("(")[2].rpartition("_")[2]
    numeral.unit = numeral.unit or (named if named in UNITS else None)
    dash = _RANGE.match(after)
    if dash and (end := next(numerals(after[dash.end() :]), None)) and end.start == 0:
        # In `from 640,000 to 9 million`, the first number is already written in full.
        is_in_full = abs(numeral.value) >= max(Decimal(1000), abs(end.value).scaleb(2 - end.scale))
        scale = scale or (0 if is_in_full else end.scale)
        is_percent = is_percent or end.percent
        numeral.unit = numeral.unit or end.unit
    numeral.percent = is_percent and not numeral.currency
    if scale:
        numeral.unscaled, numeral.value = numeral.value, numeral.value.scaleb(scale, EXACT)


def lead_in(before: str) -> str:
    """What opens the sentence's list, as `You spent` does in `You spent: $5 on tea, $9 on jam`."""
    line = before.rpartition("\n")[2]
    return str(SENTENCE_END.split(line)[-1]).rpartition(": ")[0] if ": " in line else ""


def speaks_of_loss(text: str) -> bool:
    return any(map(text.lower().__contains__, LOSS_WORDS))


def is_loss(before: str) -> bool:
    """Whether a source's words make the number that follows them negative."""
    return bool(_LOSS_BEFORE.search(before))


def hedge_of(before: str) -> str | None:
    """`above`, `below` or `about`, if such a word stands just before a number."""
    hedge = _HEDGE.search(before.lower())
    return hedge and (hedge.lastgroup or "about")


def spans_of(numeral: Numeral, before: str, after: str, heading: str) -> tuple[Span, ...]:
    """The ranges of values that the numeral may stand for. `heading` may be a list's lead-in.
    Words may carry the sign, as in `a loss of $1,250`.
    """
    before, after = before.lower(), after.lower()
    spans = _magnitudes(numeral, before, after)
    negated = [span.times(-1) for span in spans]
    if numeral.value < 0:
        return (*spans, *negated) if before.endswith(("^", "^{", "^(")) else tuple(spans)
    if is_accounting(numeral, before):
        return tuple(negated)
    clause = f"{heading.lower()} {_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0]}"
    falls = (_FALL.search(clause) or _OVER.match(after)) and not _RISE_BEFORE.search(before)
    if numeral.bracketed or falls or is_subtracted(before):
        return (*spans, *negated)
    return tuple(spans)


def is_subtracted(before: str) -> bool:
    """Whether the number follows a minus operator. In `900 - 1,250` the sign is the formula's."""
    return bool(_SUBTRACTED.search(before))


def is_accounting(numeral: Numeral, before: str) -> bool:
    """`Net: ($1,250)` is a loss, while `North ($1,250)` may be just an aside."""
    return numeral.bracketed and (not before.endswith("(") or bool(_STANDS_ALONE.search(before)))


def _last_place(value: Decimal) -> Decimal:
    return Decimal((0, (1,), int(value.as_tuple().exponent)))


def _magnitudes(numeral: Numeral, before: str, after: str) -> list[Span]:
    value = numeral.value
    # `0.0 million` is not accepted as a rounding of 40,000.
    spans = [shown(value if value or _last_place(value) < 1 else Decimal(0))]
    if numeral.unscaled is not None:
        spans.append(shown(numeral.unscaled))
    if after.startswith(_CUT_OFF):
        place = _last_place(value).copy_sign(value)
        spans.append(Span(*sorted((value, EXACT.add(value, place)))))
    hedge = _HEDGE.search(before)
    # In a figure as long as 129,200, the zeros are a rounding even with no word to say so.
    # The same goes for a shorter figure, if `about` came before the sentence's previous figure.
    is_round = _last_place(value) == 1 and significant_digits(value) > 2
    is_round = is_round and (value.adjusted() >= 5 or bool(_EARLIER_HEDGE.search(before)))
    if hedge or _ROUNDED.search(before + after) or (is_round and str(value).endswith("00")):
        spans.append(_roughly(value, hedge.lastgroup if hedge else None))
    if unit := _BYTES.match(after):
        power = "kmgt".index(unit[1]) + 1
        spans += [span.times(base**power) for span in spans for base in (1000, 1024)]
    return spans


def _roughly(value: Decimal, side: str | None) -> Span:
    """After a hedge the zeros of 16,300 are not significant. Those of 16,300.00 still are."""
    size = value.copy_abs()
    place = _last_place(size if _last_place(size) < 1 else size.normalize(EXACT))
    if not side and place > 1 and size.normalize(EXACT).as_tuple().digits[-2:] in ((2, 5), (7, 5)):
        place *= 5  # `around 525,000` counts in steps of 5,000.
    reach = min(place if side else EXACT.divide(place, 2), EXACT.multiply(size, _ROUGHEST))
    low = size if side == "above" else EXACT.subtract(size, reach)
    high = size if side == "below" else EXACT.add(size, reach)
    return Span(low, high).times(-1 if value < 0 else 1)
