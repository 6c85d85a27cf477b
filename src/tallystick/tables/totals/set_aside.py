"""Setting a table's total rows aside, and saying so."""

import decimal

import msgspec

from tallystick.core.wording import listed, quoted, rows_named
from tallystick.tables.columns.patterns import NATIVE
from tallystick.tables.engine import Engine
from tallystick.tables.results import NUMBER_TYPES
from tallystick.tables.table import Column, Table
from tallystick.tables.totals.after_totals import find_adjustments
from tallystick.tables.totals.detect import find_totals
from tallystick.tables.totals.fetch import columns_of_type, fetch_items
from tallystick.tables.totals.rows import Finding, Item
from tallystick.tables.words import AVERAGE, BALANCE_HEADER, TAX_LINE, TOTAL

_MOST_LISTED_ROWS = 60
_DOUBTS = {
    "possible": "may be a total of other rows, or may add up by chance",
    "mismatch": "is called a total, but the other rows don't add up to it",
    "alike": "is labelled like a total that was set aside, so it may be one too",
    "uncounted": "is not among the rows that the table's first row adds up",
    "detail": "is unlike the rows below it, so it may describe them",
    "continued": "has no date and no figure, so it may be the rest of the row above",
    "balance": "may be a balance and not a transaction",
    "summary": "follows a total, so it may be worked out from the rows above",
    "split": "is the sum of the rows just below it, so it may be counted again in its parts",
    "payment": "equals the sum of the rows above it, so it may be their payment or their total",
    "count": "has the number of the rows above it, so it may be a footer that counts them",
    "trailer": "may be the export's closing record, with a count or a control sum",
}


def set_totals_aside(engine: Engine, table: Table) -> Table:
    numbers, times = columns_of_type(table, NUMBER_TYPES), columns_of_type(table, ["time"])
    items = fetch_items(engine, table, numbers)
    balance_columns = {at for at, each in enumerate(numbers) if BALANCE_HEADER.search(each.name)}
    with decimal.localcontext(prec=60):
        findings = find_totals(items, balance_columns) if items else []
        adjustments = find_adjustments(items, findings)
        findings = _with_totals_of_times(findings, fetch_items(engine, table, times))
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        key = (finding.kind, "" if finding.kind in _DOUBTS else finding.side)
        groups.setdefault(key, []).append(finding)
    notes, doubts, aside = [], [], []
    for (kind, side), found in groups.items():
        rows = [finding.item.row for finding in found]
        named = rows_named(table.unit, rows)
        if kind in _DOUBTS:
            text = found[0].item.text.replace(NATIVE, "")
            subject = f"each of {named}" if len(rows) > 1 else named
            subject += f" ({quoted(text)})" if text else ""
            sentence = f"{subject} {_DOUBTS[kind]}. It was read as data"
            if len(rows) <= _MOST_LISTED_ROWS:
                sentence += f"; WHERE _row NOT IN ({', '.join(map(str, rows))}) leaves it out"
            doubts.append((sentence, tuple(rows)))
        elif len(rows) == 1:
            one = "a total" if kind == "total" else "an average"
            notes.append(f"{named} is {one} of the rows {side} it, and was set aside")
        else:
            notes.append(f"{named} are {kind}s of the rows {side} them, and were set aside")
        aside += [] if kind in _DOUBTS else rows
    taxes = [each for each in adjustments if _is_a_tax_among_figures(each)]
    if adjustments:
        named = rows_named(table.unit, [each.row for each in adjustments])
        if taxes:
            named += f" ({listed([quoted(each.text) for each in taxes])})"
        notes.append(
            "read as data, though it may be a tax, a fee or a discount: "
            f"{named}, between the subtotal and the total"
        )
    kept = f"({table.kept}) AND {table.row} NOT IN ({', '.join(map(str, aside))})"
    return msgspec.structs.replace(
        table,
        columns=tuple(_without_tax_labels(each, table.row, taxes) for each in table.columns),
        rows=table.rows - len(aside),
        kept=kept if aside else table.kept,
        notes=(*table.notes, *notes),
        total_rows=tuple(aside),
        doubtful_rows=tuple(doubts),
    )


def _is_a_tax_among_figures(item: Item) -> bool:
    return not any(item.labels) and bool(TAX_LINE.fullmatch(item.text.strip()))


def _without_tax_labels(column: Column, row: str, items: list[Item]) -> Column:
    """Keeps a label such as `VAT 20%` in a column of prices from counting as an unparsed cell."""
    if not (items and column.unread):
        return column
    rows = ", ".join(str(each.row) for each in items)
    return msgspec.structs.replace(column, unread=f"if({row} IN ({rows}), NULL, {column.unread})")


def _with_totals_of_times(findings: list[Finding], items: list[Item]) -> list[Finding]:
    """Adds the totals found in columns of times, such as 26:15.

    Round times often add up by chance, so the row must look like a total as well.
    """
    marked = {each.row for each in items if _looks_like_a_total(each, is_last=each is items[-1])}
    by_row = {each.item.row: each for each in findings}
    for finding in find_totals(items) if marked else ():
        earlier = by_row.get(finding.item.row)
        if finding.item.row in marked and (earlier is None or earlier.kind in _DOUBTS):
            by_row[finding.item.row] = finding
    return [finding for _, finding in sorted(by_row.items())]


def _looks_like_a_total(item: Item, *, is_last: bool) -> bool:
    """Whether the row's labels suggest a total.

    A row that lacks no label and is not the last must be called just "Total" or the like, since
    "Total Body" may be a gym class.
    """
    label = item.text.strip(": ")
    if not (item.missing_labels or is_last):
        return bool(TOTAL.fullmatch(label))
    return bool(
        TOTAL.search(label)
        or AVERAGE.fullmatch(label)
        or (item.missing_labels and not any(item.labels))
    )
