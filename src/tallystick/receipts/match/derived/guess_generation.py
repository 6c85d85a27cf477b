"""Every formula on some figures whose result is of about the size of the number to explain."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, permutations, product
from math import inf

from tallystick.receipts.extract.numbers.units import IN_CENTS
from tallystick.receipts.extract.words import DURATION_WORDS
from tallystick.receipts.match.derived import operations
from tallystick.receipts.match.derived.context import Context
from tallystick.receipts.match.derived.figures import OTHER_ROWS, PART_OF_A_SENTENCE, RUN, Figure
from tallystick.receipts.match.derived.guess import Guess
from tallystick.receipts.match.derived.operand import stems
from tallystick.receipts.match.derived.operations import (
    COMPLEMENT,
    QUOTATION,
    RATIO,
    TOTAL,
    Kind,
    Operation,
    can_add,
    operations_for,
)
from tallystick.receipts.match.derived.pairs import is_meant, is_sensible, relation_of, rows_between
from tallystick.receipts.match.traced import Floats

_MOST_PAIRED = 24
_MOST_SUMS_PAIRED = 10
_LIKELIEST = 8
_SECONDS, _MINUTES, _HOURS = (("time", size) for size in ("1", "60", "3600"))
_DURATION = stems(" ".join(DURATION_WORDS))

_Formula = tuple[Operation, tuple[Figure, ...]]


def guesses(context: Context, figures: Sequence[Figure], scales: set[int]) -> Iterator[Guess]:
    """The guesses of about the right size. `scales` are the powers of ten that sources may use."""
    kind, size = context.operand.kind, abs(context.target.floats.shown)
    factors = [10**scale for scale in sorted(scales) if kind != "percent"]
    factors += [100] * (kind in ("percent", "unknown"))
    is_in_cents = IN_CENTS.match(context.target.quantity.after)
    signs = {high > 0 for _, high in context.target.bounds}
    for operation, used in chain(_on_one(context, figures), _on_two(context, figures)):
        try:
            shown, exact = map(operation.work, *(each.values for each in used))
        except ArithmeticError:
            continue
        is_scalable = _is_scalable(operation, used, kind)
        is_a_price = is_in_cents and operation is RATIO and used[0].first.kind != "plain"
        for factor in (1, *factors) if is_scalable else (100,) if is_a_price else (1,):
            if size / 2 <= abs(exact * factor) <= size * 2 and (not exact or (exact > 0) in signs):
                yield Guess(
                    context, operation, used, Floats(shown * factor, exact * factor), factor
                )


def _is_scalable(operation: Operation, used: tuple[Figure, ...], kind: Kind) -> bool:
    """Whether the result may be scaled. A text may quote counts in thousands and a gap in full."""
    if used[0].is_unquoted and used[-1].is_unquoted:
        return operation.is_additive or operation in (QUOTATION, TOTAL)
    return kind == "plain" and (operation.is_additive or operation is TOTAL)


def _on_one(context: Context, figures: Sequence[Figure]) -> Iterator[_Formula]:
    mine = context.operand
    periods = list(operations.for_periods(context.target))
    others = list(map(operations.all_but, context.counts_left_out()))
    for figure in (each for each in figures if can_add(mine.kind, each.first.kind)):
        if figure.has(RUN, PART_OF_A_SENTENCE):
            # A total that misses a row must not pass for a deliberate choice of rows.
            is_amiss = figure.has(OTHER_ROWS) and not context.speaks_of_a_rest
            found = [] if context.is_of_all or is_amiss else [TOTAL]
        elif figure.is_sum:
            found = [TOTAL, operations.mean_of(len(figure.parts))]
        else:
            found = [QUOTATION, *others]
        if not figure.has(RUN):
            found += periods
        if mine.kind == figure.first.kind == "percent":
            found.append(COMPLEMENT)
        if mine.unit and (theirs := figure.first.unit or _hidden_unit(figure, mine.unit)):
            found += operations.between_units(theirs, mine.unit)
        yield from ((each, (figure,)) for each in found)


def _hidden_unit(figure: Figure, wanted: tuple[str, str]) -> tuple[str, str] | None:
    """A source's durations are often in seconds, under a heading that doesn't say so."""
    is_duration = figure.is_unquoted and not figure.first.column_words.isdisjoint(_DURATION)
    return _SECONDS if is_duration and wanted in (_MINUTES, _HOURS) else None


def _on_two(context: Context, figures: Sequence[Figure]) -> Iterator[_Formula]:
    for a, b in _pairs(context, figures):
        if relation := relation_of(a, b):
            for each in operations_for(context.operand.kind, a.first.kind, b.first.kind):
                if is_sensible(each, a, b, relation) and is_meant(context, each, a, b, relation):
                    yield each, (a, b)


def _pairs(context: Context, figures: Sequence[Figure]) -> Iterable[tuple[Figure, Figure]]:
    """Pairs of the likeliest figures, and the very likeliest paired with the cells next to them."""
    # A run of rows that nothing singles out would pair with anything.
    usable = (each for each in figures if each.values.exact and not each.has(RUN))
    # Among equals the nearest are taken, as a running balance needs the row just above.
    at = context.operand.start
    ranked = sorted(
        usable, key=lambda e: (-e.points, inf if e.is_unquoted else abs(e.first.start - at))
    )
    singles = [each for each in ranked if not each.is_sum]
    sums = [each for each in ranked if each.is_sum]
    pairs = list(permutations([*singles[:_MOST_PAIRED], *sums[:_MOST_SUMS_PAIRED]], 2))
    for a, b in product(singles[:_LIKELIEST], singles[_MOST_PAIRED:]):
        if not a.rows.isdisjoint(b.rows) or rows_between(b, a) in (1, -1):
            pairs += [(a, b), (b, a)]
    return pairs
