"""The words and the numbers around the number that is to be explained."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.dates import periods_within
from tallystick.receipts.extract.numbers.numerals import significant_digits
from tallystick.receipts.extract.numbers.spelled import counts_in_words
from tallystick.receipts.extract.numbers.value_ranges import hedge_of
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.total_words import opens_with_total
from tallystick.receipts.extract.words import CONTRAST_WORDS, PARTIAL, RANKS, REST, THESE, any_of
from tallystick.receipts.match.derived.operand import Operand, home_of, stems
from tallystick.receipts.match.derived.plausibility import cued_families
from tallystick.receipts.match.traced import Traced

_PER = lazy_pattern(r"(?i)\bper ([a-z]+)")
_OTHERS = lazy_pattern(r"(?i)\b(?:other|remaining) \**\Z")
_CLAUSE_END = lazy_pattern(r"[,;:)\n]|\. ")
_NEAR_BLOCKS = 2
_REACH = 400


class Context:
    """`quoted` are the text's numbers on either side of the `target`, in order.

    `near` are the words of the target's clause or cell, and `words` those of its sentence. `per`
    holds `order` for `per order`, if the text has a count of orders. `ways` are how the target's
    neighbours were worked out, and `column_way` is the way that the rest of its column shares.
    """

    def __init__(self, target: Traced, quoted: Sequence[Operand]) -> None:
        claim, sentence = target.claim, target.claim.sentence
        self.target = target
        self.operand = Operand(target)
        self.quoted = quoted
        # To read all of an endless sentence for each of its numbers would take quadratic time.
        at = self.operand.start - sentence.start
        text = sentence.text[max(0, at - _REACH) : at + _REACH]

        self.near = stems(f"{sentence.label} {target.quantity.heading} {claim.left} {claim.right}")
        self.after = stems(claim.right)
        self.clause = stems(_CLAUSE_END.split(target.quantity.before)[-1])
        self.words = self.near | stems(text)
        self.words |= stems(" ".join(periods_within(text)))
        self.cued = cued_families(target)
        self.counts = {count for _, _, count in counts_in_words(text)}
        self.speaks_of_rank = bool(any_of(RANKS).search(text))
        self.speaks_of_a_rest = bool(any_of(REST).search(text))
        self.is_rough = bool(hedge_of(target.quantity.before) or target.quantity.numeral.scale)
        self._places = -int(target.shown.as_tuple().exponent)
        self.is_count = self._places == 0 and not (self.is_rough or target.is_percent)
        self.is_of_all = _is_of_all(self.operand, text, self.cued)
        self.is_multiple = target.quantity.is_multiple or target.quantity.word_after == "times"

        self.own = [each for each in quoted if each.sentence is sentence]
        self.own_rows = {row for each in self.own for row in each.rows}
        before = [each for each in quoted if each.start < self.operand.start]
        self.previous = before[::-1][:2]
        kinds = ([each for each in quoted if each.kind == kind] for kind in ("money", "plain"))
        self.largest = [max(like, key=lambda each: each.number.floats) for like in kinds if like]
        self.column = [e for e in quoted if not e.columns.isdisjoint(self.operand.columns)]
        self.column_homes = {home_of(each.number) for each in self.column}
        self.sources = {each.number.match.origin for each in quoted if each.number.match}
        per = stems(" ".join(_PER.findall(f"{claim.right} {target.quantity.heading}")[:1]))
        counts = (
            each for each in quoted if each.kind == "plain" and each.number.floats.shown % 1 == 0
        )
        self.per = per if any(each.nouns & per for each in counts) else frozenset()
        self.has_money = any(each.kind == "money" for each in self.own)
        usual = {
            way_of(f.template, f.operands) if (f := e.number.formula) else None for e in self.column
        }
        is_one_of_many = claim.is_cell and len(self.column) > 1 and not self.operand.is_total
        self.column_way = usual.pop() if is_one_of_many and len(usual) == 1 else None
        self.ways = {
            way_of(formula.template, formula.operands)
            for each in (*self.own, *self.column)
            if (formula := each.number.formula)
        }

    @cached_property
    def section_start(self) -> int:
        """The offset of the last total above the number in its list or table, if there is one."""
        own = self.operand.sentence
        rows = own.block.all_sentences
        for at in reversed(range(bisect_left(rows, own.start, key=lambda each: each.start))):
            if rows[at].block is not own.block or rows[at].is_total:
                return rows[at].start + (0 if rows[at].block is own.block else len(rows[at].text))
        return 0

    def shows_all_of(self, result: float) -> bool:
        """Whether the number has enough decimal places to show this result unrounded."""
        return math.isclose(result, round(result, self._places))

    def is_stated(self, result: float) -> bool:
        """Whether another number of the text is this result already."""
        return any(each.rounds_from(result) for each in self._alike)

    @cached_property
    def _alike(self) -> list[Traced]:
        """The text's numbers of similar kind and size. Single digits match too much to count."""
        size = abs(self.target.floats.shown)
        numbers = (each.number for each in self.quoted if each.kind == self.operand.kind)
        near = (each for each in numbers if size / 2 <= abs(each.floats.shown) <= size * 2)
        return [each for each in near if significant_digits(each.shown) > 1]

    def counts_left_out(self) -> list[int]:
        """The counts that may be subtracted, as 4 named counties are from 35 in `the other 31`."""
        if not _OTHERS.search(self.target.quantity.before):
            return []
        block = self.operand.sentence.block
        rows = {
            each.sentence: each.is_named_by(self.words)
            for each in self.quoted
            if not each.sentence.is_prose
            and abs(each.sentence.block.index - block.index) <= _NEAR_BLOCKS
            and not (each in self.own or each.is_total)
        }
        listed = Counter(row.block for row in rows).values()
        return sorted({*self.counts, *listed, sum(rows.values())} - {0})


def _is_of_all(number: Operand, text: str, cued: set[str]) -> bool:
    """Whether the number is called a total or a mean, with no word that leaves some rows out."""
    is_called_so = number.is_whole or "mean" in cued or opens_with_total(number.number.claim.right)
    is_narrowed = any_of(PARTIAL, THESE).search(text) or terms(text) & CONTRAST_WORDS
    return bool(is_called_so) and not is_narrowed


def way_of(template: str, operands: Sequence[Traced]) -> object:
    """A key shared by formulas that do the same to the same columns, on any number of rows."""
    shape = re.sub(r"\{[0-9]+\}(?: \+ \{[0-9]+\})*", "_", template)
    return shape, home_of(operands[0]), home_of(operands[-1])
