"""The numbers of a JSON text, each with its keys and the names of the records around it.

The text may be cut short, hold one record a line, or be as Python prints it, so it is scanned and
not parsed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+')(?P<colon>\s*:)?"""
    r"|(?P<number>-?[0-9]++(?:\.[0-9]++)?)|[][{}]"
)
_KEY_BEFORE = re.compile(r"""['"]([^'"]{1,60})['"]: ?['"]?\Z""")
_NUMBER_IN_QUOTES = re.compile(r"""["']-?[0-9]+(?:\.[0-9]+)?["']""")


@dataclass(eq=False)
class Record:
    """An object or an array. `key` is what it stands under, and `name` is its first text."""

    key: str
    parent: "Record | None"
    name: str = ""

    def outwards(self) -> Iterator["Record"]:
        record: Record | None = self
        while record:
            yield record
            record = record.parent


@dataclass(frozen=True)
class Field:
    value: Decimal
    key: str
    record: Record


def is_json(text: str) -> bool:
    return bool(re.match(r"""[\[\s]*+\{\s*+["']""", text))


def key_before(text: str, offset: int) -> str:
    key = _KEY_BEFORE.search(text, max(0, offset - 70), offset)
    return key[1] if key else ""


def json_fields(text: str) -> list[Field]:
    """An array's items have the array's key."""
    fields = []
    record, key = Record("", None), ""
    for token in _TOKEN.finditer(text):
        if token["colon"]:
            key = token["text"][1:-1]
        elif token["number"]:
            fields.append(Field(Decimal(token[0]), key, record))
        elif _NUMBER_IN_QUOTES.fullmatch(token[0]):
            fields.append(Field(Decimal(token[0][1:-1]), key, record))
        elif token["text"]:
            record.name = record.name or token[0][1:-1]
        elif token[0] in "[{":
            record = Record(key, record)
        else:
            record, key = record.parent or record, record.key
    return fields
