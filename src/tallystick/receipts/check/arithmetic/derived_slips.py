"""Arithmetic in the answer that is correct, but doesn't measure what the answer says."""

import re
from collections.abc import Iterator, Sequence

from tallystick.core.facts import GROUPS_OVERLAP, Queried
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.code.query_text import expression_of, limit_of
from tallystick.receipts.extract.numbers.numerals import significant_digits
from tallystick.receipts.extract.numbers.quantities import operand
from tallystick.receipts.extract.numbers.spelled import counts_in_words
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.total_words import has_a_total_word
from tallystick.receipts.extract.words import (
    GROWTH_WORDS,
    INCLUDED,
    MEAN_WORDS,
    PARTIAL,
    THESE,
    any_of,
)
from tallystick.receipts.match.grid import Cell, are_one_column
from tallystick.receipts.match.traced import SUM, Finding, Traced

_MEAN = lazy_pattern(rf"\({SUM.pattern}\) / [0-9]+")
_MOST_LINES = 200


def doubtful_arithmetic(numbers: Sequence[Traced]) -> Iterator[Finding]:
    for number in numbers:
        if not number.formula:
            continue
        parts = number.formula.operands
        cells = [each.cell for each in parts if each.cell]
        is_one_column = are_one_column(each.cell for each in parts)
        reason = None
        if number.formula.is_sum:
            reason = (
                _added_changes(number)
                or _marked_as_included(number)
                or _already_in_the_total(parts, cells)
            )
            if is_one_column:
                sql = parts[0].origins[0].detail
                reason = reason or sum_of_distinct_counts(sql, cells[0])
                reason = reason or _of_the_top_rows(number, parts) or _of_shared_rows(parts[0])
        elif _MEAN.fullmatch(number.formula.template) and is_one_column:
            reason = mean_of_means(cells)
        if reason:
            yield number, reason


def mean_of_means(cells: Sequence[Cell]) -> str | None:
    """Warns if these averaged cells, all of one column, are means of groups of unequal size."""
    first = cells[0]
    for column in range(len(first.row.figures)) if terms(first.key) & MEAN_WORDS else ():
        sizes = {each.in_column(column).text for each in cells}
        is_count = all(map(str.isdigit, sizes)) and not first.row.labels[column]
        if column != first.column and len(sizes) > 1 and is_count:
            return f'it is a plain mean of "{first.key}", over groups of different sizes'
    return None


def sum_of_distinct_counts(sql: str, cell: Cell) -> str | None:
    """Warns if a summed column holds distinct counts. `cell` is one of the summed cells."""
    if counted := re.match(r"(?i)count\(\s*distinct\s+(.+)\)", expression_of(sql, cell.heading)):
        return f"it adds up counts of different {counted[1]}, and one may be in several rows"
    return None


def _added_changes(total: Traced) -> str | None:
    """A rise of 50% and a fall of 50% leave 75%, and not 100%."""
    parts = total.formula.operands if total.formula else ()
    if all(each.is_percent and not each.claim.near.isdisjoint(GROWTH_WORDS) for each in parts):
        return "it adds up changes in percent, which compound"
    return None


def _marked_as_included(total: Traced) -> str | None:
    for part in total.formula.operands[1:] if total.formula else ():
        label = part.cell.row.name[:1] if part.cell else ()
        if label and any_of(INCLUDED).match(label[0]):
            return f'it adds {part.quantity.text}, which the source gives as "{label[0]}"'
    return None


def _already_in_the_total(parts: Sequence[Traced], cells: Sequence[Cell]) -> str | None:
    """Warns if one term equals the other plus a third figure of the source, to 4 digits or more."""
    if len(cells) != 2 or len(parts) != 2 or cells[0].grid is not cells[1].grid:
        return None
    part, whole = sorted(parts, key=lambda each: each.value)
    rest, index = whole.value - part.value, cells[0].grid.index
    is_telling = significant_digits(whole.value) > 3 and 0 < part.value != rest
    is_short = len(cells[0].grid.lines) <= _MOST_LINES
    if is_telling and is_short and any(e.value == rest for e in index.find(operand(str(rest)))):
        return f"{whole.quantity.text} already includes {part.quantity.text}, with {rest:,}"
    return None


def _of_the_top_rows(total: Traced, parts: Sequence[Traced]) -> str | None:
    """Warns if a sum is simply called a total, though the query's LIMIT may have cut rows off."""
    assert parts[0].match
    origin, claim = parts[0].match.origin, total.claim
    if limit_of(origin.detail) != origin.grid.result_rows or not claim.is_prose:
        return None
    words = claim.sentence.text
    if any_of(PARTIAL, THESE).search(words) or any(counts_in_words(words)):
        return None
    if has_a_total_word(f"{claim.left} {claim.right}"):
        return f"it is the sum of the {len(parts)} rows that the query's LIMIT let through"
    return None


def _of_shared_rows(part: Traced) -> str | None:
    notes = (note for fact in part.origins[0].facts(Queried) for note in fact.notes)
    return next((each for each in notes if each.endswith(GROUPS_OVERLAP)), None)
