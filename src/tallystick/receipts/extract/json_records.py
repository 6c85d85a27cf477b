"""What a number belongs to in indented JSON, where each field has a line of its own."""

import re
from collections.abc import Sequence

_NUMBER_FIELD = re.compile(r'([ \t]+)"[^"]*": *-?[0-9][0-9.eE+-]*,?\s*')
_TEXT_FIELD = re.compile(r'"[^"]*": *"([^"]{1,60})",?\s*')
_OBJECT_FIELD = re.compile(r'\s*"([^"]*)": *\{\s*')
_MOST_FIELDS = 30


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
