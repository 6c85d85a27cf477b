"""What a number belongs to in JSON, where no row or heading says so."""

import re
from bisect import bisect
from collections.abc import Sequence

from tallystick.receipts.extract.json_fields import key_before

_NUMBER_FIELD = re.compile(r'([ \t]+)"[^"]*": *-?[0-9][0-9.eE+-]*,?\s*')
_TEXT_FIELD = re.compile(r'"[^"]*": *"([^"]{1,60})",?\s*')
_OBJECT_FIELD = re.compile(r'\s*"([^"]*)": *\{\s*')
_FLAT_RECORD = re.compile(r"\{[^{}\[\]]*\}")
_FIRST_TEXT = re.compile(r"""['"]: ?['"]([^'"]{1,60})['"]""")
_MOST_FIELDS = 30


def is_field(line: str) -> bool:
    """Whether it is a line of indented JSON that holds one number."""
    return bool(_NUMBER_FIELD.fullmatch(line))


def record_name(lines: Sequence[str], at: int) -> str:
    """The key of the object that holds this line's number, or else the object's first text."""
    if not (field := _NUMBER_FIELD.fullmatch(lines[at])):
        return ""
    indent, first = field[1], at
    while first > max(0, at - _MOST_FIELDS) and lines[first - 1].startswith(indent):
        first -= 1
    if first and (key := _OBJECT_FIELD.fullmatch(lines[first - 1])):
        return key[1]
    if not first or lines[first - 1].strip() != "{" or not lines[first - 1][0].isspace():
        return ""
    for line in lines[first : first + _MOST_FIELDS]:
        if not line.startswith(indent):
            break
        if text := _TEXT_FIELD.fullmatch(line, len(indent)):
            return text[1]
    return ""


def record_names(line: str, offsets: Sequence[int]) -> list[str]:
    """A label such as `Team_seats` for the number at each offset of a line that lists records.

    It is empty for any other line.
    """
    records = list(_FLAT_RECORD.finditer(line)) if line.count("{") > 1 else []
    names = [_FIRST_TEXT.search(each[0]) for each in records]
    if len(records) < 2 or not all(names):
        return []
    labels = []
    for offset in offsets:
        at = bisect(records, offset, key=lambda each: each.start()) - 1
        name = names[at] if at >= 0 and offset < records[at].end() else None
        labels.append("_".join(f"{name[1] if name else ''} {key_before(line, offset)}".split()))
    return labels
