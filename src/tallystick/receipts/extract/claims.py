"""Each quantity's place in its text: its sentence, its column, and the words about it."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.layout import BULLET, Sentence, sentences
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import CLAUSE_BREAKS

_BREAK = lazy_pattern(rf"[,;)—]|\b(?:{CLAUSE_BREAKS})\b")
_APPOSITION = lazy_pattern(
    r"(\b(?:came|comes|is|was|are|were|followed by|then)(?: \**[A-Z0-9][\w*]*){1,3}), "
    r"((?:with|at) (?:about |just |only )?[\s*]*)\Z"
)
_AND = lazy_pattern(r",? and |, ")
_IN_A_LIST = lazy_pattern(r"[\s*]*\w*[\s*]*(?:,? and|,)[\s*]+")
_ASIDE = lazy_pattern(r"(?![ *]*\)(?:,| and))[^;]*\([ *]*")
_BUCKET_AS_A_NAME = lazy_pattern(
    r"(?<=[a-z] )[0-9]{1,3}(?: ?[-–] ?[0-9]{1,3}|\+)(?![0-9%]|[.,][0-9])"
)
_NAME_IN_BRACKETS = lazy_pattern(r"\(([A-Z][\w ]*)\)(?= [a-z])")
_WORD = lazy_pattern(r"[^\W\d_]+")
_REACH = 200
_MOST_WORDS_IN_AN_ITEM = 4


class Alignment(NamedTuple):
    """What the numbers of one column have in common. `$120 (35%)` counts as two columns."""

    column: int
    is_percent: bool
    is_priced: bool


@dataclass(frozen=True, eq=False)
class Claim:
    """A quantity in context. `left` and `right` run from it to a clause's end or another number.

    `column` counts the cells before it in a table's row, and otherwise the numbers before it. A
    list's items need not have the same numbers, so `alignment` says which share a column.
    """

    quantity: Quantity
    sentence: Sentence
    column: int
    left: str
    right: str
    list_column: int | None = None

    @property
    def alignment(self) -> Alignment:
        numeral = self.quantity.numeral
        column = self.column if self.list_column is None else self.list_column
        return Alignment(column, numeral.percent, bool(numeral.currency) and not self.is_cell)

    @property
    def column_key(self) -> object:
        """A key shared by the numbers in one column of a table or a list."""
        alignment = self.alignment
        # The items of a list may each work their result out from a different number of figures.
        is_apart = self.is_result and self.list_column is None
        column = alignment._replace(column=-1) if is_apart else alignment
        return self.sentence.block, self.sentence.indent, column

    @property
    def is_cell(self) -> bool:
        return self.sentence.block.kind == "table"

    @property
    def is_prose(self) -> bool:
        return self.sentence.is_prose

    @property
    def is_heading(self) -> bool:
        return self.sentence.is_heading

    @property
    def is_result(self) -> bool:
        return not self.is_cell and self.left.strip(" *").endswith("=")

    @property
    def opening(self) -> str:
        """The sentence's text before the number."""
        return self.sentence.text[: self.quantity.numeral.start - self.sentence.start]

    @cached_property
    def near(self) -> Terms:
        """The words that say what the number is."""
        own = (self.sentence.label, self.quantity.heading, self.left, self.right)
        return terms(" | ".join(own))

    @cached_property
    def around(self) -> Terms:
        """All the words that may be about the number."""
        lead = "" if self.is_cell else self.sentence.block.lead
        return self.sentence.terms | self.near | terms(lead)


def claims_in(text: str, quantities: Sequence[Quantity]) -> list[Claim]:
    return claims_among(sentences(text), quantities)


