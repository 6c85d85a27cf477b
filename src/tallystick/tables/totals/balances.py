"""The rows of a statement that give its balance, and are not transactions."""

import re
from collections.abc import Collection, Iterator, Sequence

from tallystick.core.currencies import CURRENCY_CODES
from tallystick.tables.columns.patterns import MONTHS
from tallystick.tables.totals.rows import Finding, Item
from tallystick.tables.words import BALANCE, BALANCE_WORD, NOT_ALWAYS_A_BALANCE, WHICH_BALANCE

_MOST_LABELS = 2
_ALSO_PAYMENTS = ("saldo", "solde")
"""In Italy and France, these also name the payment that follows a deposit."""


def balances(items: Sequence[Item], balance_columns: Collection[int]) -> Iterator[Finding]:
    """The balance rows. `balance_columns` index the number columns that are headed as balances."""
    rows = [each for each in items if not each.is_block and each.has_figures]

    def has_an_amount(item: Item) -> bool:
        return any(n is not None for at, n in enumerate(item.numbers) if at not in balance_columns)

    payments = list(filter(has_an_amount, rows))
    has_dates = 2 * sum(each.has_date for each in payments) > len(payments)
    labelled = {at for each in payments for at, label in enumerate(each.labels) if label}
    found = [
        item
        for item in rows
        if (has_dates and not (has_an_amount(item) or any(item.labels[at] for at in labelled)))
        or _is_called_a_balance(item, is_at_an_end=item is items[0] or item is items[-1])
    ]
    # If every row is a balance, the balances are the data.
    if len(found) < len(rows):
        yield from (Finding(item, "balance", "above") for item in found)


def _is_called_a_balance(item: Item, *, is_at_an_end: bool) -> bool:
    """A payment's text may speak of a balance too, but its row has all the usual labels."""
    labels = [each for each in item.labels if each is not None]
    is_short = len(labels) <= _MOST_LABELS
    texts = [each for each in labels if isinstance(each, str)]
    if not (is_short and is_at_an_end):
        texts = [each for each in texts if each.lower() not in _ALSO_PAYMENTS]
    if any(map(_names_only_a_balance, texts)):
        return True
    phrase = BALANCE.search(item.text)
    if not (phrase and (item.missing_labels or (is_at_an_end and len(labels) < 2))):
        return False
    return is_short or phrase[0].lower() not in _ALSO_PAYMENTS


def _names_only_a_balance(label: str) -> bool:
    """Whether the label is like `Opening balance on 1 May`, and unlike `Balance transfer fee`."""
    words = re.findall(r"[^\W\d_]+", label.lower())
    # Some banks put a space between the letters.
    words = ["".join(words)] if all(len(each) == 1 for each in words) else words
    if NOT_ALWAYS_A_BALANCE.fullmatch(" ".join(words)):
        return False
    others = [each for each in words if not BALANCE_WORD.fullmatch(each)]
    is_plain = all(
        WHICH_BALANCE.fullmatch(each) or each in MONTHS or each.upper() in CURRENCY_CODES
        for each in others
    )
    return is_plain and len(others) < len(words)
