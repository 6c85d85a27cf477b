"""Finding the arithmetic that produces a number from the traced figures around it.

With enough formulas, any number would fit one. So each formula with a result of about the right
size is weighted by its clues, and those that fit must have more of the weight than chance explains.
"""

import math
from bisect import bisect, insort
from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter

from tallystick.receipts.extract.direction_words import direction_of
from tallystick.receipts.extract.numbers import quantities
from tallystick.receipts.extract.numbers.numerals import significant_digits
from tallystick.receipts.match.derived import figures
from tallystick.receipts.match.derived.clues import points
from tallystick.receipts.match.derived.context import Context
from tallystick.receipts.match.derived.figures import Figure
from tallystick.receipts.match.derived.guess import Guess, elsewhere_clues
from tallystick.receipts.match.derived.guess_generation import guesses
from tallystick.receipts.match.derived.operand import Operand
from tallystick.receipts.match.derived.operations import DIFFERENCE
from tallystick.receipts.match.derived.source_cells import SourceCells
from tallystick.receipts.match.derived.stated_formula import stated_formula
from tallystick.receipts.match.traced import Formula, Traced

LEAST_ODDS = 2.0
"""The formulas that fit must have this many times the weight that chance would give them."""

_DECISIVE_SHARE = 0.5
"""A formula with this share of all the weight is accepted whatever the odds.

Most formulas of about the right size round to a figure such as 0.1, so for such a figure no
formula could reach `LEAST_ODDS`.
"""

_TELLING_DIGITS = 6
_LEAST_CHANCE = 0.0002
"""A wrong last digit is close to the right figure, so even a long number may fit by chance."""

_WIDE, _NARROW = (36, 24), (3, 2)
"""How many numbers before and after the target may be its operands."""

_MANY_SEARCHES = 40
"""After this many searches in one text, a narrow search is tried first, and needs higher odds."""

_CLEAR_ODDS = 5 * LEAST_ODDS
_MOST_EARLIER = 12
_MOST_UNEXPLAINED = 100
"""A failed search tries every formula. After this many, the rest are unlikely to be arithmetic."""

_start = attrgetter("start")


class Derivations:
    """`numbers` are one text's possible operands. `earlier` are numbers from the last answers."""

    def __init__(
        self, text: str, numbers: Sequence[Traced], earlier: Sequence[Traced], cells: SourceCells
    ) -> None:
        self.cells = cells
        self._text = text
        distinct = list({each.quantity.text: each for each in earlier}.values())
        self._earlier = list(map(Operand, distinct[-_MOST_EARLIER:]))
        self._unexplained: dict[Traced, list[Operand]] = {}
        self._searches = 0
        self._quoted: list[Operand] = []
        self._columns: dict[object, list[Operand]] = {}
        self._operand = cache(Operand)
        for each in numbers:
            self.add(each)

    def add(self, number: Traced) -> None:
        operand = Operand(number)
        insort(self._quoted, operand, key=_start)
        if not operand.sentence.is_prose and not operand.sentence.is_heading:
            insort(self._columns.setdefault(number.claim.column_key, []), operand, key=_start)

    def find(self, target: Traced) -> Formula | None:
        if len(self._unexplained) >= _MOST_UNEXPLAINED and not target.claim.sentence.is_total:
            return None
        around = self._around(target, _WIDE)
        if around == self._unexplained.get(target):
            return None
        self._searches += 1
        if self._searches > _MANY_SEARCHES and (formula := self._close_at_hand(target)):
            return formula
        context = Context(target, around)
        formula = stated_formula(self._text, target, [each.number for each in context.own])
        if formula := formula or _likeliest(context, self.guesses(context), LEAST_ODDS):
            self._unexplained.pop(target, None)
            return formula
        self._unexplained[target] = around
        return None

    def context_of(self, target: Traced) -> Context:
        """The number's context. `benchmarks.clues` fits the clues' points to these contexts."""
        return Context(target, self._around(target, _WIDE))

    def guesses(self, context: Context) -> list[Guess]:
        short = [*self.cells.columns(context.sources), *self.cells.calculations]
        quoted = {each.number.value for each in context.quoted}
        short += ([each] for each in self.cells.requested if each.value not in quoted)
        found = [*self._in_the_text(context), *self._in_the_sources(context, short)]
        found += (Figure([each], ["in an earlier answer"]) for each in self._earlier)
        return list(guesses(context, found, self.cells.scales))

    def _close_at_hand(self, target: Traced) -> Formula | None:
        """A long text repeats a few plain formulas, which a far smaller search will find."""
        context = Context(target, self._around(target, _NARROW))
        cells = self._in_the_sources(context, [])
        found = [*figures.of_prose(context, context.quoted)]
        found += (each for each in cells if not each.rows.isdisjoint(context.own_rows))
        return _likeliest(context, list(guesses(context, found, set())), _CLEAR_ODDS)

    def _around(self, target: Traced, reach: tuple[int, int]) -> list[Operand]:
        at = bisect(self._quoted, target.quantity.numeral.start, key=_start)
        around = self._quoted[max(0, at - reach[0]) : at + reach[1]]
        return [each for each in around if not _depends(each.number, target)]

    def _in_the_text(self, context: Context) -> Iterator[Figure]:
        keys = {each: each.number.claim.column_key for each in context.quoted}
        for key in dict.fromkeys(each for each in keys.values() if each in self._columns):
            column = self._within_reach(self._columns[key], context)
            if column is None:
                yield from figures.of_prose(context, [e for e in keys if keys[e] == key])
            else:
                column = [each for each in column if not _depends(each.number, context.target)]
                yield from figures.of_a_column(context, column)
        yield from figures.of_prose(context, [e for e in keys if keys[e] not in self._columns])
        if not context.operand.sentence.is_prose:
            yield from figures.sums_in_a_sentence(context, context.own)

    @staticmethod
    def _within_reach(column: list[Operand], context: Context) -> list[Operand] | None:
        """The part of the column to search, or None. Searching a long one per row is quadratic.

        So only totals search a long column: a subtotal its own section, and any other all of it.
        """
        target = context.operand
        if len(column) <= figures.LONGEST_COLUMN:
            return column
        is_a_row = target.sentence.block is column[0].sentence.block and not target.is_total
        if is_a_row or not target.is_whole:
            return None
        first = bisect(column, context.section_start, key=_start)
        last = bisect(column, target.start, key=_start)
        return column[max(0, first - 1) : last] if 0 < last < len(column) else column

    def _in_the_sources(self, context: Context, columns: list[list[Traced]]) -> Iterator[Figure]:
        """The figures in these columns, and around the sentence's own numbers in longer sources.

        A cell that the text quotes unchanged is skipped, as it has been tried already.
        """
        as_it_is = (e for e in context.quoted if e.number.match and e.number.match.factor == 1)
        shown = {each.identity for each in as_it_is}
        is_change = bool(direction_of(context.target.claim))
        near = (self.cells.around(each.number, for_a_change=is_change) for each in context.own)
        around = (column for each in near for column in each)
        for column in (*columns, *dict.fromkeys(map(tuple, around))):
            usable = [self._operand(each) for each in column if not _depends(each, context.target)]
            for figure in figures.of_a_column(context, usable):
                if figure.is_sum or figure.first.identity not in shown:
                    yield figure


