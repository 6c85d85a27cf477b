"""Which of two labels is the earlier: 1 if the first is, -1 if the second, and 0 if unknown."""

import re
from functools import lru_cache

from tallystick.receipts.extract.dates import YEAR
from tallystick.receipts.extract.terms import Terms, in_snake_case, terms
from tallystick.receipts.extract.words import MONTHS, RANK_WORDS, STAGES

_STAGE_WORDS = terms(" ".join(word for pair in STAGES for word in pair))


@lru_cache(maxsize=4096)
def order_of_labels(one: str, other: str) -> int:
    """The order of labels for one measure, as `cost_2023` and `cost_2024`, or `old` and `new`."""
    mine, theirs = (set(re.findall(r"[^\W_]+", in_snake_case(each))) for each in (one, other))
    if mine & RANK_WORDS:
        return 0
    for earlier, later in STAGES:
        if mine ^ theirs == {earlier, later}:
            return 1 if earlier in mine else -1
    are_alike = all(map(_is_a_date, terms(one) ^ terms(other)))
    return order_of_dates(terms(one), terms(other)) if are_alike else 0


def order_of_dates(one: Terms, other: Terms) -> int:
    """The order of two labels, according to the years and months among their words."""
    mine, theirs = _date(one), _date(other)
    return (mine < theirs) - (mine > theirs) if len(mine) == len(theirs) else 0


def series_of(label: Terms) -> Terms:
    """The label's words, less those about time. Labels must share these to be put in order."""
    return frozenset(each for each in label - _STAGE_WORDS if not _is_a_date(each))


def _is_a_date(word: str) -> bool:
    return word in MONTHS or bool(YEAR.fullmatch(word))


@lru_cache(maxsize=4096)
def _date(words: Terms) -> tuple[int, ...]:
    years = [int(word) for word in words if YEAR.fullmatch(word)]
    months = [at for at, month in enumerate(MONTHS) if month in words]
    # December may be last year's, so months with no year are compared only if neither is December.
    is_clear = len(years) == 1 or (not years and months != [11])
    return (*years, *months) if is_clear and len(months) < 2 else ()
