"""Writing a new value in the form in which an old one was written."""

import re
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Decimal, localcontext

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.numbers.numerals import (
    EXACT,
    GROUP_MARKS,
    digits_shown,
    uses_decimal_comma,
)
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.numbers.value_ranges import hedge_of

_PARTS = lazy_pattern(
    rf"(?P<head>.*?)(?P<digits>\.?[0-9](?:[0-9]|[.,_ {GROUP_MARKS}](?=[0-9]))*)(?P<tail>.*)",
    re.DOTALL,
)
_SIGN = lazy_pattern(r"[-−–+]")
_POWER = lazy_pattern(r"[eE][-+−]?[0-9]| ?(?:[×x*·]|\\times|\\cdot) ?10| ?[¼½¾⅛⅜⅝⅞]|/[248]")
_GROUPED = lazy_pattern(r"[0-9],[0-9]{3}(?![0-9])")
_LAKHS = lazy_pattern(r"[0-9]{1,2}(?:,[0-9]{2})+,[0-9]{3}")
_MONEY_PLACES = 2
_ROUNDING = {"above": ROUND_DOWN, "below": ROUND_UP}


class Style:
    """A text's decimal mark and thousands mark, for a number that shows neither itself."""

    def __init__(self, text: str, *, is_data: bool = False) -> None:
        self.point = "," if uses_decimal_comma(text) else "."
        is_bare = re.search(r"(?<![0-9.,])(?:[0-9]{5}|[0-9]{4}[.,][0-9])", text)
        is_grouped = not is_data and (_GROUPED.search(text) or not is_bare)
        self.group = "" if not is_grouped else "." if self.point == "," else ","
        self.is_data = is_data


def rewritten(quantity: Quantity, old: Decimal, new: Decimal, style: Style) -> str:
    """`old` is the value that the quantity was written for, before any rounding."""
    parts = _PARTS.fullmatch(quantity.text)
    if parts is None or _POWER.match(parts["tail"]):
        digits = max(2, digits_shown(quantity.numeral.value))
        return f"{new:.{digits}g}" + "%" * quantity.numeral.percent
    with localcontext(EXACT):
        written = quantity.numeral.value
        coefficient = re.sub("[^0-9]", "", parts["digits"])
        unscaled = quantity.numeral.unscaled
        scale, exponent = quantity.numeral.scale, int(written.as_tuple().exponent)
        if not scale and unscaled is not None:
            scale = exponent - int(unscaled.as_tuple().exponent)
        places = min(len(coefficient), max(0, scale - exponent))
        size = _rounded(quantity, old, new, places, scale)
    head, tail = _signed(parts["head"], parts["tail"], is_negative=new < 0 and size > 0)
    return head + _digits(parts["digits"], places, size, style) + tail


def _rounded(quantity: Quantity, old: Decimal, new: Decimal, places: int, scale: int) -> Decimal:
    """Rounds as coarsely as the old figure was rounded. An exact one may gain up to 2 decimals."""
    written = abs(quantity.numeral.value).scaleb(-scale)
    before, after = abs(old).scaleb(-scale), abs(new).scaleb(-scale)
    step = Decimal(1).scaleb(-places)
    hedge = hedge_of(quantity.before)
    if abs(before - written) > step and not places:
        step = Decimal(1).scaleb(int(written.normalize().as_tuple().exponent))
        # A figure that has shrunk keeps its first digit.
        step = min(step, Decimal(1).scaleb(max(0, after.adjusted())))
    elif before == written and not (scale or hedge or quantity.numeral.percent):
        needed = -int(after.normalize().as_tuple().exponent)
        if places < needed <= _MONEY_PLACES:
            step = Decimal(1).scaleb(-_MONEY_PLACES if quantity.numeral.currency else -needed)
    rounding = _ROUNDING.get(hedge or "", ROUND_HALF_UP) if before != written else ROUND_HALF_UP
    return after.quantize(step, rounding)


def _signed(head: str, tail: str, *, is_negative: bool) -> tuple[str, str]:
    if "(" in head and ")" in tail:
        return (head, tail) if is_negative else (head.replace("(", ""), tail.replace(")", ""))
    sign = _SIGN.search(head)
    if sign is None:
        return "-" * is_negative + head, tail
    minus = "-" if sign[0] == "+" else sign[0]
    return _SIGN.sub(minus if is_negative else "+" * (sign[0] == "+"), head, count=1), tail


def _digits(old: str, old_places: int, size: Decimal, style: Style) -> str:
    old_whole = old[: -old_places - 1] if old_places else old
    marks = re.sub("[0-9]", "", old_whole)
    point = old[-old_places - 1] if old_places else {".": ",", ",": "."}.get(marks[:1], style.point)
    group = marks[:1] or ("" if len(old_whole) > 3 else style.group)
    if group == point:
        group = "." if point == "," else ","
    whole, _, decimals = format(size, "f").partition(".")
    pairs = r"(?:[0-9]{2})*" if _LAKHS.fullmatch(old_whole) else r"(?:[0-9]{3})*"
    whole = re.sub(rf"(?<=[0-9])(?={pairs}[0-9]{{3}}\Z)", group, whole)
    return whole + (point + decimals if decimals else "")
