"""The rows that follow a total: an invoice's tax, or a figure worked out from totals."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import pairwise, permutations

from tallystick.tables.totals.rows import Finding, Item, adds_up, are_equal
from tallystick.tables.words import TOTAL

_MOST_LAST_ROWS = 4
_TOTALS_IN_REACH = 4


def summaries(items: Sequence[Item], totals: Mapping[int, Finding]) -> Iterator[Finding]:
    """Rows such as `Net` or `Max` that are worked out from others. They get only a warning."""
    earlier: list[Item] = []
    for previous, item in pairwise(items):
        if previous.row in totals:
            earlier.append(previous)
        is_next = earlier and earlier[-1] is previous and item.row not in totals
        if is_next and _may_summarise(item) and _is_a_difference(item, earlier[-_TOTALS_IN_REACH:]):
            earlier.append(item)
            yield Finding(item, "summary", "above")
    last_total = max((r for r, each in totals.items() if each.side == "above"), default=0)
    data = [each for each in items if each.row < last_total and each.row not in totals]
    last_rows = [each for each in items if each.row > last_total]
    for item in last_rows if data and len(last_rows) <= _MOST_LAST_ROWS else ():
        if item.row not in totals and _may_summarise(item) and _is_a_statistic(item, data):
            yield Finding(item, "summary", "above")


def labelled_alike(items: Sequence[Item], totals: Mapping[int, Finding]) -> Iterator[Finding]:
    """The rows that are called a total, and follow a known total or are labelled just like one."""

    def look(item: Item) -> tuple[object, ...]:
        return tuple(each if TOTAL.search(str(each)) else each is None for each in item.labels)

    known = {look(each.item) for each in totals.values() if TOTAL.search(each.item.text)}
    follows_a_total = False
    for item in items if known else ():
        has_the_word = any(TOTAL.match(str(each)) for each in item.labels)
        is_next = follows_a_total and has_the_word and None in item.labels and not item.has_date
        if any(item.numbers) and (is_next or (has_the_word and look(item) in known)):
            yield Finding(item, "alike", "above")
        follows_a_total = is_next or (item.row in totals and has_the_word)


def _may_summarise(item: Item) -> bool:
    """Whether the row has figures and one label. A date or more labels start the next group."""
    labels = [each for each in item.labels if each is not None]
    is_plain = len(labels) == 1 and not isinstance(labels[0], date)
    return is_plain and any(item.numbers) and not item.is_block


def _is_a_statistic(item: Item, data: Sequence[Item]) -> bool:
    """Whether each of the row's figures is its column's maximum, minimum or count."""
    columns = zip(*(each.numbers for each in data), strict=True)
    cells = ([each for each in column if each is not None] for column in columns)
    return all(
        number is None or (found and number in (max(found), min(found), len(found)))
        for number, found in zip(item.numbers, cells, strict=True)
    )


def _is_a_difference(item: Item, totals: Sequence[Item]) -> bool:
    """Whether the row and one total add up to another, as net income and costs do to revenue."""
    pairs = permutations(totals, 2)
    return any(adds_up(one, [other, item]) for one, other in pairs)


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
