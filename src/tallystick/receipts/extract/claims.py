"""Where each quantity stands in its text: its block, its sentence, and the words about it."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Literal

from tallystick.receipts.extract.quantities import Quantity
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import CLAUSE_BREAKS, TOTAL

_ITEM = re.compile(r"([ \t]*)(?:[-*+•]|[0-9]{1,3}[.)])\s+")
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\.[a-z])[.!?][*_)]*\s+(?=[^a-z])")
_BREAK = re.compile(rf"[,;)—]|\b(?:{CLAUSE_BREAKS})\b")
_APPOSITION = re.compile(
    r"(\b(?:came|comes|is|was|are|were|followed by|then)(?: \**[A-Z0-9][\w*]*){1,3}), "
    r"((?:with|at) (?:about |just |only )?[\s*]*)\Z"
)
_HEAD = re.compile(r"[^:]{1,80}?(?::|(?<![0-9]) [–—-] | [–—-] (?![0-9]+\**:))")
_TOTAL = re.compile(rf"\W*(?:\w+ ){{0,2}}(?:{TOTAL})(?!\w)|\W*together\W*\Z", re.IGNORECASE)
_RULE = re.compile(r"[\s|:-]+")
_BUCKET = re.compile(r"[0-9]{1,3}(?: ?[-–] ?[0-9]{1,3}|\+)(?: [^\W\d]+)*")
_AND = re.compile(r",? and |, ")
_IN_A_LIST = re.compile(r"[\s*]*\w*[\s*]*(?:,? and|,)[\s*]+")
_ASIDE = re.compile(r"(?![ *]*\)(?:,| and))[^;]*\([ *]*")
_REACH = 200


@dataclass(frozen=True, eq=False)
class Block:
    """A paragraph, a list or a table. `lead` is the line that introduces it.

    `document` is the whole text that it stands in, and `all_sentences` are those of that text.
    """

    index: int
    kind: Literal["prose", "list", "table"]
    lead: str
    document: str = field(repr=False)
    all_sentences: Sequence["Sentence"] = field(default=(), repr=False)


@dataclass(frozen=True, eq=False)
class Sentence:
    """Also a table's row, or an item of a list. `label` is what a row or an item begins with."""

    block: Block
    start: int
    text: str
    label: str = ""
    indent: int = 0
    is_heading: bool = False

    @property
    def is_prose(self) -> bool:
        return self.block.kind == "prose"

    @cached_property
    def terms(self) -> Terms:
        return terms(self.text)

    @cached_property
    def is_total(self) -> bool:
        return bool(_TOTAL.match(self.label or self.text[:30].partition(":")[0]))


@dataclass(frozen=True, eq=False)
class Claim:
    """`left` and `right` are its own words on either side, up to a clause's end or another number.

    `column` counts the cells before it in a table's row, and otherwise the numbers before it.
    """

    quantity: Quantity
    sentence: Sentence
    column: int
    left: str
    right: str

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
    def opening(self) -> str:
        """Its sentence, up to the number."""
        return self.sentence.text[: self.quantity.numeral.start - self.sentence.start]

    @cached_property
    def near(self) -> Terms:
        """The words that say what it is."""
        own = (self.sentence.label, self.quantity.heading, self.left, self.right)
        return terms(" | ".join(own))

    @cached_property
    def around(self) -> Terms:
        """Any words that may be about it."""
        lead = "" if self.is_cell else self.sentence.block.lead
        return self.sentence.terms | self.near | terms(lead)


def sentences(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    block, start, lead, is_apart = Block(-1, "prose", "", text, found), 0, "", True
    for line in text.split("\n"):
        item = _ITEM.match(line)
        kind: Literal["prose", "list", "table"] = "list" if item else "prose"
        kind = "table" if "|" in line and not item else kind
        if line.strip():
            if kind != block.kind or (is_apart and kind != "list") or line.startswith("#"):
                block = Block(block.index + 1, kind, lead[:_REACH], text, found)
            if kind == "table" and found and found[-1].block is block and _RULE.fullmatch(line):
                found[-1] = replace(found[-1], is_heading=True)
            found += _sentences_of(line, start, block, item)
            lead = line
        is_apart = not line.strip() or line.startswith("#")
        start += len(line) + 1
    return found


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
        marker = _ITEM.match(sentence.text)
        first = sentence.start + (marker.end() if marker else 0)
        first = before.quantity.numeral.end if before else min(first, start)
        last = sentence.start + len(sentence.text)
        last = min(last, quantities[at + 1].numeral.start) if at + 1 < len(quantities) else last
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
            left = f"{before.left} (" if before and is_aside else _last_clause(left, right)
        claims.append(Claim(quantity, sentence, column, left, right))
    return _paired_respectively(claims, text) if "respectively" in text else claims


def _last_clause(left: str, right: str) -> str:
    """In `Next came North, with 120`, the number is about North, unless its own words follow."""
    is_about_the_name = len(terms(right)) <= 1
    return _BREAK.split(_APPOSITION.sub(r"\1 \2", left) if is_about_the_name else left)[-1]


def _paired_respectively(claims: list[Claim], text: str) -> list[Claim]:
    """In `North and South took 5 and 7, respectively`, each number gets its own name."""
    paired: list[Claim] = []
    for sentence, grouped in groupby(claims, lambda claim: claim.sentence):
        own = list(grouped)
        names = _AND.split(text[sentence.start : own[0].quantity.numeral.start])
        between = (
            text[a.quantity.numeral.end : b.quantity.numeral.start] for a, b in pairwise(own)
        )
        is_list = len(names) == len(own) and all(map(_IN_A_LIST.fullmatch, between))
        if is_list and "respectively" in sentence.text:
            own = [replace(claim, left=name) for claim, name in zip(own, names, strict=True)]
        paired += own
    return paired


def _sentences_of(
    line: str, start: int, block: Block, item: re.Match[str] | None
) -> Iterator[Sentence]:
    if block.kind == "table":
        cells = [cell.strip(" *") for cell in line.strip().strip("|").split("|")]
        labels = [each for each in cells if re.match(r"\W*[^\W\d]|[12][0-9]{3}(?:-|$)", each)]
        labels = [cells[0], *labels] if _BUCKET.fullmatch(cells[0]) else labels
        labels = labels or re.findall(r"^[0-9]{1,6}(?:st|nd|rd|th)?$", cells[0])
        yield Sentence(block, start, line, " | ".join(labels[:2]))
    elif item:
        head = _HEAD.match(line, item.end())
        label = head[0].strip(" *:–—-") if head else ""
        yield Sentence(block, start, line, label, len(item[1]))
    else:
        cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(line)), len(line)]
        for first, last in pairwise(cuts):
            yield Sentence(block, start + first, line[first:last])
