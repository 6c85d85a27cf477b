"""Sums that no word marks: the quarters among months, Net and Gross, and a split transaction."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import groupby, pairwise, takewhile

from tallystick.tables.totals.rows import Finding, Item, Kind, Side, adds_up, are_equal
from tallystick.tables.totals.running_sums import MAX_STARTS, RunningSums, informative_digits
from tallystick.tables.words import SUMMING, TOTAL

# How many informative digits the sums must have together.
_DIGITS_IF_CERTAIN = 7
_DIGITS_IF_POSSIBLE = 5
_LONGEST_GROUP = 500


def unmarked_subtotals(items: Sequence[Item], known: Mapping[int, Finding]) -> list[Finding]:
    """Subtotals with no word for a total, such as Q1 and Q2 among months.

    One such row may add up by chance, but a table that is made of such groups does not.
    """
    rows = [each for each in items if each.row not in known or known[each.row].kind == "total"]
    if any(each.is_block for each in rows):
        return []
    sides: tuple[Side, ...] = ("above", "below")
    for side in sides:
        sums, running = _exact_sums(rows if side == "above" else rows[::-1], known)
        new = [item for item, _ in sums if item.row not in known]
        if new and (kind := _kind(sums, rows, running)):
            return [Finding(each, kind, side) for each in new]
    return []


def _exact_sums(
    items: Sequence[Item], known: Mapping[int, Finding]
) -> tuple[list[tuple[Item, int]], RunningSums]:
    """Each sum with the count of its terms. Empty unless the sums reach near the table's end."""
    running = RunningSums.empty(len(items[0].numbers))
    starts, sums = [running], []
    for item in items:
        options = (starts[0], *starts[-MAX_STARTS:]) if _may_be_a_sum(item) else ()
        if terms := max((_terms(item, start, running) for start in options), default=0):
            sums.append((item, terms))
            starts.append(running)
        elif item.row in known:
            # That total counts the rows that were taken for sums, so they are data.
            return [], running
        elif running.count - starts[-1].count > _LONGEST_GROUP:
            return [], running
        else:
            running = running.plus(item)
    longest = max((end.count - start.count for start, end in pairwise(starts)), default=0)
    return sums if running.count - starts[-1].count <= longest else [], running


def _may_be_a_sum(item: Item) -> bool:
    """A payment is the sum of its invoices, but it has a date."""
    return any(item.numbers) and not item.has_date


def _terms(item: Item, start: RunningSums, end: RunningSums) -> int:
    """How many rows between two points add up to the item. 0 unless it is at least two."""
    filled = [(at, number) for at, number in enumerate(item.numbers) if number is not None]
    if not all(are_equal(number, end.sums[at] - start.sums[at], 0) for at, number in filled):
        return 0
    terms = max(end.terms[at] - start.terms[at] for at, _ in filled)
    return terms if terms > 1 else 0


def _kind(sums: list[tuple[Item, int]], rows: Sequence[Item], running: RunningSums) -> Kind | None:
    """Whether the sums are certain, possible or chance, by their digits and their labels.

    A figure that repeats is no evidence, as orders and refunds repeat a few prices.
    """
    sum_rows = {item.row for item, _ in sums}
    of_data = {_unsigned(each) for each in rows if each.row not in sum_rows}
    unique = {_unsigned(item): terms for item, terms in sums if _unsigned(item) not in of_data}
    if len(unique) < 2 or running.divisors is None:
        return None
    # An invoice's Net has an amount, but no quantity or price.
    lack_cells = all(item.missing_labels or None in item.numbers for item, _ in sums)
    score = 2 * lack_cells
    for numbers, terms in unique.items():
        pairs = zip(numbers, running.divisors, strict=True)
        digits = sum(informative_digits(number, divisor) for number, divisor in pairs if number)
        if digits:
            score += digits + (terms > 2)
    is_regular = lack_cells or len(unique) > 2 or min(unique.values()) > 2
    # A payment is the sum of its invoices too, so only the labels can make it certain.
    are_labelled = all(SUMMING.search(item.text) or TOTAL.search(item.text) for item, _ in sums)
    if is_regular and are_labelled and score >= _DIGITS_IF_CERTAIN:
        return "total"
    return "possible" if score >= _DIGITS_IF_POSSIBLE else None


def _unsigned(item: Item) -> tuple[Decimal, ...]:
    return tuple(abs(number or Decimal(0)) for number in item.numbers)


def split_transactions(items: Sequence[Item]) -> Iterator[Finding]:
    """The dated rows that equal the undated rows below them. The user must choose which count."""
    runs = [list(run) for _, run in groupby(items, lambda each: each.has_date)]
    for (*_, whole), parts in pairwise(runs):
        if not (whole.has_date and any(whole.numbers) and len(parts) > 1):
            continue
        # A statement that gives each date once lacks no other label, and 10 may be 5 and 5.
        are_bare = all(each.labels.count(None) > whole.labels.count(None) + 1 for each in parts)
        digits = sum(informative_digits(number, 0) for number in whole.numbers if number)
        if (are_bare or digits > 3) and _is_made_of(whole, parts):
            yield Finding(whole, "split", "below")


def orders_above_their_items(items: Sequence[Item]) -> Iterator[Finding]:
    """Order rows that sum the item rows below, which share the order's number.

    An order's row has no item, and an item's row has no address.
    """
    runs = [list(run) for _, run in groupby(items, _empty_labels)]
    for (*_, whole), parts in pairwise(runs):
        own, theirs = _empty_labels(whole), _empty_labels(parts[0])
        parts = list(takewhile(partial(_share_an_id, whole), parts))
        if len(parts) > 1 and own - theirs and theirs - own and _has_their_sum(whole, parts):
            yield Finding(whole, "split", "below")


def _empty_labels(item: Item) -> set[int]:
    return {at for at, label in enumerate(item.labels) if label is None}


def _share_an_id(one: Item, other: Item) -> bool:
    pairs = zip(one.labels, other.labels, strict=False)
    return any(isinstance(a, str) and a == b and any(map(str.isdigit, a)) for a, b in pairs)


def _has_their_sum(whole: Item, parts: Sequence[Item]) -> bool:
    """Whether `whole` sums the parts in some column. Small integers add up too easily to count."""
    for at, number in enumerate(whole.numbers):
        terms = [each.numbers[at] for each in parts]
        if number and len(number.as_tuple().digits) > 2 and number == sum(filter(None, terms)):
            return all(terms)
    return False


def _is_made_of(whole: Item, parts: Sequence[Item]) -> bool:
    """Whether the parts add up to the whole, in the columns that they all fill."""
    shared = [
        number if all(each.numbers[at] for each in parts) else None
        for at, number in enumerate(whole.numbers)
    ]
    is_exact = adds_up(Item(whole.row, tuple(shared)), parts, is_rounded=False)
    return any(shared) and is_exact and not any(each.is_block for each in parts)