def claims_among(parts: Sequence[Sentence], quantities: Sequence[Quantity]) -> list[Claim]:
    """Sentences are compared by identity, so all the claims of one text must share them."""
    text = parts[0].block.document if parts else ""
    starts = [each.start for each in parts]
    claims: list[Claim] = []
    for at, quantity in enumerate(quantities):
        sentence = parts[max(0, bisect(starts, quantity.numeral.start) - 1)]
        before = claims[-1] if claims and claims[-1].sentence is sentence else None
        start, end = quantity.numeral.start, quantity.numeral.end
        marker = BULLET.match(sentence.text)
        first = sentence.start + (marker.end() if marker else 0)
        first = before.quantity.numeral.end if before else min(first, start)
        last = sentence.start + len(sentence.text)
        if at + 1 < len(quantities):
            following = quantities[at + 1].numeral.start
            bucket = _BUCKET_AS_A_NAME.match(text, following)
            last = min(last, bucket.end() if bucket and following - end > 4 else following)
        left, right = text[max(first, start - _REACH) : start], text[end : min(last, end + _REACH)]
        if sentence.block.kind == "table":
            column = left.count("|") + (before.column if before else 0)
            column = text.count("|", sentence.start, start) if start - first > _REACH else column
            left, right = left.rpartition("|")[2], right.partition("|")[0]
        else:
            column = before.column + 1 if before else 0
            # In `North made 120 (35%)`, the second number is about the same thing.
            is_aside = before and _ASIDE.fullmatch(left) and len(terms(left)) <= 1
            right = _BREAK.split(right)[0]
            if before and before.left.endswith("from ") and left.endswith(" to "):
                left = " to "  # The words after `from 120` are about the 120.
            left = f"{before.left} (" if before and is_aside else _last_clause(left, right)
        claims.append(Claim(quantity, sentence, column, left, right))
    return [
        each
        for _, block in groupby(claims, lambda claim: claim.sentence.block)
        for each in _in_their_block(list(block), text)
    ]


def _in_their_block(claims: list[Claim], text: str) -> Iterator[Claim]:
    """A block's claims, aligned if it is a list of short items. Whole sentences are like prose."""
    by_sentence = {key: list(own) for key, own in groupby(claims, lambda claim: claim.sentence)}
    has_columns = claims[0].sentence.block.kind in ("list", "fields") and all(
        len(_WORD.findall(_after_the_label(each))) <= _MOST_WORDS_IN_AN_ITEM for each in by_sentence
    )
    for own in by_sentence.values():
        paired = _paired_respectively(own, text)
        yield from _lined_up(paired) if has_columns else paired


def _lined_up(claims: list[Claim]) -> list[Claim]:
    """Give an item's claims columns, counting amounts, percentages and plain numbers separately.

    A result after `=` counts first. Numbers in the label count last, so that the 340 of
    `Store 2: 340` lines up with `Total: 900`.
    """
    item = claims[0].sentence
    label_end = item.start + len(item.text) - len(_after_the_label(item))

    def order(claim: Claim) -> tuple[bool, bool]:
        return not claim.is_result, claim.quantity.numeral.start < label_end

    columns, seen = {}, Counter[tuple[bool, bool]]()
    for claim in sorted(claims, key=order):
        kind = claim.alignment.is_percent, claim.alignment.is_priced
        columns[claim] = seen[kind]
        seen[kind] += 1
    return [replace(claim, list_column=columns[claim]) for claim in claims]


def _after_the_label(item: Sentence) -> str:
    """The item's text after its label. In `$120 – North`, the first part is not a label."""
    return item.text.partition(item.label)[2] if _WORD.search(item.label) else item.text


def _last_clause(left: str, right: str) -> str:
    """In `Next came North, with 120`, the number is about North, unless its own words follow."""
    is_about_the_name = len(terms(right)) <= 1
    left = _NAME_IN_BRACKETS.sub(r"\1", left)
    return _BREAK.split(_APPOSITION.sub(r"\1 \2", left) if is_about_the_name else left)[-1]


def _paired_respectively(claims: list[Claim], text: str) -> list[Claim]:
    """In `North and South took 5 and 7, respectively`, each number gets its own name."""
    sentence = claims[0].sentence
    if "respectively" not in sentence.text:
        return claims
    names = _AND.split(text[sentence.start : claims[0].quantity.numeral.start])
    between = (text[a.quantity.numeral.end : b.quantity.numeral.start] for a, b in pairwise(claims))
    if len(names) != len(claims) or not all(map(_IN_A_LIST.fullmatch, between)):
        return claims
    return [replace(claim, left=name) for claim, name in zip(claims, names, strict=True)]
