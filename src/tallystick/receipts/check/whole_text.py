"""The checks that compare a text's numbers with each other, once each has its source."""

from collections.abc import Iterator, Sequence

from tallystick.receipts.check.arithmetic.comparisons import wrong_comparisons
from tallystick.receipts.check.arithmetic.derived_slips import doubtful_arithmetic
from tallystick.receipts.check.arithmetic.equations import wrong_percentages
from tallystick.receipts.check.arithmetic.percentages import doubtful_percentages
from tallystick.receipts.check.arithmetic.stated_totals import doubtful_totals, wrong_totals
from tallystick.receipts.check.arithmetic.totals import disagreements
from tallystick.receipts.check.currencies import Currencies
from tallystick.receipts.check.direction import lost_signs, wrong_way_round
from tallystick.receipts.check.placement.mixed_rows import mixed_rows
from tallystick.receipts.check.placement.odd_one_out import odd_ones_out
from tallystick.receipts.check.placement.swaps import against_own_table, swapped_rows
from tallystick.receipts.check.scales import mixed_scales
from tallystick.receipts.match.traced import Finding, Traced


def contradictions(
    text: str, numbers: Sequence[Traced], currencies: Currencies
) -> Iterator[Finding]:
    yield from disagreements(numbers)
    yield from wrong_totals(numbers)
    yield from wrong_percentages(text, numbers)
    yield from wrong_way_round(text, numbers)
    yield from lost_signs(numbers)
    yield from wrong_comparisons(numbers)
    yield from against_own_table(numbers)
    yield from swapped_rows(numbers)
    yield from currencies.wrong_sums(numbers)


def doubts(numbers: Sequence[Traced]) -> Iterator[Finding]:
    yield from odd_ones_out(numbers)
    yield from mixed_rows(numbers)
    yield from mixed_scales(numbers)
    yield from doubtful_arithmetic(numbers)
    yield from doubtful_percentages(numbers)
    yield from doubtful_totals(numbers)
