"""A formula that is being tried, in floats, which are quick enough to try thousands."""

import math
from dataclasses import dataclass, replace
from itertools import count, islice

from tallystick.receipts.match.derived.operations import SUM, TOTAL, Operation
from tallystick.receipts.match.traced import Formula, Traced


@dataclass(frozen=True, slots=True)
class TrialFormula:
    """Each of the operation's `arguments` is one number, or several that are added up."""

    operation: Operation
    arguments: tuple[tuple[Traced, ...], ...]

    @property
    def operands(self) -> tuple[Traced, ...]:
        return tuple(each for argument in self.arguments for each in argument)

    @property
    def template(self) -> str:
        fields = (f"{{{at}}}" for at in count())
        sums = [" + ".join(islice(fields, len(each))) for each in self.arguments]
        if self.operation not in (SUM, TOTAL):
            sums = [f"({each})" if "+" in each else each for each in sums]
        return self.operation.template.format(*sums)

    def results(self) -> list[float]:
        """The results from the operands as they are shown, and as their sources have them."""
        sums = ([math.fsum(e.floats[at] for e in each) for each in self.arguments] for at in (0, 1))
        try:
            return [self.operation.work(*each) for each in sums]
        except ArithmeticError:
            return []

    def fits(self, target: Traced) -> bool:
        return any(map(target.rounds_from, self.results()))

    def formula(self, target: Traced) -> Formula:
        """The finished formula, in which each unquoted operand takes the target's sentence."""
        sentence = target.claim.sentence
        operands = (
            replace(each, claim=replace(each.claim, sentence=sentence))
            if each.is_unquoted
            else each
            for each in self.operands
        )
        return Formula(self.template, tuple(operands), self.results()[1])
