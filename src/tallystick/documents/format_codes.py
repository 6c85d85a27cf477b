"""What a spreadsheet's format code, such as `#,##0.00 "€"` or `h:mm`, says of a cell's value."""

import re
import unicodedata
from functools import lru_cache

from tallystick.core.currencies import CURRENCY
from tallystick.documents.grid import FigureChange, NumberFormat

_LOCALE_CURRENCY = re.compile(r"\[\$([^\]-]*)[^\]]*\]")
_CLOCK = re.compile(r"(?i)[hms]+:[ms:]+(\.0+)? ?(AM/PM)?")
_STOPWATCH = re.compile(r"(?i)\[[hms]+\][ms:]*\.0")
# With a second section, as in `0 "Dr";0 "Cr"`, the number has its own sign.
_SIDE = re.compile(r'[^;]*0[\\ "]*([DC][Rr])\.?"')
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_QUOTED = re.compile(r'"([^"]*)"')
_CURRENCY_WORD = re.compile(r"[A-Z]{3}|[A-Z]{1,2}\$|kr\.?|zł|Kč|Ft|lei|Fr\.?")
# A dash after a whole number, as in `12.-`, stands for no cents. Brackets with no thousands
# separator, as in `(0)` or `(0.000)`, are for a rank or a standard error.
_NEGATIVE = re.compile(r"[-−–][#0?][#0?,.]*[^-#0?]*|\(#,[#0?,.]+[^#0?]*\)|[#0,]+\.0+-")
_CONDITION = re.compile(r"\[[<>=]")
# Each comma after the last digit divides the number by 1,000.
_SCALING_COMMAS = re.compile(r"[#0?](,+)(?![,#0?])")
_SCALES = {
    ",": "divided by a thousand",
    ",,": "divided by a million",
    ",,,": "divided by a billion",
}


@lru_cache(maxsize=256)
def number_format(code: str) -> NumberFormat | None:
    """The parsed format code, or None if the format adds nothing to a value's meaning."""
    positive = code.split(";")[0]
    bare = _LITERALS.sub("", positive)
    labels = [*_LOCALE_CURRENCY.findall(positive), *_QUOTED.findall(positive)]
    shown = _LOCALE_CURRENCY.sub(r"\1", re.sub(r"[_*].", "", positive))
    words = [label.strip() for label in labels if _CURRENCY_WORD.fullmatch(label.strip())]
    signs = [character for character in shown if unicodedata.category(character) == "Sc"]
    found = NumberFormat(
        currency=next(iter(words + signs), ""),
        is_percent="%" in bare,
        zero_padding=len(bare) if re.fullmatch("00+", bare) else 0,
        is_clock=bool(_CLOCK.fullmatch(bare.strip())),
        is_stopwatch=bool(_STOPWATCH.search(positive)),
        side=side[1] if (side := _SIDE.fullmatch(code)) else "",
        change=figure_change(code),
    )
    return None if found == NumberFormat() else found


def figure_change(code: str) -> FigureChange | None:
    # With a condition, as in `[>999]0,"k";0`, the sections don't mean positive and negative.
    if _CONDITION.search(code):
        return None
    first, second, *_ = f"{code};".split(";")
    commas = _SCALING_COMMAS.search(_LITERALS.sub("", first))
    scale = _SCALES.get(commas[1], "") if commas else ""
    positive, negative = _printed(first), _printed(second)
    adds_minus = _NEGATIVE.fullmatch(re.sub(r"\[.*?\]", "", positive))
    hides_minus = "0" in negative and negative == re.sub("[-−–()]", "", positive)
    signs = ("as negative" if adds_minus else "", "as positive" if hides_minus else "")
    return FigureChange(*signs, scale) if any(signs) or scale else None


def _printed(section: str) -> str:
    """A section without its quotes, spaces and currency. A colour stays, as red may mean minus."""
    return re.sub(rf'\[\$.*?\]|[_*].|["\\\s]|{CURRENCY}', "", section)
