"""Finding small subtotals: each could be chance, but every group has one in the same place."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import groupby, pairwise

from tallystick.tables.totals.rows import Finding, Item, Kind, Side, adds_up
from tallystick.tables.words import TOTAL


def regular_subtotals(items: Sequence[Item], known: set[int]) -> Iterator[Finding]:
    """Finds a subtotal in every group. If one is among the `known` totals, all are certain."""
    *above, last = items
    for body in (items, above):
        for side, marked in _candidate_rows(body):
            groups = _groups(body, marked, side)
            if kind := _kind(groups, is_known=not known.isdisjoint(marked)):
                subtotals = [subtotal for subtotal, _ in groups]
                yield from (Finding(each, kind, side) for each in subtotals)
                if body is above and any(last.numbers) and adds_up(last, subtotals):
                    yield Finding(last, kind, "above")
                return


def subtotals_like_known(items: Sequence[Item], known: Mapping[int, Finding]) -> list[Finding]:
    """All the rows that leave the same cells empty as a known subtotal, if each ends its group.

    A group of one row stops the scan for totals, since a figure that comes twice proves nothing.
    """
    bare = (e.item for e in known.values() if e.side == "above" and e.item.missing_labels)
    for layout in dict.fromkeys(each.layout for each in bare):
        marked = [at for at, each in enumerate(items) if each.layout == layout]
        groups = [(items[end], items[start + 1 : end]) for start, end in pairwise([-1, *marked])]
        are_several = sum(len(rows) > 1 for _, rows in groups) > 1
        if are_several and all(_ends(*each) or each[0].row in known for each in groups):
            return [Finding(each, "total", "above") for each, _ in groups if each.row not in known]
    return []


def _ends(subtotal: Item, rows: Sequence[Item]) -> bool:
    """Whether the subtotal is the rows' sum in each column they fill. It may fill others too."""
    shared = tuple(
        number if any(each.numbers[at] for each in rows) else None
        for at, number in enumerate(subtotal.numbers)
    )
    return any(shared) and adds_up(Item(subtotal.row, shared), rows, is_rounded=False)


def _kind(groups: list[tuple[Item, list[Item]]], *, is_known: bool) -> Kind | None:
    """The subtotals' kind: certain if a word, missing labels or a known total confirms them.

    Invoices add up to their payment too, but a payment has a date and a label of its own.
    """
    subtotals = [subtotal for subtotal, _ in groups]
    have_word = bool(groups) and all(map(_says_total, subtotals))
    are_dated = any(each.has_date for each in subtotals)
    if not (any(len(rows) > 1 for _, rows in groups) or (have_word and not are_dated)):
        return None
    are_bare = all(
        None in subtotal.labels
        and ({*subtotal.labels} <= {None, *rows[-1].labels} or not subtotal.text)
        for subtotal, rows in groups
    )
    if have_word or are_bare or (is_known and not are_dated):
        return "total"
    return "possible"


def _says_total(item: Item) -> bool:
    return item.is_called(TOTAL)


def _candidate_rows(items: Sequence[Item]) -> Iterator[tuple[Side, set[int]]]:
    """Sets of possible subtotals: rows that say "total", lack a label, or start or end a group."""
    rows = [each for each in items if not each.is_block]
    yield "above", {each.row for each in rows if _says_total(each)}
    lacking = {each.row for each in rows if None in each.labels}
    yield from (("above", lacking), ("below", lacking))
    if len(rows) == len(items) and rows and len(rows[0].labels) > 1:
        runs = [list(run) for _, run in groupby(rows, lambda each: each.labels[0])]
        if not isinstance(rows[0].labels[0], date):
            yield "above", {run[-1].row for run in runs}
            yield "below", {run[0].row for run in runs}


def _groups(items: Sequence[Item], marked: set[int], side: Side) -> list[tuple[Item, list[Item]]]:
    """Each marked row with the rows that it adds up. Empty unless every one of them adds up."""
    found: list[tuple[Item, list[Item]]] = []
    rows: list[Item] = []
    for item in items if side == "above" else reversed(items):
        if item.row not in marked:
            rows.append(item)
        elif rows and any(item.numbers) and adds_up(item, rows, is_rounded=_says_total(item)):
            found.append((item, rows))
            rows = []
        else:
            return []
    return found if len(found) > 1 and not rows else []
