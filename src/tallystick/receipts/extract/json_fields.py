"""The numbers of a JSON text, each with its keys and the texts of the records around it.

The text may be cut short, hold one record a line, or be as Python prints it, so it is scanned and
not parsed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')(?P<colon>\s*:)?"""
    r"|(?P<number>-?[0-9]++(?:\.[0-9]++)?)|[][{}]"
)
_NUMBER_IN_QUOTES = re.compile(r"""["']-?[0-9]+(?:\.[0-9]+)?["']""")
_MOST_TEXTS = 20


@dataclass(eq=False)
class Record:
    """An object or an array. `key` is the one that it stands under, and `texts` are its values."""

    key: str
    parent: "Record | None"
    texts: list[str] = field(default_factory=list)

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
            record.texts += [token[0][1:-1]] * (len(record.texts) < _MOST_TEXTS)
        elif token[0] in "[{":
            record = Record(key, record)
        else:
            record, key = record.parent or record, record.key
    return fields
