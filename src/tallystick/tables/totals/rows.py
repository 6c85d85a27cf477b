"""A row as the search for totals sees it, and what it means for rows to add up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

_STORED_PRECISION = Decimal("1e-12")
_MOST_WORDS = 5
_ZERO = Decimal(0)

Side = Literal["above", "below"]
"""Where the rows that a total adds up are, relative to the total."""

Doubt = Literal[
    "possible", "mismatch", "balance", "summary", "split", "payment", "count", "trailer", "alike",
    "uncounted", "detail", "continued",
]  # fmt: skip
Kind = Literal["total", "average"] | Doubt
"""A total or an average is set aside. A doubt is kept, with the warning in `set_aside.py`."""


@dataclass(frozen=True, slots=True)
class Item:
    """One row, or with `is_block` the sums of `count` rows that are plainly data.

    `labels` are its texts and dates. `text` is all its words, also those in columns of numbers.
    `missing_labels` counts its empty cells in the label columns that most rows fill.
    """

    row: int
    numbers: tuple[Decimal | None, ...]
    labels: tuple[object, ...] = ()
    text: str = ""
    missing_labels: int = 0
    count: int = 1
    is_block: bool = False

    def is_called(self, word: re.Pattern[str]) -> bool:
        """Whether a label has the word, except in the middle of a long name or in a comment."""
        if not word.search(self.text):
            return False
        labels = [each for each in self.labels if isinstance(each, str)]
        having = [each for each in labels if word.search(each)]
        if not having or any(len(each.split()) <= _MOST_WORDS for each in having):
            return True
        first, *_, last = having[0].split()
        return having[0] is labels[0] and bool(word.search(f"{first} {last}"))

    @property
    def layout(self) -> tuple[bool, ...]:
        """Which of the row's cells are empty."""
        return tuple(each is None for each in (*self.numbers, *self.labels))

    @property
    def has_figures(self) -> bool:
        """Whether the row has any number, even a zero."""
        return {*self.numbers} != {None}

    @property
    def has_date(self) -> bool:
        return any(isinstance(label, date) for label in self.labels)


@dataclass(frozen=True, slots=True)
class Finding:
    item: Item
    kind: Kind
    side: Side


def adds_up(total: Item, rows: Sequence[Item], *, is_rounded: bool = True) -> bool:
    terms = len(rows) if is_rounded else 0
    return all(
        are_equal(number, sum((each.numbers[at] or _ZERO for each in rows), _ZERO), terms)
        for at, number in enumerate(total.numbers)
        if number
    )


def are_equal(number: Decimal, total: Decimal, rounded_terms: int) -> bool:
    """Whether a figure equals a sum, of which `rounded_terms` parts may have been rounded.

    A report adds its figures before it rounds them, so each may be off by half a last digit.
    """
    difference = abs(number - total)
    if difference <= abs(number) * _STORED_PRECISION:
        return True
    slack = last_digit(number) * (rounded_terms + 1) / 2
    return rounded_terms > 1 and difference <= min(slack, abs(number) / 200)


def last_digit(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(min(0, int(number.as_tuple().exponent)))
