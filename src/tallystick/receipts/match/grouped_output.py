"""The labels that pandas leaves out when it prints a result that is grouped by several keys.

    class  sex
    1      female    0.968
           male      0.369

The last row is about class 1 too.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from tallystick.core.lazy_pattern import lazy_pattern

_LONGEST_HEADER = 200
_KEY_NAMES = lazy_pattern(r"[^\W\d][^\d\t|,:]* [^\W\d][^\d\t|,:]*")


class OuterKeys(NamedTuple):
    """`text` is what a row's first `width` characters would be, had pandas left nothing out."""

    width: int
    text: str


def outer_keys(lines: Sequence[str]) -> dict[int, OuterKeys]:
    """The outer keys of each row of a grouped table, by line number."""
    found: dict[int, OuterKeys] = {}
    for at, line in enumerate(lines):
        if at not in found and len(line) <= _LONGEST_HEADER and _KEY_NAMES.fullmatch(line):
            found.update(enumerate(_filled_in(line, _rows_below(lines, at)), at + 1))
    return found


def _rows_below(lines: Sequence[str], header: int) -> list[str]:
    """The rows under a header, which are all padded to one length and each have a figure."""
    below = map(lines.__getitem__, range(header + 1, len(lines)))
    return list(
        takewhile(lambda row: len(row) == len(lines[header + 1]) and re.search("[0-9]", row), below)
    )


def _filled_in(header: str, rows: list[str]) -> Iterator[OuterKeys]:
    indents = [len(row) - len(row.lstrip(" ")) for row in rows]
    name_starts = {name.start() for name in re.finditer(r"\S+", header)}
    if not (any(indents) and indents[0] == 0 and name_starts.issuperset(indents)):
        return
    width, keys = max(indents), ""
    for row, indent in zip(rows, indents, strict=True):
        keys = keys[:indent] + row[indent:width]
        # The keys extend as far as the header's names do, and may be numbers, such as a month.
        words = re.compile(r"\S+").finditer(row, width)
        inner = takewhile(lambda word: word.start() in name_starts, words)
        end = max((word.end() for word in inner), default=width)
        yield OuterKeys(end, keys + row[width:end])
