"""Naming a table's columns from the rows of its header."""

import itertools
import unicodedata
from collections import Counter
from collections.abc import Sequence

from tallystick.documents.grid import Area
from tallystick.tables.layout.header import Row, is_units

_RESERVED = ("_row", "_file", "_table", "file_row_number")


def column_names(
    rows: Sequence[Row],
    header: range,
    columns: Sequence[int],
    merged: Sequence[Area],
    descriptions: Sequence[Row] = (),
) -> list[str]:
    """The lowest header row names the columns, with the group above only where that is needed.

    The `descriptions` below the header name only those columns that have no name in it.
    """
    levels = [
        list(rows[index]) for index in header if index == header[0] or not is_units(rows[index])
    ]
    for at, level in enumerate(levels):
        spans = [(left, right) for top, left, _, right in merged if top == header.start + at]
        for left, right in spans:
            level[left : right + 1] = level[left : left + 1] * len(level[left : right + 1])
        if not spans and at + 1 < len(levels):
            _spread_groups(level, levels[at + 1], columns)
    parts = [
        list(dict.fromkeys(filter(None, (_clean(each[c]) for each in levels)))) for c in columns
    ]
    lowest = [each[-1] if each else "" for each in parts]
    repeats = Counter(name.casefold() for name in lowest)
    is_enough = all(count == 1 for name, count in repeats.items() if name)
    names = [
        name if is_enough or repeats[name.casefold()] == 1 else " ".join(each)
        for name, each in zip(lowest, parts, strict=True)
    ]
    for row in descriptions:
        names = [name or row[column] for name, column in zip(names, columns, strict=True)]
    return unique_names(names)


def unique_names(names: Sequence[str], reserved: Sequence[str] = _RESERVED) -> list[str]:
    """Names that differ in more than case, which SQL ignores: after `Id`, `ID` becomes `ID_2`."""
    taken = set(reserved)
    unique = []
    for at, name in enumerate(names):
        name = _clean(name) or f"column{at + 1}"
        options = itertools.chain([name], (f"{name}_{count}" for count in itertools.count(2)))
        unique.append(next(option for option in options if option.casefold() not in taken))
        taken.add(unique[-1].casefold())
    return unique


def _spread_groups(upper: Row, lower: Row, columns: Sequence[int]) -> None:
    """Repeats each group's name in `upper` over all its columns, as a merged cell would.

    The name may be above any of them. A new group starts where a name in `lower` comes again, as in
    Q1 Q2 Q1 Q2.
    """
    groups: list[list[int]] = [[]]
    for column in filter(lower.__getitem__, columns):
        if any(lower[column] == lower[each] for each in groups[-1]):
            groups.append([])
        groups[-1].append(column)
    repeated = {lower[column] for group in groups[1:] for column in group}
    for group in groups:
        names = [upper[column] for column in group if upper[column]]
        for before, column in zip([None, *group], group, strict=False):
            if len(names) == 1 and lower[column] in repeated:
                upper[column] = names[0]
            elif before is not None and not upper[column]:
                upper[column] = upper[before]


def _clean(cell: str) -> str:
    printable = "".join(sign if sign.isprintable() else " " for sign in cell)
    return unicodedata.normalize("NFC", " ".join(printable.split()))
