"""A text's paragraphs, lists and tables, and their sentences, items and rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Literal

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.total_words import opens_with_total

Kind = Literal["prose", "list", "table", "fields"]
"""Fields are consecutive lines such as `Rent: $900`, with no bullets."""

BULLET = lazy_pattern(r"([ \t>]*)(?:[-*+•]|[0-9]{1,3}[.)])\s+")

SENTENCE_END = lazy_pattern(r"(?<!\bvs)(?<!\.[a-z])[.!?][*_)]*\s+(?=[^a-z])")
_HEAD = lazy_pattern(r"[^:]{1,80}?(?::|(?<![0-9]) [–—-] | [–—-] (?![0-9]+\**:))")
# As `Rent: $900` or `Rent ..... $900`. With more words on either side, it is a sentence.
_FIELD = lazy_pattern(
    r"(?P<label>[^:=|#\t]{1,60}?)(?::[*_]* | [=–—] | ?\.{3,} ?|\t|  )"
    r" *[^\w\s]{0,4}(?:[A-Z]{3} )?(?P<rest>[0-9][^:=|]{0,40})"
)
_RULE = lazy_pattern(r"[\s|:-]+")
_BUCKET = lazy_pattern(r"[0-9]{1,3}(?: ?[-–] ?[0-9]{1,3}|\+)(?: [^\W\d]+)*")
_LONGEST_LEAD = 200


@dataclass(frozen=True, eq=False)
class Block:
    """A paragraph, a list or a table. `lead` is the line that introduces it.

    `document` is the whole text that contains it, and `all_sentences` are that text's sentences.
    """

    index: int
    kind: Kind
    lead: str
    document: str = field(repr=False)
    all_sentences: Sequence["Sentence"] = field(default=(), repr=False)


@dataclass(frozen=True, eq=False)
class Sentence:
    """A sentence, a table's row or a list's item. `label` is what a row or an item begins with.

    An item's `parent` is the item that it is nested in, or else the line that leads into its list.
    """

    block: Block
    start: int
    text: str
    label: str = ""
    indent: int = 0
    is_heading: bool = False
    parent: str = ""

    @property
    def is_prose(self) -> bool:
        return self.block.kind == "prose"

    @cached_property
    def terms(self) -> Terms:
        return terms(self.text)

    @cached_property
    def is_total(self) -> bool:
        return opens_with_total(self.label or self.text[:30].partition(":")[0])


def sentences(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    block, start, lead, is_apart = Block(-1, "prose", "", text, found), 0, "", True
    lines = text.split("\n")
    fields = _field_labels(lines)
    for at, line in enumerate(lines):
        kind: Kind = "fields" if at in fields else _kind_of(line)
        if line.strip():
            ends_at_a_gap = kind in ("prose", "table")
            if kind != block.kind or (is_apart and ends_at_a_gap) or line.startswith("#"):
                block = Block(block.index + 1, kind, lead[:_LONGEST_LEAD], text, found)
            if kind == "table" and found and found[-1].block is block and _RULE.fullmatch(line):
                found[-1] = replace(found[-1], is_heading=True)
            if at in fields:
                found.append(Sentence(block, start, line, fields[at], parent=block.lead))
            else:
                found += _sentences_of(line, start, block)
            lead = line
        is_apart = not line.strip() or line.startswith("#")
        start += len(line) + 1
    found[:] = _with_parents(found)
    return found


def _kind_of(line: str) -> Kind:
    if BULLET.match(line):
        return "list"
    return "table" if "|" in line else "prose"


def _field_labels(lines: list[str]) -> dict[int, str]:
    """The labels of fields, by line number. A field on its own is treated as a sentence."""
    labels = {at: _field_label(line) for at, line in enumerate(lines) if line.strip()}
    runs = (list(run) for _, run in groupby(labels, lambda at: bool(labels[at])))
    return {at: labels[at] for run in runs if len(run) > 1 for at in run if labels[at]}


def _field_label(line: str) -> str:
    found = None if BULLET.match(line) else _FIELD.fullmatch(line.rstrip())
    if not found or any(map(SENTENCE_END.search, found.groups())):
        return ""
    return found["label"].strip(" *>")


def _with_parents(found: list[Sentence]) -> Iterator[Sentence]:
    for block, own in groupby(found, lambda each: each.block):
        if block.kind != "list":
            yield from own
            continue
        enclosing: list[Sentence] = []
        for item in own:
            while enclosing and not _encloses(enclosing[-1], item):
                enclosing.pop()
            above = BULLET.sub("", enclosing[-1].text, count=1) if enclosing else block.lead
            yield replace(item, parent=above[:_LONGEST_LEAD])
            enclosing.append(item)


def _encloses(outer: Sentence, item: Sentence) -> bool:
    """Whether `item` is under `outer`. An item with no figure may head unindented ones too."""
    if outer.indent != item.indent:
        return outer.indent < item.indent
    is_a_heading = not any(map(str.isdigit, outer.text[:_LONGEST_LEAD]))
    return is_a_heading and any(map(str.isdigit, item.text))


def _sentences_of(line: str, start: int, block: Block) -> Iterator[Sentence]:
    if block.kind == "table":
        cells = [cell.strip(" *") for cell in line.strip().strip("|").split("|")]
        labels = [each for each in cells if re.match(r"\W*[^\W\d]|[12][0-9]{3}(?:-|$)", each)]
        labels = [cells[0], *labels] if _BUCKET.fullmatch(cells[0]) else labels
        labels = labels or re.findall(r"^[0-9]{1,6}(?:st|nd|rd|th)?$", cells[0])
        yield Sentence(block, start, line, " | ".join(labels[:2]))
    elif bullet := BULLET.match(line):
        head = _HEAD.match(line, bullet.end())
        label = head[0].strip(" *:–—-") if head else ""
        yield Sentence(block, start, line, label, len(bullet[1]))
    else:
        cuts = [0, *(end.end() for end in SENTENCE_END.finditer(line)), len(line)]
        for first, last in pairwise(cuts):
            yield Sentence(block, start + first, line[first:last])
