"""The numbers of a JSON text, each with its keys and the names of the records around it.

The text may be cut short, hold one record a line, or be as Python prints it, so it is scanned and
not parsed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern

# A string never opens right after a letter, so the scan soon recovers if a page starts inside one.
_TOKEN = lazy_pattern(
    r"""(?<!\w)(?P<text>"(?![,:}\]] ?["{0-9])(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+')(?P<colon>\s*:)?"""
    r"|(?P<number>-?[0-9]++(?:\.[0-9]++)?)|[][{}]"
)
_NUMBER_IN_QUOTES = lazy_pattern(
    rf"""["'][{SYMBOLS}]?(-?[0-9]+(?:,[0-9]{{3}})*(?:\.[0-9]+)?)%?["']"""
)
_KEY_AT_END = lazy_pattern(r'"([^"]*)"\s*:\s*"?$')
_FIELD_LINE = lazy_pattern(r'[ \t]+"[^"]*": *-?[0-9][0-9.eE+-]*,?\s*')


@dataclass(eq=False)
class Record:
    """An object or an array, from the offset `start` to `end`.

    `key` is its key in the enclosing object, and `name` is its first string value.
    """

    key: str
    parent: "Record | None"
    start: int
    end: int
    is_array: bool = False
    name: str = ""

    @property
    def is_item(self) -> bool:
        """Whether the record is in an array. Items share its key, so only their names differ."""
        return bool(self.parent and self.parent.is_array)

    def outwards(self) -> Iterator["Record"]:
        record: Record | None = self
        while record:
            yield record
            record = record.parent


@dataclass(frozen=True, slots=True)
class Field:
    value: Decimal
    key: str
    record: Record
    start: int
    end: int


def is_json(text: str) -> bool:
    return bool(re.match(r"""[\[\s]*+\{\s*+["']""", text))


def is_field_line(line: str) -> bool:
    """Whether the line is indented JSON that holds one number."""
    return bool(_FIELD_LINE.fullmatch(line))


def key_at_end(text: str) -> str:
    """The key whose value comes next, if any. That value may be a text, such as "12.5 kg"."""
    return key[1] if (key := _KEY_AT_END.search(text)) else ""


def json_fields(text: str, start: int, end: int) -> list[Field]:
    """The fields between two offsets. A page may begin within a list, so the root is an array."""
    fields = []
    record, key = Record("", None, start, end, is_array=True), ""
    for token in _TOKEN.finditer(text, start, end):
        if token["colon"]:
            key = token["text"][1:-1]
        elif token["number"]:
            fields.append(Field(Decimal(token[0]), key, record, *token.span()))
        elif quoted := _NUMBER_IN_QUOTES.fullmatch(token[0]):
            fields.append(Field(Decimal(quoted[1].replace(",", "")), key, record, *token.span()))
        elif token["text"]:
            record.name = record.name or token[0][1:-1]
        elif token[0] in "[{":
            record = Record(key, record, token.start(), end, is_array=token[0] == "[")
        elif record.parent:
            record.end = token.end()
            record, key = record.parent, record.key
    return fields
