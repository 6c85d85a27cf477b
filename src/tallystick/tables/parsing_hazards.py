"""The too-low sums that a program gets if it can't parse amounts like `$77.10` or `1,340.25`.

They are worked out from the file's text, so they cover any language and any way of skipping a cell.
"""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import compress, islice
from statistics import median_low

from tallystick.core.currencies import SYMBOLS
from tallystick.core.errors import ToolError
from tallystick.core.evidence import Pitfall, is_long_enough
from tallystick.tables.formats.dialect import find_separator
from tallystick.tables.words import TOTAL
from tallystick.workspace.paths import Workspace
from tallystick.workspace.text import read_text

_MOST_CHARS = 500_000
_MOST_COLUMNS = 30
_MOST_GROUPS = 12
_MOST_PITFALLS = 200
_PLAIN = re.compile(r" *[-+]?[0-9]{1,30}(?:\.[0-9]{1,30})? *")
_AMOUNT = re.compile(rf"""[ "(-]*(?:[{SYMBOLS}]|[A-Z]{{3}} )?[ -]*[0-9][0-9,.' ]*[^0-9]{{0,20}}""")
_DATE = re.compile(r"[0-9]+\.[0-9]{1,2}\.")

_Row = Sequence[str]


def short_sums(path: str, workspace: Workspace) -> list[Pitfall]:
    with suppress(ToolError, OSError, csv.Error), workspace.open(path) as file:
        if (text := read_text(file, _MOST_CHARS + 1)) and len(text) <= _MOST_CHARS:
            return list(islice(dict.fromkeys(_of_text(path, text)), _MOST_PITFALLS))
    return []


def _of_text(path: str, text: str) -> Iterator[Pitfall]:
    if len(lines := text.splitlines()) < 3:
        return
    separator = find_separator(text)
    # A title above the header has fewer filled cells than the usual row.
    filled = [sum(map(bool, row)) for row in csv.reader(lines, delimiter=separator)]
    usual = median_low(filled)
    lines = lines[next(at for at, count in enumerate(filled) if count >= usual) :]
    header, *rows = csv.reader(lines, delimiter=separator)
    # awk and `split` ignore quotes, so they cut `"1,340.25"` in two.
    split = [line.split(separator) for line in lines[1:]]
    ragged = [row for row in rows if len(row) > len(header) and any(row[len(header) :])]
    for column, name in enumerate(header[:_MOST_COLUMNS]):
        cells = [row[column] for row in rows if column < len(row)]
        odd = list(filter(_is_unparsed_amount, cells))
        of = f'it is the sum of "{name}" in {path}'
        if odd:
            reason = f'{of} if cells such as "{odd[0][:30]}" are skipped or misread'
            sums = (*_sums(rows, column, _plain), *_sums(split, column, _leading))
            # A cell that equals this sum is a total, so skipping it is correct.
            totals = set(map(_digits, odd))
            yield from (
                Pitfall(e, reason, is_certain=False) for e in sums if _digits(e) not in totals
            )
        if 0 < len(ragged) < len(rows) / 2 and any(map(_PLAIN.fullmatch, cells)):
            whole = (row[column] for row in rows if column < len(row) <= len(header))
            total = sum(map(_plain, whole), Decimal(0))
            reason = f"{of} without the rows that have more cells than the header"
            yield from [Pitfall(f"{total:f}", reason, is_certain=False)] * is_long_enough(total)


def _sums(rows: Sequence[_Row], column: int, read: Callable[[str], Decimal]) -> Iterator[str]:
    """The column's sum, and that of each group with a misread cell if there are few groups."""
    rows = [row for row in rows if column < len(row) and not TOTAL.fullmatch(row[0])]
    values = [read(row[column]) for row in rows]
    written = [_digits(row[column]) for row in rows]
    is_misread = [digits != _digits(f"{e:f}") for digits, e in zip(written, values, strict=True)]
    groupings = [("",) * len(rows), *islice(zip(*rows, strict=False), _MOST_COLUMNS)]
    for labels in (
        each for each in groupings if len(set(each)) <= min(_MOST_GROUPS, len(rows) - 1)
    ):
        for label in dict.fromkeys(compress(labels, is_misread)):
            total = sum(compress(values, map(label.__eq__, labels)), Decimal(0))
            if is_long_enough(total):
                yield f"{total:f}"


def _is_unparsed_amount(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell)) and not (_PLAIN.fullmatch(cell) or _DATE.match(cell))


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text)).strip("0")


def _plain(cell: str) -> Decimal:
    return Decimal(cell if _PLAIN.fullmatch(cell) else 0)


def _leading(cell: str) -> Decimal:
    """The number at the start of the cell, or 0, as awk reads it."""
    return Decimal(start[0] if (start := _PLAIN.match(cell)) else 0)
