"""Finding the arithmetic that gives a number from the traced numbers beside it.

Enough formulas would give any number. So the nearest numbers are tried first, with the arithmetic
that the sentence speaks of, and a match counts only if few other results come near it.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import groupby
from operator import add

from tallystick.receipts.extract.numerals import digits_shown, significant_digits
from tallystick.receipts.extract.spelled import counts_in_words
from tallystick.receipts.extract.terms import Terms, resemble, terms
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match import formulas
from tallystick.receipts.match.formulas import Candidate, kind_of
from tallystick.receipts.match.neighbours import Neighbours
from tallystick.receipts.match.plausibility import cued_families, is_plausible
from tallystick.receipts.match.traced import Formula, Traced

# The most that the odds may be of a wrong figure fitting one of the formulas that were tried.
LIKELY = 0.2
POSSIBLE = 0.1
UNLIKELY = 0.02

_NEAREST = 12
_LONGEST_COLUMN = 60
_MOST_UNEXPLAINED = 100
"""A search that fails tries every formula. After this many, the rest are hardly arithmetic."""


class Derivations:
    """`numbers` are those of one text that may be operands. `earlier` stood in the last answers."""

    def __init__(
        self,
        text: str,
        numbers: Sequence[Traced],
        earlier: Sequence[Traced],
        neighbours: Neighbours,
    ) -> None:
        self._neighbours = neighbours
        self._text = text
        self._earlier = list({each.quantity.text: each for each in earlier}.values())[-_NEAREST:]
        self._unexplained: set[Traced] = set()
        self._operands: list[Traced] = []
        self._columns: dict[tuple[int, object], list[Traced]] = {}
        self._totals: dict[tuple[int, object], list[Traced]] = {}
        for each in numbers:
            self.add(each)

    def add(self, number: Traced) -> None:
        self._operands.insert(bisect(self._operands, _start(number), key=_start), number)
        if not number.claim.is_heading:
            columns = self._totals if number.claim.sentence.is_total else self._columns
            columns.setdefault(_column_of(number), []).append(number)

    def find(self, target: Traced) -> Formula | None:
        if len(self._unexplained) >= _MOST_UNEXPLAINED and not target.claim.sentence.is_total:
            return None
        at = bisect(self._operands, _start(target), key=_start)
        around = self._operands[max(0, at - 3 * _NEAREST) : at + 2 * _NEAREST]
        around = [each for each in around if not each.rests_on(target)]
        # To work back from a result that assumed this very figure explains little, so it is last.
        firm = [each for each in around if not _assumes(each, target)]
        formula = self._search(target, firm)
        if formula is None and len(firm) < len(around):
            formula = self._search(target, around)
        if formula is None:
            self._unexplained.add(target)
        return formula

    def _search(self, target: Traced, around: list[Traced]) -> Formula | None:
        claim = target.claim
        own = [each for each in _nearest(target, around) if each.claim.sentence is claim.sentence]
        if written := formulas.written(self._text, target, own):
            return written
        if total := _choose(target, list(self._of_the_rows_below(target)), LIKELY):
            return total
        cued = cued_families(target)
        # With no word for the arithmetic, a short number would fit some formula too easily.
        digits = digits_shown(target.quantity.numeral.value)
        is_telling = digits > 2 or claim.is_cell or kind_of(target) in ("percent", "money")
        is_telling = is_telling or bool(target.quantity.unit)
        for candidates, if_spoken_of, otherwise in self._candidates(target, own, around):
            candidates = [each for each in candidates if is_plausible(target, each, cued)]
            formula = _choose(
                target, [each for each in candidates if each.family in cued], if_spoken_of
            )
            if formula := formula or (
                _choose(target, candidates, otherwise) if is_telling else None
            ):
                return formula
        # A column's total needs no word: it is the first thing that anyone works out.
        columns = (each for each in self._columns.values() if _is_beside(target, each))
        totals = [
            candidate for each in columns for candidate in formulas.total(target, tuple(each))
        ]
        return _choose(target, [*totals, *self._neighbours.totals(target)], POSSIBLE)

    def _candidates(
        self, target: Traced, own: list[Traced], around: list[Traced]
    ) -> Iterator[tuple[list[Candidate], float, float]]:
        """Yield sets of formulas, the narrowest first.

        Each comes with two limits on the odds of a chance match: one for when the text names the
        arithmetic, and one for when it doesn't.
        """
        nearest = _nearest(target, around)
        yield (
            [*formulas.candidates(target, own), *self._of_columns(target, own, own)],
            LIKELY,
            POSSIBLE,
        )
        yield list(formulas.in_other_units(target, own)), LIKELY, LIKELY
        before = [each for each in own if _start(each) < _start(target) and not each.is_excused]
        for part in before[-1:] or own[:1]:
            yield list(formulas.with_one(target, part, nearest)), LIKELY, UNLIKELY
        words = target.claim.sentence.terms - FILLER_WORDS
        named = [each for each in around if _labels(each) & words][:_NEAREST]
        best = _best_named(around, words)
        yield list(formulas.pairs(target, best)), LIKELY, UNLIKELY
        yield list(_in_the_named_row(target, around)), LIKELY, UNLIKELY
        alike = (list(group) for _, group in groupby(sorted(named, key=_place), _place))
        in_columns = [candidate for group in alike for candidate in formulas.pairs(target, group)]
        yield [*in_columns, *self._of_columns(target, named, named)], LIKELY, UNLIKELY
        yield list(formulas.pairs(target, named)), POSSIBLE, UNLIKELY
        if len(best) == 1:
            both = (formulas.pairs(target, [*best, each]) for each in nearest if each not in best)
            yield [candidate for candidates in both for candidate in candidates], POSSIBLE, UNLIKELY
        yield list(self._of_extremes(target)), LIKELY, UNLIKELY
        yield list(self._shares_of_a_total(target)), POSSIBLE, -1
        yield list(_of_source_columns(target, own, around)), LIKELY, POSSIBLE
        yield list(formulas.per_period(target, own or nearest)), POSSIBLE, POSSIBLE
        yield list(self._of_first_rows(target, nearest)), LIKELY, UNLIKELY
        wide = [*formulas.candidates(target, nearest), *self._of_columns(target, nearest, own)]
        yield wide, POSSIBLE, UNLIKELY
        yield list(self._neighbours.candidates(target, own)), POSSIBLE, UNLIKELY
        yield list(self._of_others(target)), LIKELY, LIKELY
        yield list(self._neighbours.of_totals(target, own)), POSSIBLE, UNLIKELY
        yield list(self._neighbours.in_named_rows(target, nearest)), POSSIBLE, UNLIKELY
        if significant_digits(target.quantity.numeral.value) > 3:
            yield list(self._neighbours.within_columns(target)), UNLIKELY, UNLIKELY
        if self._earlier:
            yield list(formulas.pairs(target, [*self._earlier, *nearest])), UNLIKELY, -1

    def _of_the_rows_below(self, target: Traced) -> Iterator[Candidate]:
        """As in `There were 8 withdrawals:`, above a list of how many there were of each kind."""
        sentence = target.claim.sentence
        if sentence.text.rstrip("* ").endswith(":"):
            for (block, _), column in self._columns.items():
                if block == sentence.block.index + 1 and not any(
                    e.rests_on(target) for e in column
                ):
                    yield from formulas.total(target, tuple(column))

    def _of_first_rows(self, target: Traced, nearest: list[Traced]) -> Iterator[Candidate]:
        """As in `the top two make up 80%`, or `A and B leave 1,500`, after a list or a table."""
        block = target.claim.sentence.block.index
        counted = {count for _, _, count in counts_in_words(target.claim.sentence.text)}
        for key in dict.fromkeys(map(_column_of, nearest)):
            column = sorted(self._columns.get(key, []), key=_start)
            if not (0 < block - key[0] <= 2 and 1 < len(column) <= _NEAREST):
                continue
            counts = {each for each in counted if each < len(column)} or {len(column)}
            named = _named_rows(target, column)
            for rows in [named] if len(named) > 1 else [tuple(column[:count]) for count in counts]:
                wholes = [each for each in nearest if each not in rows]
                if not any(each.rests_on(target) for each in rows):
                    yield from formulas.of_a_sum(target, rows, wholes)

    def _of_extremes(self, target: Traced) -> Iterator[Candidate]:
        """As in `the top band is worth 2.6 times the bottom one`, beside a list or a table."""
        is_multiple = target.quantity.after.lstrip("* ").startswith(("times", "x", "×"))
        for column in self._columns.values():
            if len(column) > 1 and _is_beside(target, column):
                ends = sorted(column, key=lambda each: each.floats)
                candidates = formulas.pairs(target, [ends[-1], ends[0]])
                yield from (e for e in candidates if e.template == "{0} / {1}" or not is_multiple)

    def _shares_of_a_total(self, target: Traced) -> Iterator[Candidate]:
        """As in `the premium is 79% of the total`, where the table calls that row Insurance."""
        if kind_of(target) == "percent" and "total" in target.claim.near:
            for key, totals in self._totals.items():
                if (column := self._columns.get(key)) and _is_beside(target, column):
                    for each in column:
                        yield from formulas.with_one(target, each, totals[-1:])

    def _of_others(self, target: Traced) -> Iterator[Candidate]:
        """As in `the other 31 counties`, where the run counted 35 and the answer lists 4."""
        if not re.search(r"(?i)\b(?:other|remaining) \**\Z", target.quantity.before):
            return
        counts = {count for _, _, count in counts_in_words(target.claim.sentence.text)}
        for column in (each for each in self._columns.values() if _is_beside(target, each)):
            counts.add(sum(each.claim.sentence is not target.claim.sentence for each in column))
            counts.add(len(_named_rows(target, column)))
        for whole in self._neighbours.single_results(target):
            for count in sorted(counts):
                yield Candidate("difference", f"{{0}} - {count}", (whole,), partial(add, -count))

    def _of_columns(
        self, target: Traced, beside: list[Traced], parts: list[Traced]
    ) -> Iterator[Candidate]:
        """A column's total and mean. For each of `parts`: its share, step and running total."""
        for key in dict.fromkeys([_column_of(target), *map(_column_of, beside)]):
            column = self._columns.get(key, [])
            if len(column) > _LONGEST_COLUMN and not target.claim.sentence.is_total:
                continue
            column = sorted((each for each in column if not each.rests_on(target)), key=_start)
            if len(column) < 2:
                continue
            yield from formulas.total_and_mean(target, tuple(column))
            totals = [each for each in self._totals.get(key, []) if not each.rests_on(target)]
            if key == _column_of(target) and target.claim.sentence.block.kind != "prose":
                yield from formulas.rest_of(target, [*column, *totals[-1:]])
            for at, each in enumerate(column):
                if each in parts:
                    if totals:
                        yield from formulas.with_one(target, each, totals[-1:])
                    yield from formulas.share(target, each, tuple(column))
                    if each.claim.sentence is target.claim.sentence:
                        yield from formulas.pairs(target, column[max(0, at - 1) : at + 1])
                        yield from formulas.total(target, tuple(column[: at + 1]))