def chance_of(target: Traced) -> float:
    """The probability that a wrong number of this size matches one formula."""
    return max(_LEAST_CHANCE, target.odds_of_fitting([target.floats.shown or 1.0]))


def explains(guess: Guess) -> bool:
    target = guess.context.target
    if guess.is_quotation or not any(map(target.rounds_from, guess.results)):
        return False
    return guess.is_allowed


def _likeliest(context: Context, found: Sequence[Guess], least_odds: float) -> Formula | None:
    if not (fitting := list(filter(explains, found))):
        return None
    whole = math.exp(points(elsewhere_clues(context))) + sum(each.weight for each in found)
    best = max(fitting, key=lambda each: each.weight)
    least_weight = whole * chance_of(context.target) * least_odds
    is_likely = sum(each.weight for each in fitting) >= least_weight
    # In a long schedule, the many other rows would drown out the formula that each row repeats.
    is_long = significant_digits(context.target.shown) >= _TELLING_DIGITS
    is_repeated = is_long and best.is_like_a_neighbour
    if is_likely or is_repeated or best.weight >= whole * _DECISIVE_SHARE:
        return _with_its_sign(_as_quoted(best, fitting), fitting).trial.formula(context.target)
    return None


def _as_quoted(best: Guess, fitting: Sequence[Guess]) -> Guess:
    """Prefer a guess on the same cells as quoted in the text, where a reader finds them sooner."""

    def cells(guess: Guess) -> set[object]:
        return {cell for each in guess.figures for cell in each.identities}

    quoted = (each for each in fitting if not any(figure.is_unquoted for figure in each.figures))
    is_unquoted = any(each.is_unquoted for each in best.figures)
    return next((each for each in quoted if is_unquoted and cells(each) == cells(best)), best)


def _with_its_sign(best: Guess, fitting: Sequence[Guess]) -> Guess:
    """Reverse a difference of the wrong sign, as `25 = 39 - 64` would look wrong on the receipt."""
    if (
        best.operation is not DIFFERENCE
        or best.results.exact * best.context.target.floats.shown >= 0
    ):
        return best
    turned = (e for e in fitting if (e.operation, e.figures) == (DIFFERENCE, best.figures[::-1]))
    return next(turned, best)


def _depends(number: Traced, target: Traced) -> bool:
    """Whether the number derives from the target or assumed it, and so can't explain it."""
    assumed = map(quantities.operand, number.number.assumptions)
    return number.rests_on(target) or any(each.fits(target.quantity.numeral) for each in assumed)
