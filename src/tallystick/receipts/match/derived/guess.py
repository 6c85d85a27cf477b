"""One guess at how a number was worked out, with the clues for and against it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tallystick.receipts.extract.words import RATE_WORDS
from tallystick.receipts.match.derived.clues import holding, points
from tallystick.receipts.match.derived.context import Context, way_of
from tallystick.receipts.match.derived.figures import Figure
from tallystick.receipts.match.derived.operand import home_of, stems
from tallystick.receipts.match.derived.operations import QUOTATION, RATES, TOTAL, Operation, scaled
from tallystick.receipts.match.derived.pairs import pair_clues
from tallystick.receipts.match.derived.plausibility import is_plausible
from tallystick.receipts.match.derived.trial_formula import TrialFormula
from tallystick.receipts.match.traced import Floats

_RATE = stems(" ".join(RATE_WORDS))
_SMALL = 50


@dataclass(slots=True)
class Guess:
    """Quoting a figure counts as a guess too. It explains nothing, but competes with the others."""

    context: Context
    operation: Operation
    figures: tuple[Figure, ...]
    results: Floats
    factor: int = 1

    @property
    def is_quotation(self) -> bool:
        return self.operation is QUOTATION

    @property
    def trial(self) -> TrialFormula:
        operation = self.operation if self.factor == 1 else scaled(self.operation, self.factor)
        arguments = (tuple(part.number for part in each.parts) for each in self.figures)
        return TrialFormula(operation, tuple(arguments))

    @property
    def is_allowed(self) -> bool:
        """Whether the words around the number, and the rest of its column, allow this formula."""
        context, trial = self.context, self.trial
        is_odd = context.column_way not in (None, way_of(trial.template, trial.operands))
        is_another_row = context.speaks_of_a_rest or self.figures[0].is_sum
        return (is_another_row or not is_odd) and is_plausible(context.target, trial, context.cued)

    @property
    def is_like_a_neighbour(self) -> bool:
        """Whether another number of its sentence or its column was worked out in the same way."""
        ways, ends = self.context.ways, [self.figures[at].first.number for at in (0, -1)]
        return bool(ways) and way_of(self.operation.template, ends) in ways

    @property
    def weight(self) -> float:
        return math.exp(points(self.clues()) + sum(each.points for each in self.figures))

    def clues(self) -> list[str]:
        """The guess's clues, apart from those that its figures already carry."""
        context, operation, result = self.context, self.operation, self.results.exact
        first = self.figures[0].first.number
        clues = [f"a {operation.name}"]
        if operation.family in context.cued and operation not in RATES:
            clues.append(f"a {operation.family} is spoken of")
        if len(self.figures) > 1:
            clues += pair_clues(context, operation, *self.figures)
        if len(self.figures) == 1 or operation.is_additive:
            clues += {clue for each in self.figures for clue in _mismatches(context, each)}
        if self.is_quotation:
            clues += _of_a_quotation(context, self.figures[0])
        else:
            clues += _of_units(context, operation, self.figures)
        if self.is_like_a_neighbour:
            clues.append("a neighbour was worked out alike")
        if (first.is_unquoted or not self.is_quotation) and context.is_stated(result):
            clues.append("its result is stated already")
        if context.is_count and not context.shows_all_of(result):
            clues.append("its result is rounded to a count")
        is_added = operation.is_additive or operation is TOTAL
        if is_added and not (context.is_rough or context.shows_all_of(self.results.shown)):
            clues.append("an exact sum is rounded, with no word for it")
        return clues


def elsewhere_clues(context: Context) -> list[str]:
    """The clues for the alternative to every guess: that the number comes from nothing in sight."""
    quoted = [each for each in context.column if each.number.match]
    is_among_quotations = len(quoted) > len(context.column) / 2 and not context.operand.is_total
    return holding(
        {"from elsewhere": True, "from elsewhere, like the rest of its column": is_among_quotations}
    )


def _of_a_quotation(context: Context, figure: Figure) -> list[str]:
    if not figure.is_unquoted:
        is_beside = figure.first.sentence.block is context.operand.sentence.block
        return holding({"a quotation from its own block": is_beside})
    is_usual = home_of(figure.first.number) in context.column_homes and not context.operand.is_total
    return holding(
        {"a quotation from a source": True, "a quotation like those in its column": is_usual}
    )


def _of_units(context: Context, operation: Operation, figures: Sequence[Figure]) -> list[str]:
    """The clues from units. A time comes from a time, but not from two times multiplied."""
    mine = context.operand.unit
    alike = sum(bool(mine and e.first.unit and e.first.unit[0] == mine[0]) for e in figures)
    return holding(
        {
            "only the number has its unit": bool(mine) and not alike,
            "its unit is multiplied or divided by itself": alike > 1 and not operation.is_additive,
            "a multiple that is no ratio": context.is_multiple and operation.family != "ratio",
        }
    )


def _mismatches(context: Context, figure: Figure) -> list[str]:
    """The clues that the figure's kind is wrong. A sum or difference has the kind of its terms."""
    mine, theirs = context.operand.kind, figure.first.kind
    is_rate = theirs == "percent" or not figure.first.column_words.isdisjoint(_RATE)
    may_be_a_count = (
        theirs == "unknown" and figure.values.shown % 1 == 0 and figure.values.shown < _SMALL
    )
    return holding(
        {
            "only one has a currency": {mine, theirs} == {"money", "plain"},
            "only the number is a percentage": mine == "percent" and not is_rate,
            "money from what may be a count": mine == "money" and may_be_a_count,
        }
    )
