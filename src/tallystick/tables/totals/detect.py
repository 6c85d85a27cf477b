"""Every row of a table that is or may be a total, from all the ways of finding one."""

from collections.abc import Collection, Sequence
from itertools import chain, pairwise

from tallystick.tables.totals.after_totals import labelled_alike, summaries
from tallystick.tables.totals.balances import balances
from tallystick.tables.totals.first_row import leading_detail, total_above_other_rows
from tallystick.tables.totals.group_subtotals import regular_subtotals, subtotals_like_known
from tallystick.tables.totals.other_rows import continued_rows, row_counts
from tallystick.tables.totals.rows import Finding, Item, Side, adds_up
from tallystick.tables.totals.scan import is_called_a_zero_total, new_labels, scan
from tallystick.tables.totals.trailer import trailer
from tallystick.tables.totals.unmarked_sums import (
    orders_above_their_items,
    split_transactions,
    unmarked_subtotals,
)
from tallystick.tables.words import PAYMENT, TOTAL

_FEWEST_PARTS = 3


def find_totals(items: Sequence[Item], balance_columns: Collection[int] = ()) -> list[Finding]:
    """Scans down, up and perhaps down again, as removing one scan's totals may reveal others."""
    certain: dict[int, Finding] = {}
    doubtful: dict[int, Finding] = {}
    sides: tuple[Side, ...] = ("above", "below", "above")
    for scan_number, side in enumerate(sides):
        if scan_number == 2 and not _may_uncover_more(items, certain.values()):
            break
        for finding in scan(items if side == "above" else items[::-1], side, set(certain)):
            if finding.kind in ("total", "average"):
                certain[finding.item.row] = finding
            else:
                doubtful.setdefault(finding.item.row, finding)
    certain |= {each.item.row: each for each in _pivot_subtotals(items)}
    for finding in regular_subtotals(items, set(certain)):
        (certain if finding.kind == "total" else doubtful)[finding.item.row] = finding
    certain |= {each.item.row: each for each in subtotals_like_known(items, certain)}
    for finding in unmarked_subtotals(items, certain):
        (certain if finding.kind == "total" else doubtful)[finding.item.row] = finding
    for finding in total_above_other_rows(items, set(certain)):
        (certain if finding.kind == "total" else doubtful)[finding.item.row] = finding
    splits = chain(split_transactions(items), orders_above_their_items(items))
    doubtful |= {each.item.row: each for each in splits}
    for finding in summaries(items, certain):
        doubtful.setdefault(finding.item.row, finding)
    for item in (items[0], items[-1]):
        if _is_overall_total(item, items):
            doubtful.setdefault(item.row, Finding(item, "mismatch", "below"))
    others = (
        labelled_alike(items, certain),
        balances(items, balance_columns),
        leading_detail(items),
        continued_rows(items),
    )
    for finding in chain(*others):
        doubtful.setdefault(finding.item.row, finding)
    doubtful |= {each.item.row: each for each in row_counts(items, certain)}
    if last := trailer(items, certain):
        (certain if last.kind == "total" else doubtful)[last.item.row] = last
    return [finding for _, finding in sorted(_with_payments(items, doubtful | certain).items())]


def _with_payments(items: Sequence[Item], found: dict[int, Finding]) -> dict[int, Finding]:
    """Corrects the findings for rows such as "Payment", which equal a sum but may be data.

    Such a row is plain data if it has details of its own, such as an id, and is otherwise doubtful.
    It stays a total if it is right below one, as on a receipt, or if the grand total leaves it out.
    """
    totals = {row for row, each in found.items() if each.kind == "total"}
    *above, last = items
    has_grand_total = TOTAL.search(last.text) and last.row in totals
    data = [each for each in above if each.row not in totals]
    confirmed = totals if has_grand_total and adds_up(last, data) else set()
    result = dict(found)
    for previous, item in pairwise(items):
        finding = found.get(item.row)
        if not (finding and finding.side == "above" and finding.kind in ("total", "possible")):
            continue
        if item.row in confirmed or TOTAL.search(item.text):
            continue
        own = new_labels(item, previous)
        is_payment = any(PAYMENT.fullmatch(str(each).strip(" .:!")) for each in own)
        if is_payment and len(own) > 1 and not item.missing_labels:
            del result[item.row]
        elif is_payment and previous.row not in found:
            result[item.row] = Finding(item, "payment", "above")
    return result


def _may_uncover_more(items: Sequence[Item], found: Collection[Finding]) -> bool:
    """Whether a second look from above may find what the first could not."""
    if any(each.side == "below" for each in found):
        return True
    return bool(found) and any(map(is_called_a_zero_total, items))


def _pivot_subtotals(items: Sequence[Item]) -> list[Finding]:
    """The subtotals above each group of a pivot table, if the grand total confirms them.

    A group of one row has a subtotal that repeats that row. Equal neighbours are common in any
    list, so that alone proves nothing.
    """
    *above, last = items
    if not (TOTAL.search(last.text) and above):
        return []
    found = scan(items[::-1], "below", set(), restarts_at_copies=True)
    heads = {each.item.row: each.item for each in found if each.kind == "total"}
    heads.pop(last.row, None)
    data = [each for each in above if each.row not in heads]
    copies = [
        first
        for first, second in pairwise(data)
        if first.numbers == second.numbers and not (first.is_block or second.is_block)
    ]
    for extra in ([], copies) if heads and any(last.numbers) else ():
        left_out = {each.row for each in extra}
        if adds_up(last, [each for each in data if each.row not in left_out]):
            subtotals = [Finding(each, "total", "below") for each in (*heads.values(), *extra)]
            return [*subtotals, Finding(last, "total", "above")]
    return []


def _is_overall_total(item: Item, items: Sequence[Item]) -> bool:
    """Whether the row is like `Total` or `Total, all industries`, and larger than all others.

    The rows of such a table hold both groups and their parts, so they don't add up to it.
    """
    word = TOTAL.match(item.text)
    if not (word and item.text[word.end() :][:2] in ("", ", ") and len(items) > _FEWEST_PARTS):
        return False
    others = [each for each in items if each is not item and not each.is_block]
    return any(
        number and all(number > (each.numbers[at] or 0) > -1 for each in others)
        for at, number in enumerate(item.numbers)
    )
