"""A number of a run, with all that is needed to explain it and to look it up again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import groupby, product
from typing import NamedTuple

from tallystick.core.errors import TallyError
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.numbers import Number
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.operand_sources import Basis
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.search import Match

SUM = lazy_pattern(r"\{0\}(?: \+ \{[0-9]+\})+")
_SLACK = 1e-13


class Floats(NamedTuple):
    """A value as the text shows it, and as its source has it, before any rounding."""

    shown: float
    exact: float


@dataclass(frozen=True)
class Formula:
    """`template` has a field for each operand, as in `{0} / {1} * 100`.

    `unrounded` is the result from the operands' unrounded values, where that is known.
    """

    template: str
    operands: tuple["Traced", ...]
    unrounded: float | None = None

    def __str__(self) -> str:
        texts = (each.quantity.text for each in self.operands)
        return self.template.format(*texts).replace(" * ", " × ")

    @property
    def is_sum(self) -> bool:
        return bool(SUM.fullmatch(self.template))

    def result(self, values: Sequence[Decimal]) -> Decimal | None:
        """The formula's result for these values, or None if it divides by zero."""
        # The calculator takes a while to load, and few answers need it here.
        from tallystick.calc import calculate

        try:
            return Decimal(calculate(self.template.format(*(f"({each})" for each in values))).text)
        except (TallyError, ArithmeticError):
            return None


@dataclass(eq=False)
class Traced:
    """A traced number has a `match` or a `formula`. `twins` are other matches that may be meant.

    `is_excused` means that it needs no source and stays off the receipt. `is_unquoted` marks a
    source's cell that the text uses as an operand without quoting it. `is_operand` means that
    some formula uses it.
    """

    number: Number
    claim: Claim
    match: Match | None = None
    basis: Basis = field(default_factory=Basis)
    formula: Formula | None = None
    twins: list[Match] = field(default_factory=list)
    is_excused: bool = False
    is_unquoted: bool = False
    is_operand: bool = False

    @property
    def quantity(self) -> Quantity:
        return self.claim.quantity

    @property
    def lacks_a_source(self) -> bool:
        """Whether the number still needs a source. A formula, if found, replaces a weak match."""
        return not (self.is_excused or self.formula) and (not self.match or self.number.weak)

    @property
    def is_percent(self) -> bool:
        return self.quantity.numeral.percent

    @property
    def has_currency(self) -> bool:
        return self.quantity.numeral.currency

    @property
    def cell(self) -> Cell | None:
        """The number's cell in its source, if the source has rows."""
        return self.match.cell if self.match else None

    @property
    def shown(self) -> Decimal:
        """The value as the text shows it."""
        return self.quantity.numeral.value

    @property
    def value(self) -> Decimal:
        """The value before rounding, where the source shows that."""
        if self.match and self.match.factor is not None:
            return self.match.numeral.value * self.match.factor
        return self.shown

    @cached_property
    def floats(self) -> Floats:
        return Floats(float(self.shown), float(self.value))

    @cached_property
    def bounds(self) -> list[tuple[float, float]]:
        """The ranges that the number may stand for, widened to allow for floating-point error."""
        slack = (abs(self.floats.shown) or 1.0) * _SLACK
        return [(float(each.low) - slack, float(each.high) + slack) for each in self.quantity.spans]

    def rounds_from(self, result: float) -> bool:
        return any(low <= result <= high for low, high in self.bounds)

    def odds_of_fitting(self, results: Iterable[float]) -> float:
        """The probability that one of these results rounds to a wrong number of this size."""
        size = abs(self.floats.shown) or 1.0
        rivals = {round(abs(e) / size, 6) for e in results if size / 2 < abs(e) < size * 2}
        widths = (high - low for low, high in self.bounds if abs(high) < size * 100)
        return len(rivals) * max(widths, default=size) / (1.5 * size)

    def derive(self, formula: Formula) -> None:
        self.match, self.formula = None, formula
        for each in formula.operands:
            each.is_operand = True
        exact = formula.unrounded
        if exact is not None and any(low <= exact <= high for low, high in self.bounds[:1]):
            self.floats = Floats(self.floats.shown, exact)

    def rests_on(self, other: "Traced") -> bool:
        return self is other or (other.is_operand and other in self.steps())

    def steps(self) -> Iterator["Traced"]:
        """This number and all it was derived from, each once. A chain may be thousands long."""
        pending, seen = [self], set()
        while pending:
            if (number := pending.pop()) not in seen:
                seen.add(number)
                yield number
                pending += reversed(number.formula.operands if number.formula else ())

    @property
    def origins(self) -> list[Origin]:
        """Every source that the number depends on."""
        leaves = self.leaves
        matches = (match for leaf in leaves for match in (leaf.match, *leaf.twins) if match)
        behind = (origin for leaf in leaves for origin, _ in leaf.basis.operands)
        return list(dict.fromkeys([*(match.origin for match in matches), *behind]))

    @property
    def leaves(self) -> list["Traced"]:
        """This number if it has a match, or else the matched numbers that it was derived from."""
        return [each for each in self.steps() if each.match]

    def uses(self) -> Iterator[tuple[Claim, Origin]]:
        """Each source behind the number, even through a calculation, with the claim about it."""
        for leaf in self.leaves:
            assert leaf.match
            origins = dict.fromkeys([leaf.match.origin, *(each for each, _ in leaf.basis.operands)])
            yield from product({leaf.claim, self.claim}, origins)


Finding = tuple[Traced, str]
"""A number, and the problem that a check found with it."""


def blocks_of(numbers: Sequence[Traced]) -> Iterator[tuple[list[Traced], list[Traced]]]:
    """For each paragraph, list or table: its numbers, and the same with its neighbours' added."""
    blocks = [list(each) for _, each in groupby(numbers, lambda n: n.claim.sentence.block)]
    for at, block in enumerate(blocks):
        yield block, [number for each in blocks[max(0, at - 1) : at + 2] for number in each]
