"""Giving a text's numbers their formulas in passes, as one result may be another's operand."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice

from msgspec.structs import replace

from tallystick.core.numbers import Number, Source
from tallystick.receipts.extract.claims import claims_among
from tallystick.receipts.extract.numbers.numerals import significant_digits
from tallystick.receipts.extract.numbers.quantities import spelled_counts
from tallystick.receipts.extract.numbers.value_ranges import hedge_of
from tallystick.receipts.match.derived.by_column import by_column
from tallystick.receipts.match.derived.search import Derivations
from tallystick.receipts.match.derived.source_cells import SourceCells
from tallystick.receipts.match.traced import Formula, Traced

_PASSES = 3
_LATEST = 20
_FLOAT_DIGITS = 11


class Passes:
    """One instance serves a whole run, since an answer may repeat what a report worked out."""

    def __init__(self, cells: SourceCells) -> None:
        self._cells = cells
        self._derived: dict[tuple[Decimal, bool], Formula] = {}

    def derive(self, text: str, numbers: Sequence[Traced], earlier: Sequence[Traced]) -> None:
        search = self.search(text, numbers, earlier)
        for each, formula in self._found(numbers, search):
            if formula and _holds_to_the_last_digit(each, formula):
                was_untraced = each.match is None
                _derive_from(each, formula)
                self._derived[each.shown, each.is_percent] = formula
                if was_untraced:
                    search.add(each)

    def search(
        self, text: str, numbers: Sequence[Traced], earlier: Sequence[Traced]
    ) -> Derivations:
        """A search whose operands are the numbers with a source, and counts in digits or words."""
        excused = (each for each in numbers if each.is_excused)
        counts = [n for n in excused if not (n.quantity.may_be_year or n.quantity.may_be_id)]
        sentences = numbers[0].claim.sentence.block.all_sentences
        counts += [
            Traced(Number(claim.quantity.text, "", "untraced", None), claim, is_excused=True)
            for claim in claims_among(sentences, spelled_counts(text))
        ]
        traced = [n for n in numbers if n.number.source and not (n.is_excused or _is_id(n))]
        return Derivations(text, traced + counts, earlier, self._cells)

    def _found(
        self, numbers: Sequence[Traced], search: Derivations
    ) -> Iterator[tuple[Traced, Formula | None]]:
        wanted = [each for each in numbers if each.lacks_a_source]
        for passed in range(_PASSES):
            before = sum(each.formula is not None for each in numbers)
            # A formula that fits a whole column is more likely than one for a single cell.
            yield from by_column(numbers, self._cells) if passed < _PASSES - 1 else ()
            for each in wanted:
                if not (each.formula or each.number.is_contradicted):
                    yield each, self._formula_for(each, search)
                elif not each.formula and each.claim.sentence.is_total:
                    # A right total may happen to equal a figure that has another label.
                    formula = self._formula_for(each, search)
                    yield each, formula if formula and formula.is_sum else None
            if before == sum(each.formula is not None for each in numbers):
                return

    def _formula_for(self, number: Traced, search: Derivations) -> Formula | None:
        """The number's formula. Prose reuses an earlier figure's, but a row tries its own first."""
        again = None if number.match else self._said_before(number)
        if again and number.claim.is_prose:
            return again
        return search.find(number) or again

    def _said_before(self, number: Traced) -> Formula | None:
        """The formula of an equal earlier number, or of one that plainly rounds to this."""
        key, quantity = (number.value, number.is_percent), number.quantity
        is_scaled = quantity.numeral.unscaled is not None and significant_digits(number.value) > 2
        is_rough_amount = quantity.numeral.currency and hedge_of(quantity.before) == "about"
        if key in self._derived or not (is_scaled or is_rough_amount):
            return self._derived.get(key)
        span = quantity.spans[0 if is_scaled else -1]
        latest = islice(reversed(self._derived.items()), _LATEST)
        alike = (e for e in latest if is_scaled or e[1].operands[0].quantity.numeral.currency)
        return next((formula for (value, _), formula in alike if value in span), None)


def _holds_to_the_last_digit(number: Traced, formula: Formula) -> bool:
    """Recheck a very long number exactly, as the search's floats can't tell such numbers apart."""
    if significant_digits(number.shown) <= _FLOAT_DIGITS:
        return True
    result = formula.result([each.value for each in formula.operands])
    return result is not None and any(result in span for span in number.quantity.spans)


def _is_id(number: Traced) -> bool:
    """The 8 of `Shop 8` names a row. A formula on it could only fit by chance."""
    cell = number.cell
    return bool(cell and cell.is_key and re.search(r"[A-Z]\w* #?\Z", number.quantity.before))


def _derive_from(traced: Traced, formula: Formula) -> None:
    operands = [each.number for each in formula.operands]
    steps = [each.source.step for each in operands if each.source and each.source.step is not None]
    traced.derive(formula)
    traced.number = replace(
        traced.number,
        status="traced",
        source=Source("derived", max(steps, default=None), str(formula)),
        weak=False,
        assumptions=tuple(dict.fromkeys(a for each in operands for a in each.assumptions)),
        warnings=tuple(dict.fromkeys(w for each in operands if each.source for w in each.warnings)),
    )
