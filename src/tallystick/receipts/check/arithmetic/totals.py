"""A table or a list that disagrees with itself: a total or a share that doesn't fit its rows."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby, pairwise

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.words import PARTIAL, SHARE, any_of
from tallystick.receipts.match.traced import Finding, Traced, blocks_of

_PARTIAL = lazy_pattern(rf"\b(?:{PARTIAL})\b|…|\.\.\.", re.IGNORECASE)
_MOST_ROWS = 200
_MOST_SUBTOTALS = 10


def disagreements(numbers: Sequence[Traced]) -> Iterator[Finding]:
    """Lines without bullets may be unrelated, so `stated_totals` checks those more cautiously."""
    for block, _ in blocks_of(numbers):
        is_one_series = block[0].claim.sentence.block.kind in ("list", "table")
        columns = columns_of(block) if is_one_series else []
        for column in columns:
            if column[-1].claim.sentence.is_total and not _is_sum_of_items(column[-1], block):
                yield from _wrong_total(column)
            yield from _wrong_shares(column, columns)


def columns_of(block: list[Traced]) -> list[list[Traced]]:
    columns: dict[object, list[Traced]] = {}
    for number in (each for each in block if not each.claim.is_heading):
        columns.setdefault((number.claim.column_key, number.has_currency), []).append(number)
    return [
        column
        for column in columns.values()
        if len({each.claim.sentence for each in column}) == len(column) > 1
    ]


def _is_sum_of_items(total: Traced, block: list[Traced]) -> bool:
    """Whether the items' first or last figures add up to the total, whatever their indentation."""
    if total.claim.is_cell:
        return False
    kind = total.is_percent, total.has_currency
    like = (each for each in block if (each.is_percent, each.has_currency) == kind)
    by_item = groupby(like, lambda each: each.claim.sentence)
    items = [list(figures) for item, figures in by_item if not item.is_total]
    ends = ([figures[end] for figures in items] for end in (0, -1))
    return any(adds_up(rows, total) for rows in ends)


def _wrong_total(column: list[Traced]) -> Iterator[Finding]:
    *above, total = column
    rows = [each for each in above if not each.claim.sentence.is_total]
    if len(rows) < 2:
        return
    if _has_the_other_sign(total, rows):
        yield total, f"the rows above it add up to {sum_of(rows):,}"
        return
    if may_differ(total, rows):
        return
    # After a subtotal, the total may be that plus the later rows, as with tax or a discount.
    cuts = [at for at in range(len(above)) if _is_subtotal(above, at)][-_MOST_SUBTOTALS:]
    readings = [rows, *(above[at:] for at in cuts), *(above[at + 1 :] for at in cuts)]
    # A unit price may have a row of its own, above the amount that is worked out from it.
    products = (e.formula for e in rows if e.formula and " * " in e.formula.template)
    prices = {each for formula in products for each in formula.operands}
    readings.append([each for each in rows if each not in prices])
    if not any(adds_up(each, total) for each in readings):
        yield total, f"the rows above it add up to {sum_of(rows):,}"


def _is_subtotal(rows: list[Traced], at: int) -> bool:
    """Whether the row is labelled a total, or sums all the rows above, like an invoice's `Net`."""
    is_their_sum = 1 < at <= _MOST_ROWS and sum_of(rows[:at]) == rows[at].shown
    return rows[at].claim.sentence.is_total or is_their_sum


def _has_the_other_sign(total: Traced, rows: list[Traced]) -> bool:
    """Rows with mixed signs are written with those signs, so the total's sign matters too."""
    values = [each.shown for each in rows]
    is_plain = not any(each.quantity.numeral.bracketed for each in (*rows, total))
    return is_plain and min(values) < 0 < max(values) and 0 != -sum(values) == total.shown