def _is_beside(target: Traced, column: list[Traced]) -> bool:
    block = column[0].claim.sentence.block
    is_near = block.kind != "prose" and abs(block.index - target.claim.sentence.block.index) <= 2
    is_short = len(column) <= _LONGEST_COLUMN
    return is_near and is_short and not any(each.rests_on(target) for each in column)


def _assumes(number: Traced, target: Traced) -> bool:
    return any(Decimal(each) == target.quantity.numeral.value for each in number.number.assumptions)


def _named_rows(target: Traced, column: list[Traced]) -> tuple[Traced, ...]:
    """Those whose whole label stands in its sentence."""
    labelled = ((terms(f" {each.claim.sentence.label}"), each) for each in column)
    return tuple(each for label, each in labelled if label and label <= target.claim.sentence.terms)


def _nearest(target: Traced, around: list[Traced]) -> list[Traced]:
    """Its own sentence's come first, then the largest, then those that share a word with it."""
    start, claim = _start(target), target.claim
    words = claim.sentence.terms - FILLER_WORDS
    kinds = ([each for each in around if kind_of(each) == kind] for kind in ("money", "plain"))
    largest = [max(like, key=lambda each: each.floats) for like in kinds if like]

    def distance(each: Traced) -> tuple[bool, bool, bool, int]:
        is_named = resemble(each.claim.near - FILLER_WORDS, words)
        is_apart = each.claim.sentence is not claim.sentence
        return is_apart, each not in largest, not is_named, abs(_start(each) - start)

    return sorted(sorted(around, key=distance)[:_NEAREST], key=_start)


