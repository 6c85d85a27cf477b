"""Which two figures belong together, which arithmetic on them makes sense, and the clues for it."""

from tallystick.receipts.extract.direction_words import direction_of, start_and_end
from tallystick.receipts.extract.time_order import order_of_dates, order_of_labels
from tallystick.receipts.match.derived import figures
from tallystick.receipts.match.derived.clues import holding
from tallystick.receipts.match.derived.context import Context
from tallystick.receipts.match.derived.figures import Figure
from tallystick.receipts.match.derived.operations import (
    CHANGE,
    DIFFERENCE,
    MARGIN,
    PRODUCT,
    RATIO,
    SHARE,
    SHARE_OF_TWO,
    SUM,
    Operation,
)
from tallystick.receipts.match.grid import are_one_column

ROW = "in a row"
COLUMN = "in a column"
TEXT = "in the text"
APART = "apart"
PART_AND_WHOLE = "of a part and its whole"
WHOLE_AND_PART = "of a whole and its part"

_SORTS = {
    "sum": "terms",
    "difference": "terms",
    "product": "factors",
    "rate": "factors",
    "ratio": "a ratio",
    "share": "a share",
    "share of two": "a share",
    "change": "a change",
    "margin": "a change",
}
"""Operations of one sort take their two figures from the same sort of places."""

_TINY = 0.01


def relation_of(a: Figure, b: Figure) -> str | None:
    """How the two figures are related, or None if nobody would combine them."""
    x, y = a.first, b.first
    if (a.is_sum or b.is_sum) and not a.identities.isdisjoint(b.identities):
        if a.identities < b.identities:
            return PART_AND_WHOLE
        return WHOLE_AND_PART if a.identities > b.identities else None
    is_row, is_column = not a.rows.isdisjoint(b.rows), not x.columns.isdisjoint(y.columns)
    if is_row and is_column and a.values == b.values:
        return None  # The text quotes it twice.
    if is_row or is_column:
        return COLUMN if is_column else ROW
    if a.is_sum and b.is_sum:
        return None
    if not (a.is_unquoted or b.is_unquoted):
        return TEXT
    is_alike = x.column_words & y.column_words or x.row_words & y.row_words
    return APART if is_alike or not (a.is_unquoted and b.is_unquoted) else None


def rows_between(a: Figure, b: Figure) -> int | None:
    """How many rows `b` is below `a`, if they are single cells of one column."""
    mine, theirs = a.first.number.cell, b.first.number.cell
    if a.is_sum or b.is_sum or not (mine and theirs and are_one_column([mine, theirs])):
        return None
    return theirs.row.line - mine.row.line


def is_sensible(operation: Operation, a: Figure, b: Figure, relation: str) -> bool:
    x, y = a.first, b.first
    if operation in (SUM, PRODUCT) and (a.is_unquoted, x.start) >= (b.is_unquoted, y.start):
        return False  # It is tried the other way round.
    if x.unit and y.unit and x.unit != y.unit and operation not in (PRODUCT, RATIO):
        return False
    if relation in (PART_AND_WHOLE, WHOLE_AND_PART):
        return operation is (SHARE if relation == PART_AND_WHOLE else DIFFERENCE)
    if a.is_sum and b.is_sum:
        return operation in (SUM, DIFFERENCE, RATIO, SHARE, CHANGE)
    if a.is_sum or b.is_sum:
        return operation in (DIFFERENCE, SHARE) or (operation is RATIO and a.is_sum)
    return True


def is_meant(context: Context, operation: Operation, a: Figure, b: Figure, relation: str) -> bool:
    """Whether the text may mean this formula. A wrong total or share often fits another formula,
    one with too few rows or a different divisor.
    """
    if context.target.quantity.is_in_points and operation.family == "ratio":
        return False
    if operation is MARGIN:
        return operation.family in context.cued
    if operation is SHARE_OF_TWO:
        return relation == ROW
    if operation is SHARE:
        is_start, is_end = _ends_of_a_change(context, a, b)
        return not b.has(figures.PART_OF_A_SENTENCE) and (is_start or not is_end)
    if operation is RATIO:
        return not context.per or not b.first.nouns.isdisjoint(context.per)
    if relation == WHOLE_AND_PART:
        # With one row left, the formula would only quote that row.
        return not context.is_of_all and len(a.parts) > len(b.parts) + 1
    return not (operation is SUM and relation == COLUMN and context.is_of_all) or _are_all(
        context, a, b
    )


def _are_all(context: Context, a: Figure, b: Figure) -> bool:
    """Whether two figures of one column may be the only terms of a total."""
    pair = {a.first, b.first}
    if a.is_sum or any(each.is_whole for each in pair):
        return True
    if a.is_unquoted or b.is_unquoted:
        return all(each.is_named_by(context.words) for each in pair)
    # An invoice's total is the two lines above it, where the first is a subtotal by another name.
    is_just_above = pair == {*context.previous} and not context.operand.sentence.is_prose
    others = (
        e for e in context.quoted if e not in pair and e.sentence.block is a.first.sentence.block
    )
    return is_just_above or not any(e.columns & a.first.columns and not e.is_whole for e in others)


