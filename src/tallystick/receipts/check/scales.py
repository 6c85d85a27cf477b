"""A figure that is given in thousands or millions, where its source uses another scale."""

from collections.abc import Iterator, Sequence

from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.numbers.currencies import (
    currency_names,
)
from tallystick.receipts.extract.numbers.value_ranges import scales_named, scales_spoken_of, shown
from tallystick.receipts.match.search import Match
from tallystick.receipts.match.traced import Finding, Traced

_SCALES = (10**3, 10**6)


def wrong_scale(claim: Claim, match: Match) -> str | None:
    """Catches digits copied unchanged from a column to a heading with another scale.

    A column that names a currency and no scale is in ones, unless its source says otherwise.
    """
    key = match.cell.key if match.cell else ""
    mine, theirs = scales_named(claim.quantity.heading), scales_named(key)
    numeral = claim.quantity.numeral
    is_copied = numeral.unscaled is not None and match.numeral.value in shown(numeral.unscaled)
    if not (is_copied and mine and match.numeral.value) or numeral.scale:
        return None
    is_in_ones = currency_names(key) and "." in match.written and not match.origin.grid.scales
    is_wrong = mine.isdisjoint(theirs) if theirs else is_in_ones and not match.origin.operands
    return f'the source gives it under "{key}", which is another scale' if is_wrong else None


def mixed_scales(numbers: Sequence[Traced]) -> Iterator[Finding]:
    """Finds a source column with one figure given in thousands, and another in single units."""
    columns: dict[object, list[tuple[Traced, Match]]] = {}
    for each in numbers:
        is_firm = each.quantity.measure in ("", "money") and not each.number.weak
        if each.match and each.cell and each.cell.heading and is_firm:
            columns.setdefault((each.cell.grid, each.cell.column), []).append((each, each.match))
    for column in columns.values():
        scaled = next((each for each in column if each[1].factor in _SCALES), None)
        if scaled and not scales_spoken_of(scaled[0].claim.sentence.block.document):
            reason = f"{scaled[1].written} in the same column is given as {scaled[0].quantity.text}"
            yield from ((e, reason) for e, match in column if match.factor == 1 and _is_counted(e))


def _is_counted(number: Traced) -> bool:
    """True for `1,131 people`. A table's cell or a bare number may leave its scale implicit."""
    quantity = number.quantity
    has_a_unit = quantity.word_after or quantity.currencies
    return bool(has_a_unit) and not (number.claim.is_cell or quantity.numeral.scale)
