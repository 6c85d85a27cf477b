"""A first row that isn't data: a total above its parts, or a detail such as `Points possible`."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

from tallystick.tables.columns.cell_kinds import is_period
from tallystick.tables.totals.rows import Finding, Item, are_equal
from tallystick.tables.totals.running_sums import RunningSums, informative_digits
from tallystick.tables.words import POSSIBLE_POINTS, SUMMING, TOTAL

_MOST_ROWS_AFTER = 4
_FEWEST_PARTS = 3
_CONVINCING_DIGITS = 6
_FAR = 20


def total_above_other_rows(items: Sequence[Item], known: Collection[int]) -> Iterator[Finding]:
    """Finds a first row that sums the rows below it, except a few last ones like `Median age`."""
    first, *rest = items
    if first.row in known or first.has_date or first.is_block:
        return
    rows = [each for each in rest if each.row not in known and any(each.numbers)]
    sums = list(accumulate(rows, RunningSums.plus, initial=RunningSums.empty(len(first.numbers))))
    for count in reversed(range(max(_FEWEST_PARTS, len(rows) - _MOST_ROWS_AFTER), len(rows))):
        pairs = [pair for pair in zip(first.numbers, sums[count].sums, strict=True) if pair[0]]
        digits = sum(informative_digits(number, 0) for number, _ in pairs if number)
        if digits >= _CONVINCING_DIGITS and all(a and are_equal(a, b, 0) for a, b in pairs):
            is_called_so = TOTAL.search(first.text) or SUMMING.search(first.text)
            yield Finding(first, "total" if is_called_so else "possible", "below")
            yield from (Finding(each, "uncounted", "above") for each in rows[count:])
            return


def leading_detail(items: Sequence[Item]) -> Iterator[Finding]:
    """Finds a first row with one label: a series' id above periods, or top marks above pupils."""
    rows = [each for each in items if any(each.numbers) and not each.is_block]
    if len(rows) <= _FEWEST_PARTS:
        return
    first, *others = rows
    name, *more = first.labels or [None]
    if not isinstance(name, str) or any(more):
        return
    if all(is_period(str(each.labels[0])) for each in others):
        is_odd = not is_period(name) and _is_far_larger(first, others)
    else:
        have_more_labels = all(any(each.labels[1:]) for each in others)
        is_odd = have_more_labels and bool(POSSIBLE_POINTS.search(name))
    if is_odd:
        yield Finding(first, "detail", "below")


def _is_far_larger(item: Item, others: Sequence[Item]) -> bool:
    """Whether the row far exceeds all the others together, so it can't be an earlier period."""
    figures = (abs(number) for each in others for number in each.numbers if number)
    return min(filter(None, item.numbers)) > _FAR * sum(figures)
