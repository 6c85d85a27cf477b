"""Pairing the rows and columns of two versions of a sheet, in linear time."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import islice

from tallystick.core.table_changes import CellChange, RowShown, SheetChange

Sheet = dict[int, list[str]]
"""The rows that are not blank, by row number. All have the same length."""

_Rows = dict[int, tuple[str, ...]]

_MOST_SHOWN = 20
_HEADER_WITHIN = 20
_MOST_KEY_COLUMNS = 4


def compare_sheets(name: str, old: Sheet | None, new: Sheet | None) -> SheetChange:
    kind = "created" if old is None else "deleted" if new is None else "modified"
    old, new = old or {}, new or {}
    old_names, new_names = _column_names(old), _column_names(new)
    columns = _paired_columns(old_names, new_names)
    then = {number: tuple(row[at] for at in columns) for number, row in old.items()}
    now = {number: tuple(row[at] for at in columns.values()) for number, row in new.items()}
    pairs = _paired_rows(then, now)
    names = [new_names[at] for at in columns.values()]

    def changes() -> Iterator[CellChange]:
        for number, was in pairs.items():
            if then[was] != now[number]:
                label = next(filter(None, new[number]))
                for column, before, after in zip(names, then[was], now[number], strict=True):
                    if before != after:
                        yield CellChange(number, label, column, before, after)

    kept = set(pairs.values())
    added = [number for number in new if number not in pairs]
    removed = [number for number in old if number not in kept]
    orders = [list(pairs.values()), list(columns.values())]
    return SheetChange(
        name=name,
        kind=kind,
        columns_added=_unpaired_names(new, new_names, set(columns.values())) if old else [],
        columns_removed=_unpaired_names(old, old_names, set(columns)) if new else [],
        rows_added=len(added),
        rows_removed=len(removed),
        cells_changed=dict(Counter(each.column for each in changes())),
        is_reordered=any(order != sorted(order) for order in orders),
        added=[RowShown(number, new[number]) for number in added[:_MOST_SHOWN]],
        removed=[RowShown(number, old[number]) for number in removed[:_MOST_SHOWN]],
        changed=list(islice(changes(), _MOST_SHOWN)),
    )


def _column_names(sheet: Sheet) -> list[str]:
    """The names in the first top row that is over half as full as the fullest, to skip titles."""
    top = list(islice(sheet.values(), _HEADER_WITHIN))
    filled = [sum(map(bool, row)) for row in top]
    header = next((row for row, n in zip(top, filled, strict=True) if n * 2 > max(filled)), [])
    counts = Counter(header)
    return [
        cell if cell and counts[cell] == 1 else f"{cell} (column {at})".lstrip()
        for at, cell in enumerate(header, 1)
    ]


def _paired_columns(old: list[str], new: list[str]) -> dict[int, int]:
    """Maps old column indexes to new, by name. A new name in the same position is a rename."""
    places, known = {name: at for at, name in enumerate(new)}, set(old)
    return {
        at: places.get(name, at)
        for at, name in enumerate(old)
        if name in places or (at < len(new) and new[at] not in known)
    }


def _unpaired_names(sheet: Sheet, names: list[str], paired: set[int]) -> list[str]:
    unpaired = (at for at in range(len(names)) if at not in paired)
    return [names[at] for at in unpaired if any(row[at] for row in sheet.values())]


def _paired_rows(then: _Rows, now: _Rows) -> dict[int, int]:
    """Maps new row numbers to old: equal rows first, then rows with equal keys, then similar."""
    waiting: dict[tuple[str, ...], deque[int]] = defaultdict(deque)
    pairs = {number: number for number, row in now.items() if then.get(number) == row}
    for number, row in then.items():
        if number not in pairs:
            waiting[row].append(number)
    pairs |= {
        n: waiting[row].popleft() for n, row in now.items() if n not in pairs and waiting[row]
    }
    width = len(next(iter(now.values()), ()))
    for length in range(1, min(width, _MOST_KEY_COLUMNS + 1)):
        if len(pairs) < min(len(then), len(now)):
            kept, before = set(pairs.values()), _unique_keys(then, length)
            for key, number in _unique_keys(now, length).items():
                if number not in pairs and key in before and before[key] not in kept:
                    pairs[number] = before[key]
    _pair_similar(then, now, pairs)
    # Equal rows can't be told apart, so they are taken to have kept their order.
    alike: dict[tuple[str, ...], deque[int]] = defaultdict(deque)
    for was in sorted(pairs.values()):
        alike[then[was]].append(was)
    return {number: alike[then[pairs[number]]].popleft() for number in sorted(pairs)}


def _unique_keys(rows: _Rows, length: int) -> dict[tuple[str, ...], int]:
    counts = Counter(row[:length] for row in rows.values())
    keys = ((row[:length], number) for number, row in rows.items())
    return {key: number for key, number in keys if counts[key] == 1 and any(key)}


def _pair_similar(then: _Rows, now: _Rows, pairs: dict[int, int]) -> None:
    """Pairs edited rows: they follow the same row as before, and keep at least half their cells."""
    following = dict(zip([0, *then], then, strict=False))
    kept, previous = set(pairs.values()), 0
    for number, row in now.items():
        was = following.get(previous)
        if number not in pairs and was is not None and was not in kept:
            same = sum(a == b != "" for a, b in zip(then[was], row, strict=True))
            if same and same * 2 >= sum(map(bool, row)):
                pairs[number] = was
                kept.add(was)
        previous = pairs.get(number, previous)
