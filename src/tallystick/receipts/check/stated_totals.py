"""A total in the prose that disagrees with the parts beside it, which a script or a file gave.

Only a query says how many rows its result has. Here the parts seem to be all there are, from the
lines around them in their source, so a disagreement is a doubt and no contradiction.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from tallystick.receipts.check.arithmetic import are_one_column
from tallystick.receipts.check.totals import (
    adds_up,
    columns_of,
    is_like,
    is_total_in_prose,
    sum_of,
)
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import FILLER_WORDS, MEAN_WORDS, PARTIAL
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.rows import Row
from tallystick.receipts.match.traced import Finding, Traced

_PARTIAL = re.compile(rf"(?i)\b(?:{PARTIAL})\b")
_CUT_BY_CODE = re.compile(r"(?i)\b(?:head|tail|nlargest|nsmallest|most_common|limit)\b|\[:[0-9]")
_TOTAL_WORDS = terms("altogether combined grand that this comes came makes so")
_NOT_SUMS = MEAN_WORDS | {"median", "max", "min", "price"}


def doubtful_totals(numbers: Sequence[Traced]) -> Iterator[Finding]:
    blocks = [list(each) for _, each in groupby(numbers, lambda n: n.claim.sentence.block)]
    for at, block in enumerate(blocks):
        if block[0].claim.sentence.block.kind != "prose":
            beside = [n for other in blocks[max(0, at - 1) : at + 2] for n in other]
            for column in columns_of(block):
                yield from _disagreeing(column, beside)
            continue
        for _, grouped in groupby(block, lambda n: n.claim.sentence):
            sentence = list(grouped)
            yield from _disagreeing([n for n in sentence if not is_total_in_prose(n)], sentence)


def _disagreeing(parts: list[Traced], beside: list[Traced]) -> Iterator[Finding]:
    totals = [each for each in beside if is_total_in_prose(each)]
    if not (totals and _list_every_source_row(parts, totals)):
        return
    if any(adds_up(parts, each) for each in beside if each not in parts):
        return
    values = [each.value for each in parts]
    alike = [each for each in totals if each.match and is_like(each, parts)]
    for total in alike if len(alike) == 1 else ():
        # A mean lies among its parts, and one thing may be counted in several of them.
        is_count = all(each % 1 == 0 for each in values) and not total.quantity.numeral.currency
        least = sum(values) if is_count else max(values)
        if total.value > least and _is_same_measure(total, parts):
            yield total, f"the figures beside it add up to {sum_of(parts):,}"


def _list_every_source_row(parts: list[Traced], totals: list[Traced]) -> bool:
    """They fill one column of a run of lines, and no line like theirs touches that run."""
    cells = [each.match.cell for each in parts if each.match and each.match.cell]
    if not are_one_column(parts, cells):
        return False
    first, origin = cells[0], parts[0].origins[0]
    lines = sorted({each.row.line for each in cells})
    is_run = 1 < len(lines) == len(parts) == lines[-1] - lines[0] + 1
    if not is_run or origin.kind == "query" or (origin.evidence and origin.evidence.is_partial):
        return False
    if _CUT_BY_CODE.search(origin.code) or _PARTIAL.search(parts[0].claim.sentence.block.lead):
        return False
    of_totals = [each.match.cell.row for each in totals if each.match and each.match.cell]
    around = (at for at in (lines[0] - 1, lines[-1] + 1) if 0 <= at < len(first.grid.lines))
    rows = (first.grid.row(at) for at in around)
    return not any(_is_another_part(row, first) for row in rows if row not in of_totals)


def _is_another_part(row: Row, part: Cell) -> bool:
    is_alike = len(row.figures) == len(part.row.figures) and bool(row.figures[part.column])
    # pandas ends a series with a line such as `Name: cost, dtype: float64`.
    return is_alike and "dtype" not in row.terms


def _is_same_measure(total: Traced, parts: list[Traced]) -> bool:
    """The total leads into its parts, or names their column, or names nothing at all."""
    assert total.match and parts[0].match and parts[0].match.cell
    part, claim = parts[0], total.claim
    heading = parts[0].match.cell.heading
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
