"""Finding a length of time that a source writes as a clock does: `00:01:04` for 64 seconds."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.numbers.numerals import Numeral
from tallystick.receipts.extract.numbers.quantities import Quantity

_CLOCK = lazy_pattern(
    r"(?<![0-9][ T:])\b([0-9]{1,3}):([0-5][0-9]):([0-5][0-9](?:\.[0-9]+)?)(?! [AP]M)"
)
_LONGEST_SOURCE = 5000
_MOST_TIMES = 20
"""With more times than this, as in a log, one of them would match any figure by chance."""


def find_durations(quantity: Quantity, text: str) -> Iterator[Numeral]:
    measure, size = quantity.unit or ("", "")
    if measure != "time" or len(text) > _LONGEST_SOURCE:
        return
    times = list(islice(_CLOCK.finditer(text), _MOST_TIMES + 1))
    for time in times if len(times) <= _MOST_TIMES else ():
        hours, minutes, seconds = map(Decimal, time.groups())
        if (hours * 3600 + minutes * 60 + seconds) / Decimal(size) in quantity.spans[0]:
            yield Numeral(*time.span(), quantity.numeral.value)
