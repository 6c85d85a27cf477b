"""A total that disagrees with the parts beside it, where it does not plainly end their column.

This is a contradiction if the parts are all the rows of a query's result. For a script or a file,
only the surrounding lines suggest that the parts are complete, so it is a doubt.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.check.arithmetic.totals import (
    adds_up,
    columns_of,
    is_whole,
    may_differ,
    sum_of,
)
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.total_words import SAYS_TOTAL
from tallystick.receipts.extract.words import FILLER_WORDS, MEAN_WORDS, PARTIAL, any_of
from tallystick.receipts.match.grid import Cell, are_one_column
from tallystick.receipts.match.rows import Row
from tallystick.receipts.match.traced import Finding, Traced, blocks_of

_TOTAL_AFTER = lazy_pattern(r"[\s*]*(?:\w+ )?(?:overall|altogether|in (?:all|total))\b")
_IN_TOTAL = lazy_pattern(r"(?i)[\s*]*(?:in total|altogether),[^,]{0,60}")
_COLON = lazy_pattern(r"[\s*]*:[\s*]*")
_TOTAL_WORDS = terms("altogether combined grand that this comes came makes so")
_NOT_SUMS = MEAN_WORDS | {"median", "max", "min", "price"}


def wrong_totals(numbers: Sequence[Traced]) -> Iterator[Finding]:
    for parts, totals, _ in _unmet_totals(numbers):
        is_listed = not parts[0].claim.is_prose
        if not is_listed or any(e.claim.sentence.is_total for e in parts) or not is_whole(parts):
            continue
        sourced = [each for each in totals if each.cell]
        for total in sourced:
            is_apart = _stands_apart(total, parts) and not _names_other_measures(total, parts[0])
            is_the_only_one = len(sourced) == 1 and is_apart and not _is_field(parts[0])
            is_named = total.claim.near & parts[0].claim.near or _names_nothing(total)
            is_amount = "." in total.quantity.text or total.has_currency
            if (is_named or is_the_only_one) and is_amount and not may_differ(total, parts):
                yield total, f"the rows beside it add up to {sum_of(parts):,}"


def doubtful_totals(numbers: Sequence[Traced]) -> Iterator[Finding]:
    for parts, totals, beside in _unmet_totals(numbers):
        if len(totals) > 1 or not _list_every_source_row(parts, list(filter(_is_total, beside))):
            continue
        # A mean lies within the range of its parts, and one item may be counted in several parts.
        total, values = totals[0], [each.value for each in parts]
        is_count = all(each % 1 == 0 for each in values) and not total.has_currency
        is_larger = total.value > (sum(values) if is_count else max(values))
        is_met = any(adds_up(parts, each) for each in beside if each not in parts)
        if is_larger and not is_met and _is_same_measure(total, parts):
            yield total, f"the figures beside it add up to {sum_of(parts):,}"


def _unmet_totals(numbers: Sequence[Traced]) -> Iterator[tuple[list[Traced], ...]]:
    """Yields each group of parts that adds up to none of the totals beside it.

    Each comes with the nearby totals of the same kind, and with all the nearby numbers.
    """
    for block, around in (each for each in blocks_of(numbers) if len(each[0]) > 1):
        groups = _in_sentences(block) if block[0].claim.is_prose else _in_columns(block, around)
        for parts, beside in (each for each in groups if len(each[0]) > 1):
            totals = list(filter(_is_total, beside))
            alike = [each for each in totals if each.match and _is_like(each, parts[0])]
            if alike and not any(adds_up(parts, each) for each in totals):
                yield parts, alike, beside


def _in_sentences(paragraph: list[Traced]) -> Iterator[tuple[list[Traced], list[Traced]]]:
    """Each sentence's parts and all its numbers. Percentages between the parts are skipped."""
    for _, grouped in groupby(paragraph, lambda each: each.claim.sentence):
        sentence = list(grouped)
        yield [each for each in sentence if not (_is_total(each) or each.is_percent)], sentence


def _in_columns(
    block: list[Traced], around: list[Traced]
) -> Iterator[tuple[list[Traced], list[Traced]]]:
    """A column's total may be outside it, be its first row, or be indented less."""
    own_totals = list(filter(_is_total, block))
    beside = [each for each in around if not _is_total(each) or _stands_apart(each, block)]
    for column in columns_of(block):
        aligned = [each for each in own_totals if each.claim.alignment == column[0].claim.alignment]
        if len(aligned) == 1 and _may_be_its_total(aligned[0], column):
            yield [each for each in column if each is not aligned[0]], [*beside, *aligned]
        else:
            yield column, beside


