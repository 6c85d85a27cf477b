"""The record that closes a bank's or a payroll's export, such as `T,000004,165485`.

It has a layout of its own, so its count and its control sum may be in any column.
"""

import re
from collections.abc import Collection, Sequence

from tallystick.tables.columns.patterns import NATIVE
from tallystick.tables.totals.rows import Finding, Item
from tallystick.tables.words import TRAILER

_LETTER = re.compile(r"[^\W\d_]")
_CAPITALS = re.compile(r"[A-Z]{2,}")
_CONVINCING_DIGITS = 4


def trailer(items: Sequence[Item], totals: Collection[int]) -> Finding | None:
    """Finds a trailer. Only a control sum sets it aside, as a small count may match by chance."""
    last = items[-1]
    words = [each for each in last.text.split() if _LETTER.search(each)]
    if len(words) != 1 or not TRAILER.fullmatch(tag := words[0]):
        return None
    above = [each for each in items[:-1] if each.row not in totals]
    rows = [each for each in above if not each.is_block]
    labels = [each.strip() for each in last.labels if isinstance(each, str)]
    is_part_of_a_name = any(tag in each and tag != each for each in labels)
    if len(rows) < 2 or is_part_of_a_name or any(tag in each.text.split() for each in rows):
        return None
    # A figure that is one more than the one above it is a running number.
    pairs = zip(last.numbers, rows[-1].numbers, strict=True)
    figures = [f"{n.normalize():f}" for n, before in pairs if n and (not before or n - 1 != before)]
    figures += [each.lstrip(NATIVE) for each in last.text.split() if each != tag]
    # The count may leave out a header record, or take in the header and the trailer.
    count = sum(each.count for each in above)
    has_count = any(f.lstrip("0") == str(count + more) for f in figures for more in (-1, 0, 1, 2))
    digits = max(map(len, _sums(above) & set(map(_digits, figures))), default=0)
    is_unlike = _shape(last) not in map(_shape, rows)
    is_a_code = _stands_out(tag, rows) or (is_unlike and _has_one_type(above, last, tag))
    if (digits >= _CONVINCING_DIGITS and (is_unlike or is_a_code)) or (
        digits > 1 and has_count and is_unlike
    ):
        return Finding(last, "total", "above")
    is_doubtful = is_a_code and (is_unlike or has_count or digits > 1)
    return Finding(last, "trailer", "above") if is_doubtful else None


def _sums(rows: Sequence[Item]) -> set[str]:
    """The digits of each column's sum. A sum of one figure is only a copy."""
    sums = set()
    for at in range(len(rows[0].numbers)):
        terms = [(number, each.count) for each in rows if (number := each.numbers[at])]
        if sum(count for _, count in terms) > 1:
            sums.add(_digits(f"{sum(number for number, _ in terms):f}"))
    return sums


def _digits(figure: str) -> str:
    """A control sum is often in cents, with no sign, and padded with zeros."""
    return re.sub(r"\D", "", figure).strip("0")


def _shape(item: Item) -> tuple[object, ...]:
    """How many of the row's words are figures, and which of its cells are empty."""
    figures = sum(not _LETTER.search(each) for each in item.text.split())
    return figures, *item.layout


def _stands_out(tag: str, rows: Sequence[Item]) -> bool:
    """Whether the tag looks like a code. `T`, `Trailer`, and `END` below `START` are often data."""
    has_capitals = (any(_CAPITALS.fullmatch(str(label)) for label in r.labels[:1]) for r in rows)
    return bool(_CAPITALS.fullmatch(tag)) and not all(has_capitals)


def _has_one_type(rows: Sequence[Item], last: Item, tag: str) -> bool:
    """Whether the rows all start with one label, such as `D`. The first may be a header record."""
    types = {each.labels[:1] for each in rows[1:]}
    is_true_or_false = types == {("F",)}
    return last.labels[:1] == (tag,) and len(rows) > 2 and len(types) == 1 and not is_true_or_false