def _best_named(around: list[Traced], words: Terms) -> list[Traced]:
    """Those that share the most words with the sentence, in their labels and their headings."""
    shared = [len((_labels(each) | terms(each.quantity.heading)) & words) for each in around]
    most = max(shared, default=0)
    return [each for each, n in zip(around, shared, strict=True) if n == most > 0][:_NEAREST]


def _in_the_named_row(target: Traced, around: list[Traced]) -> Iterator[Candidate]:
    """As in `rent is 43% of North's costs`, where its own clause names one row of a table."""
    best = _best_named(around, target.claim.near - FILLER_WORDS)
    rows = {each.claim.sentence for each in best}
    if len(rows) == 1 and best[0].claim.sentence.label:
        yield from formulas.pairs(target, [each for each in around if each.claim.sentence in rows])


def _of_source_columns(
    target: Traced, own: list[Traced], around: list[Traced]
) -> Iterator[Candidate]:
    """The total of the figures that the text takes from one column, or a share of that."""
    columns: dict[object, dict[int, Traced]] = {}
    for each in around:
        if each.match and (cell := each.match.cell):
            columns.setdefault((each.match.origin, cell.column), {}).setdefault(cell.row.line, each)
    for rows in columns.values():
        column = tuple(rows.values())
        yield from formulas.total(target, column)
        for each in own if len(column) > 1 else ():
            yield from formulas.share(target, each, column) if each in column else ()


def _choose(target: Traced, candidates: list[Candidate], chance: float) -> Formula | None:
    found, rivals = None, []
    for candidate in candidates:
        results = candidate.results()
        if any(low <= each <= high for each in results for low, high in target.bounds):
            found = found or candidate
        elif results:
            rivals.append(results[1])
    return found.formula if found and target.odds_of_fitting(rivals) <= chance else None


def _column_of(number: Traced) -> tuple[int, object]:
    claim = number.claim
    is_prose = claim.sentence.block.kind == "prose"
    return claim.sentence.block.index, (0 if is_prose else claim.column, kind_of(number))


def _place(number: Traced) -> str:
    return str(_column_of(number))


def _labels(number: Traced) -> Terms:
    """The words that label the number's row, in the answer and in its source."""
    cell = number.match and number.match.cell
    names = {each for each in number.claim.near if any(map(str.isdigit, each))}
    label = number.claim.sentence.label
    if len(initials := re.findall(r"\b[A-Z]", label)) > 1:
        names.add("".join(initials).lower())
    return terms(label) | (cell.row.terms if cell else frozenset()) | names


def _start(number: Traced) -> int:
    return number.quantity.numeral.start
