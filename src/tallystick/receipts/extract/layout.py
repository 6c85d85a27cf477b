"""A text's paragraphs, lists and tables, and their sentences, items and rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Literal

from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import TOTAL

BULLET = re.compile(r"([ \t>]*)(?:[-*+•]|[0-9]{1,3}[.)])\s+")

_NO_BULLET = re.compile(r"([ \t>]*)")
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\.[a-z])[.!?][*_)]*\s+(?=[^a-z])")
_HEAD = re.compile(r"[^:]{1,80}?(?::|(?<![0-9]) [–—-] | [–—-] (?![0-9]+\**:))")
# A label and a figure, such as `Rent: $900` or `Rent ..... $900`, with little after them.
_FIELD = re.compile(
    r"(?P<label>[^:=|#\t]{1,60}?)(?::[*_]* | [=–—] | ?\.{3,} ?|\t|  )"
    r" *[^\w\s]{0,4}(?:[A-Z]{3} )?(?P<rest>[0-9][^:=|]{0,40})"
)
_NAME = re.compile(r"[#*_\s]*((?:[\w&'’./-]+ ){0,5}[\w&'’/-]+)[*_:\s]*")
_TOTAL = re.compile(rf"\W*(?:\w+ ){{0,2}}(?:{TOTAL})(?!\w)|\W*together\W*\Z", re.IGNORECASE)
_RULE = re.compile(r"[\s|:-]+")
_BUCKET = re.compile(r"[0-9]{1,3}(?: ?[-–] ?[0-9]{1,3}|\+)(?: [^\W\d]+)*")
_LONGEST_LEAD = 200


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
    """Also a table's row, or an item of a list. `label` is what a row or an item begins with.

    Where the same labels recur under several names, `record` is the name that this item is under.
    """

    block: Block
    start: int
    text: str
    label: str = ""
    indent: int = 0
    is_heading: bool = False
    record: str = ""

    @property
    def is_prose(self) -> bool:
        return self.block.kind == "prose"

    @cached_property
    def terms(self) -> Terms:
        return terms(self.text)

    @cached_property
    def is_total(self) -> bool:
        return bool(_TOTAL.match(self.label or self.text[:30].partition(":")[0]))


def sentences(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    block, start, lead, is_apart = Block(-1, "prose", "", text, found), 0, "", True
    lines = text.split("\n")
    fields, was_field = _lists_without_bullets(lines), False
    for at, line in enumerate(lines):
        item = _NO_BULLET.match(line) if at in fields else BULLET.match(line)
        kind: Literal["prose", "list", "table"] = "list" if item else "prose"
        kind = "table" if "|" in line and not item else kind
        if line.strip():
            is_another = kind != block.kind or was_field != (at in fields)
            if is_another or (is_apart and kind != "list") or line.startswith("#"):
                block = Block(block.index + 1, kind, lead[:_LONGEST_LEAD], text, found)
            if kind == "table" and found and found[-1].block is block and _RULE.fullmatch(line):
                found[-1] = replace(found[-1], is_heading=True)
            if item:
                label = fields.get(at) or _item_label(item)
                found.append(Sentence(block, start, line, label, len(item[1])))
            else:
                found += _sentences_of(line, start, block)
            lead, was_field = line, at in fields
        is_apart = not line.strip() or line.startswith("#")
        start += len(line) + 1
    _name_the_records(found)
    return found


def _lists_without_bullets(lines: list[str]) -> dict[int, str]:
    """By their line numbers, the labels of fields that stand together."""
    labels = {at: _field_label(line) for at, line in enumerate(lines) if line.strip()}
    runs = (list(run) for _, run in groupby(labels, lambda at: bool(labels[at])))
    return {at: labels[at] for run in runs if len(run) > 1 for at in run if labels[at]}


def _field_label(line: str) -> str:
    found = None if BULLET.match(line) else _FIELD.fullmatch(line.rstrip())
    if not found or any(map(_SENTENCE_END.search, found.groups())):
        return ""
    return found["label"].strip(" *>")


def _item_label(item: re.Match[str]) -> str:
    head = _HEAD.match(item.string, item.end())
    return head[0].strip(" *:–—-") if head else ""


def _name_the_records(found: list[Sentence]) -> None:
    """Under `North` and again under `South`, `Revenue: 120` is about the name above it."""
    names: dict[int, str] = {}
    for _, grouped in groupby(enumerate(found), lambda each: each[1].block):
        outer: list[tuple[int, str]] = []
        for at, item in (each for each in grouped if each[1].block.kind == "list"):
            while outer and outer[-1][0] >= item.indent:
                outer.pop()
            if named := _NAME.fullmatch(outer[-1][1] if outer else item.block.lead):
                names[at] = named[1]
            outer.append((item.indent, BULLET.sub("", item.text, count=1)[:_LONGEST_LEAD]))
    names_of_label: dict[str, set[str]] = {}
    for at, name in names.items():
        names_of_label.setdefault(found[at].label, set()).add(name)
    for at, name in names.items():
        if found[at].label and len(names_of_label[found[at].label]) > 1:
            found[at] = replace(found[at], record=name)


def _sentences_of(line: str, start: int, block: Block) -> Iterator[Sentence]:
    if block.kind == "table":
        cells = [cell.strip(" *") for cell in line.strip().strip("|").split("|")]
        labels = [each for each in cells if re.match(r"\W*[^\W\d]|[12][0-9]{3}(?:-|$)", each)]
        labels = [cells[0], *labels] if _BUCKET.fullmatch(cells[0]) else labels
        labels = labels or re.findall(r"^[0-9]{1,6}(?:st|nd|rd|th)?$", cells[0])
        yield Sentence(block, start, line, " | ".join(labels[:2]))
    else:
        cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(line)), len(line)]
        for first, last in pairwise(cuts):
            yield Sentence(block, start + first, line[first:last])