def may_differ(total: Traced, rows: list[Traced]) -> bool:
    """The total need not be the sum: a mean lies among its rows, and a selection sums to less."""
    values = [each.value for each in rows]
    if min(values) <= total.value <= max(values) or any(not e.number.source for e in rows):
        return True
    if _source_has_the_rest(total, rows):
        return True
    sentence = total.claim.sentence
    words = f"{rows[0].claim.sentence.block.lead} {sentence.label} {total.quantity.heading}"
    if _PARTIAL.search(words) and not is_whole(rows):
        return True
    origins = {each.match.origin for each in rows if each.match}
    if not total.claim.is_cell and len(origins) != 1:
        return True
    is_count = not total.has_currency and all(each % 1 == 0 for each in values)
    # One customer may be counted in several rows, but only once in the total.
    is_overlap = is_count and max(values) < total.value < sum(values)
    return (is_overlap and bool(total.match)) or (_is_selection(rows) and total.value > sum(values))


def _source_has_the_rest(total: Traced, rows: list[Traced]) -> bool:
    """Whether `rows` are some cells of one source row, and the total sums all that row's cells."""
    cell = total.cell
    if cell is None or not all(each.cell and each.cell.row is cell.row for each in rows):
        return False
    others = (each.numeral for each in cell.row_cells if each != cell)
    return sum(each.value for each in others if each) == total.value


def _result_rows(rows: list[Traced]) -> int | None:
    """The row count of the query that all these numbers come from, if there is one."""
    origins = {each.match.origin if each.match else None for each in rows}
    origin = origins.pop() if len(origins) == 1 else None
    if not (origin and origin.grid.result_rows):
        return None
    return origin.grid.result_rows + origin.may_be_cut


def is_whole(rows: list[Traced]) -> bool:
    return _result_rows(rows) == len(rows)


def _is_selection(rows: list[Traced]) -> bool:
    count = _result_rows(rows)
    return count is not None and count > len(rows) and len(rows) > 2 and _is_sorted(rows)


def _is_sorted(rows: list[Traced]) -> bool:
    return all(a.value >= b.value for a, b in pairwise(rows))


def _wrong_shares(shares: list[Traced], columns: list[list[Traced]]) -> Iterator[Finding]:
    """If a table's total is known, each share must be its row's fraction of that total."""
    if not (shares[0].is_percent and any_of(SHARE).search(shares[0].quantity.heading)):
        return
    rows = [each for each in shares if not each.claim.sentence.is_total]
    for column in columns:
        values = {each.claim.sentence: each.value for each in column}
        if column is shares or any(each.claim.sentence not in values for each in rows):
            continue
        has_total = column[-1].claim.sentence.is_total
        whole = column[-1].value if has_total else sum_of(column) if is_whole(column) else None
        parts = [values[each.claim.sentence] for each in rows]
        # The shares are of this column if they are in proportion to it.
        scale = sum(each.value for each in rows) / (sum(parts) or Decimal(1))
        is_theirs = all(_is_near(e, part * scale, 3) for e, part in zip(rows, parts, strict=True))
        if not (whole and is_theirs and len(rows) > 1):
            continue
        for share, part in zip(rows, parts, strict=True):
            if not _is_near(share, part / whole * 100, 3) and (has_total or scale * whole > 101):
                yield share, f"its row is {part / whole:.1%} of the table's total, {whole:,}"


def _is_near(number: Traced, value: Decimal, slack: int) -> bool:
    return abs(number.value - value) <= slack * _rounding(number)


def adds_up(rows: Sequence[Traced], total: Traced) -> bool:
    """Whether the rows add up to the total. One row may be subtracted, as a discount is."""
    slack, whole = sum(map(_rounding, (*rows, total))), sum_of(rows)
    sums = (whole, *(whole - 2 * each.shown for each in rows))
    value = total.shown
    # If the total and its rows are all written with signs, the signs must agree too.
    if all(each.quantity.written_sign for each in (*rows, total)):
        return abs(whole - value) <= slack
    return any(abs(abs(each) - abs(value)) <= slack for each in sums)


def sum_of(rows: Sequence[Traced]) -> Decimal:
    return sum((each.shown for each in rows), Decimal(0))


def _rounding(number: Traced) -> Decimal:
    """The largest rounding error that the number may have. An exact count has none."""
    span, numeral = number.quantity.spans[0], number.quantity.numeral
    is_exact = number.match and number.value == numeral.value and not numeral.percent
    return Decimal(0) if is_exact and numeral.value % 1 == 0 else (span.high - span.low) / 2