def _may_be_its_total(total: Traced, column: list[Traced]) -> bool:
    """Whether the total may belong to the column. `totals` checks a total in the last row."""
    own, last = total.claim.sentence, column[-1].claim.sentence
    # After the total, `Of which paid:` introduces only some of its rows.
    is_narrowed = (
        own.start < last.start and last.parent != own.parent and last.parent not in own.text
    )
    return _is_field(total) or (_names_nothing(total) and not (last.is_total or is_narrowed))


def _stands_apart(total: Traced, block: list[Traced]) -> bool:
    """Whether the total is outside the block, and is not a row of another table or list."""
    is_outside = total.claim.sentence.block is not block[0].claim.sentence.block
    return is_outside and (total.claim.is_prose or _is_field(total))


def _is_field(number: Traced) -> bool:
    return number.claim.sentence.block.kind == "fields"


def _is_total(number: Traced) -> bool:
    claim = number.claim
    is_first = claim.column == 0
    words = claim.opening if is_first and _IN_TOTAL.fullmatch(claim.opening) else claim.left
    # In `460 in total: North 120`, the words belong to the number before.
    start = after.end() if not is_first and (after := _TOTAL_AFTER.match(words)) else 0
    is_called_so = SAYS_TOTAL.search(words, start) or _TOTAL_AFTER.match(claim.right)
    # A number that its source calls a total needs no such word, if a colon introduces its parts.
    cell = number.cell
    leads_in = _COLON.fullmatch(claim.right) and cell and SAYS_TOTAL.search(cell.key)
    return bool(is_called_so or leads_in or SAYS_TOTAL.search(claim.sentence.label))


def _names_other_measures(total: Traced, part: Traced) -> bool:
    """Whether the two name different source columns, as `Total revenue` and `North cost` do."""
    mine, theirs = (
        terms(each.cell.key if each.cell else "") - FILLER_WORDS for each in (total, part)
    )
    are_named = mine & total.claim.near and theirs & part.claim.around
    return bool(are_named) and not resemble(mine, theirs)


def _names_nothing(total: Traced) -> bool:
    """True for a bare `Total`, not `Total cost`. Headings apply to all rows and are ignored."""
    return total.claim.near - terms(total.quantity.heading) <= FILLER_WORDS | _TOTAL_WORDS


def _is_like(total: Traced, part: Traced) -> bool:
    mine, theirs = total.quantity.numeral, part.quantity.numeral
    return not (mine.percent or theirs.percent) and (mine.currency or not theirs.currency)


def _list_every_source_row(parts: list[Traced], totals: list[Traced]) -> bool:
    """Whether the parts fill one column of consecutive lines, with no similar line next to them."""
    cells = [each.cell for each in parts if each.cell]
    if not are_one_column(each.cell for each in parts):
        return False
    first, origin = cells[0], parts[0].origins[0]
    lines = sorted({each.row.line for each in cells})
    is_run = 1 < len(lines) == len(parts) == lines[-1] - lines[0] + 1
    if not is_run or origin.kind == "query" or origin.may_be_cut:
        return False
    if any_of(PARTIAL).search(parts[0].claim.sentence.block.lead):
        return False
    of_totals = [each.cell.row for each in totals if each.cell]
    around = (at for at in (lines[0] - 1, lines[-1] + 1) if 0 <= at < len(first.grid.lines))
    rows = (first.grid.row(at) for at in around)
    return not any(_is_another_part(row, first) for row in rows if row not in of_totals)


def _is_another_part(row: Row, part: Cell) -> bool:
    is_alike = len(row.figures) == len(part.row.figures) and bool(row.figures[part.column])
    # pandas ends a series with a line such as `Name: cost, dtype: float64`.
    return is_alike and "dtype" not in row.terms


def _is_same_measure(total: Traced, parts: list[Traced]) -> bool:
    """Whether the total introduces its parts, names their column, or names nothing at all."""
    assert total.match and parts[0].cell
    part, claim = parts[0], total.claim
    heading = parts[0].cell.heading
    theirs = terms(heading) | terms(part.quantity.heading)
    words = claim.near - FILLER_WORDS - _TOTAL_WORDS
    leads_in = claim.sentence.text.rstrip("* ").endswith(":")
    has_cents = ["." in each.quantity.text for each in (total, part)]
    # Whole numbers under no heading may count anything: orders, late ones and lost ones.
    are_alike = has_cents[0] == has_cents[1] and bool(has_cents[0] or heading)
    is_sum = (theirs | part.claim.near | terms(part.claim.sentence.block.lead)).isdisjoint(
        _NOT_SUMS
    )
    return are_alike and is_sum and (leads_in or not words or resemble(words, theirs))
