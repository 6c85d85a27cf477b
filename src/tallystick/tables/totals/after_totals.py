"""The rows that follow a total: an invoice's tax, or a figure worked out from totals."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import pairwise, permutations

from tallystick.tables.totals.rows import Finding, Item, adds_up, are_equal
from tallystick.tables.words import TOTAL

_MOST_LAST_ROWS = 4
_TOTALS_IN_REACH = 4


def summaries(items: Sequence[Item], totals: Mapping[int, Finding]) -> Iterator[Finding]:
    """Rows such as `Net` and `Max`. They may be data that was added later, so they are kept."""
    earlier: list[Item] = []
    for previous, item in pairwise(items):
        if previous.row in totals or (earlier and earlier[-1] is previous):
            earlier += [previous] * (previous.row in totals)
            if item.row not in totals and _is_a_difference(item, earlier[-_TOTALS_IN_REACH:]):
                earlier.append(item)
                yield Finding(item, "summary", "above")
    closing = [row for row, each in totals.items() if each.side == "above"]
    last_total = max(closing, default=items[-1].row)
    last_rows = [each for each in items if each.row > last_total]
    # The rows between a subtotal and an outdated total are items, and that total has its warning.
    if len(last_rows) <= _MOST_LAST_ROWS and not any(TOTAL.search(e.text) for e in last_rows):
        for item in last_rows:
            is_dated = any(isinstance(each, date) for each in item.labels)
            if any(item.numbers) and not (is_dated or item.is_block or item.row in totals):
                yield Finding(item, "summary", "above")


def _is_a_difference(item: Item, totals: Sequence[Item]) -> bool:
    """The item and one total add up to another, as net income and costs do to the revenue."""
    pairs = permutations(totals, 2)
    return any(item.numbers) and any(adds_up(one, [other, item]) for one, other in pairs)


def find_adjustments(items: Sequence[Item], findings: Sequence[Finding]) -> list[Item]:
    """The rows that lead from a table's one subtotal to its total, as an invoice's tax does."""
    totals = [each.item for each in findings if (each.kind, each.side) == ("total", "above")]
    if len(totals) != 2:
        return []
    subtotal, total = totals
    between = [each for each in items if subtotal.row < each.row < total.row]
    is_closed = any(
        end and start and are_equal(end, start + sum(e.numbers[at] or 0 for e in between), 0)
        for at, (start, end) in enumerate(zip(subtotal.numbers, total.numbers, strict=True))
    )
    return between if is_closed and not any(each.is_block for each in between) else []
