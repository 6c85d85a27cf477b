"""Subtotals that are too small to tell alone, but that every group has in the same place."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby

from tallystick.tables.totals.rows import Finding, Item, Kind, Side, adds_up
from tallystick.tables.words import TOTAL


def regular_subtotals(items: Sequence[Item], known: set[int]) -> Iterator[Finding]:
    """They are only doubtful if they look like any other row, and none of them is `known`."""
    *above, last = items
    for body in (items, above):
        for side, marked in _places(body):
            if groups := _groups(body, marked, side):
                subtotals = [subtotal for subtotal, _ in groups]
                stand_out = all(_has_word(each) or None in each.labels for each in subtotals)
                is_certain = stand_out or not known.isdisjoint(marked)
                # Rows that only repeat their neighbours may be an invoice and its payment.
                if any(len(rows) > 1 for _, rows in groups) or all(map(_has_word, subtotals)):
                    kind: Kind = "total" if is_certain else "possible"
                    yield from (Finding(each, kind, side) for each in subtotals)
                    if body is above and any(last.numbers) and adds_up(last, subtotals):
                        yield Finding(last, kind, "above")
                    return


def _has_word(item: Item) -> bool:
    return bool(TOTAL.search(item.text))


def _places(items: Sequence[Item]) -> Iterator[tuple[Side, set[int]]]:
    """Where subtotals may stand: in the rows that lack a label, or at the ends of each group."""
    rows = [each for each in items if not each.is_block]
    lacking = {each.row for each in rows if None in each.labels}
    yield from (("above", lacking), ("below", lacking))
    if len(rows) == len(items) and rows and len(rows[0].labels) > 1:
        runs = [list(run) for _, run in groupby(rows, lambda each: each.labels[0])]
        if not isinstance(rows[0].labels[0], date):
            yield "above", {run[-1].row for run in runs}
            yield "below", {run[0].row for run in runs}


def _groups(items: Sequence[Item], marked: set[int], side: Side) -> list[tuple[Item, list[Item]]]:
    """Each marked row with the rows that it adds up. Empty unless that is so for all of them."""
    found: list[tuple[Item, list[Item]]] = []
    rows: list[Item] = []
    for item in items if side == "above" else reversed(items):
        if item.row not in marked:
            rows.append(item)
        elif rows and any(item.numbers) and adds_up(item, rows, is_rounded=_has_word(item)):
            found.append((item, rows))
            rows = []
        else:
            return []
    return found if len(found) > 1 and not rows else []
