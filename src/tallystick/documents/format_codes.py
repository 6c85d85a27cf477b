"""What a spreadsheet's format code, such as `#,##0.00 "€"` or `h:mm`, says of a cell's value."""

import re
import unicodedata
from functools import lru_cache

from tallystick.documents.grid import NumberFormat

_LOCALE_CURRENCY = re.compile(r"\[\$([^\]-]*)[^\]]*\]")
_CLOCK = re.compile(r"(?i)[hms]+:[ms:]+(\.0+)? ?(AM/PM)?")
_STOPWATCH = re.compile(r"(?i)\[[hms]+\][ms:]*\.0")
# With a second section, as in `0 "Dr";0 "Cr"`, the number has its own sign.
_SIDE = re.compile(r'[^;]*0[\\ "]*([DC][Rr])\.?"')
_QUOTED = re.compile(r'"([^"]*)"')
_CURRENCY_WORD = re.compile(r"[A-Z]{3}|[A-Z]{1,2}\$|kr\.?|zł|Kč|Ft|lei|Fr\.?")


@lru_cache(maxsize=256)
def number_format(code: str) -> NumberFormat | None:
    """None for a format that adds nothing to a value's meaning."""
    positive = code.split(";")[0]
    bare = re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].', "", positive)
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
    )
    return None if found == NumberFormat() else found