def pair_clues(context: Context, operation: Operation, a: Figure, b: Figure) -> list[str]:
    x, y, relation, sort = a.first, b.first, relation_of(a, b), _SORTS[operation.name]
    if relation in (PART_AND_WHOLE, WHOLE_AND_PART):
        clues = [
            PART_AND_WHOLE,
            *holding({"of all that a sentence gives": b.has(figures.WHOLE_SENTENCE)}),
        ]
    else:
        sums = {"with a sum": a.is_sum != b.is_sum, "of two sums": a.is_sum and b.is_sum}
        clues = [f"{sort} {relation}", *holding(sums)]
    is_named = a.has(figures.NAMED_IN_FULL, figures.NAMED_ROWS, figures.ROWS_WITH_A_WORD)
    is_beside = x.sentence is y.sentence and abs(x.number.claim.column - y.number.claim.column) == 1
    is_mixed = {x.kind, y.kind} == {"money", "plain"}
    clues += holding(
        {
            "side by side in a sentence": is_beside and not (a.is_unquoted or a.is_sum or b.is_sum),
            "in one named row": relation == ROW and is_named,
            "it ends at the sentence's figure": _ends_at_own_figure(context, operation, a, b),
            f"{sort} of a later figure and an earlier": _is_later(a, b, relation),
            f"{sort} of an earlier figure and a later": _is_later(b, a, relation),
            f"{operation.name} of the sentence's only two figures": {x, y} == {*context.own}
            and not (a.is_sum or b.is_sum),
            f"{sort} of a named row and the one above": rows_between(b, a) == 1
            and a.has(figures.NAMED_BESIDE),
            "with 1": 1 in (a.values.shown, b.values.shown),
            "only one has a currency": is_mixed and sort not in ("factors", "a ratio"),
        }
    )
    if sort in ("a share", "a ratio"):
        return clues + _of_a_division(context, operation, a, b)
    if sort == "terms":
        return clues + _of_an_addition(context, operation, a, b, relation)
    return clues


def _is_later(a: Figure, b: Figure, relation: str | None) -> bool:
    mine, theirs = a.first.number.cell, b.first.number.cell
    if not (mine and theirs) or a.is_sum or b.is_sum:
        return False
    if relation == ROW:
        return order_of_labels(theirs.heading, mine.heading) > 0
    return relation == COLUMN and order_of_dates(theirs.row.terms, mine.row.terms) > 0


def _ends_at_own_figure(context: Context, operation: Operation, end: Figure, start: Figure) -> bool:
    """Whether a change ends at a quoted figure, as in `grew by 36 to 412`, with 376 unquoted."""
    if not (operation in (DIFFERENCE, CHANGE) and end.first in context.own and start.is_unquoted):
        return False
    is_counterpart = relation_of(end, start) in (ROW, COLUMN) and not (end.is_sum or start.is_sum)
    change = end.values.exact - start.values.exact
    return is_counterpart and change * direction_of(context.target.claim) > 0


def _of_a_division(
    context: Context, operation: Operation, part: Figure, whole: Figure
) -> list[str]:
    named = (figures.NAMED_BESIDE, figures.NAMED_ROWS)
    clues = holding({"the part is at hand": part.has(figures.JUST_BEFORE, *named)})
    if operation is not SHARE:
        is_multiple = context.is_multiple and part.first.kind == whole.first.kind
        return clues + holding({"a multiple of a like figure": is_multiple})
    is_of_a_count = whole.first.kind in ("plain", "count")
    is_start, _ = _ends_of_a_change(context, part, whole)
    return clues + holding(
        {
            "the whole is where the change began": is_start,
            "the part is a change, and the whole its start": _is_start_of(part, whole),
            "the whole is named after the number": not whole.first.names.isdisjoint(context.after),
            "the whole is the largest figure": whole.first in context.largest and not whole.is_sum,
            "the whole is a total": whole.has(figures.CALLED_A_TOTAL, figures.WHOLE_COLUMN),
            "the whole is another named row": whole.has(*named) and part.rows != whole.rows,
            "the part exceeds the whole": abs(part.values.exact) > abs(whole.values.exact),
            "a share of a count, beside money": is_of_a_count and context.has_money,
        }
    )


def _is_start_of(change: Figure, start: Figure) -> bool:
    formula, direction = change.first.number.formula, direction_of(change.first.number.claim)
    if not formula or formula.template != DIFFERENCE.template or change.is_sum or start.is_sum:
        return False
    first, second = (each.floats.exact for each in formula.operands)
    return start.values.exact == (
        start_and_end(direction, first, second)[0] if direction else second
    )


def _ends_of_a_change(context: Context, part: Figure, whole: Figure) -> tuple[bool, bool]:
    """Whether `part` is a change that starts at `whole`, and whether it is one that ends there.

    In `from 400 to 500, a rise of 100`, the rise begins at 400, which is the base of its share.
    """
    is_stated = part.first in context.own and not (part.is_sum or whole.is_sum)
    direction = direction_of(part.first.number.claim) if is_stated else 0
    change, base = direction * abs(part.values.shown), whole.values.shown
    others = [e.number for e in context.own if e not in (part.first, whole.first) and direction]
    is_start = any(each.rounds_from(base + change) for each in others)
    return is_start, any(each.rounds_from(base - change) for each in others)


def _of_an_addition(
    context: Context, operation: Operation, a: Figure, b: Figure, relation: str | None
) -> list[str]:
    small, large = sorted(abs(each.values.exact) for each in (a, b))
    is_a_rest = context.speaks_of_a_rest and (a.first.is_whole or a.first in context.largest)
    return holding(
        {
            "the rest of a total": operation is DIFFERENCE and is_a_rest,
            "the first row less the others": operation is DIFFERENCE
            and relation == COLUMN
            and b.has(figures.ROWS_AFTER_THE_FIRST),
            "a difference of the other sign": operation is DIFFERENCE
            and (a.values.exact < b.values.exact) != (context.target.floats.shown < 0),
            "added to a total": operation is SUM and (a.first.is_whole or b.first.is_whole),
            "one term is tiny": small < large * _TINY,
        }
    )
