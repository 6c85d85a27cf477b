"""Rows that are neither data nor sums: the rest of a text, and a count of the rows."""

from collections.abc import Collection, Iterator, Sequence

from tallystick.tables.totals.rows import Finding, Item
from tallystick.tables.words import ROW_COUNT

_FOOTER_ROWS = 3


def continued_rows(items: Sequence[Item]) -> Iterator[Finding]:
    """A statement's rows that hold only the rest of a text, and lack its account number too."""
    rows = [each for each in items if each.labels]
    with_figures = [each for each in rows if each.has_figures]
    accounts = {each.labels[0] for each in with_figures}
    is_one_account = len(accounts) == 1 and isinstance(accounts.pop(), str)
    if is_one_account and all(each.has_date for each in with_figures):
        yield from (Finding(each, "continued", "above") for each in rows if _has_only_text(each))


def _has_only_text(item: Item) -> bool:
    """Whether the row has only text labels. A word like `absent` among figures makes it data."""
    labels = " ".join(each for each in item.labels if isinstance(each, str))
    is_bare = not (item.has_figures or item.has_date or item.labels[0])
    return is_bare and item.text == labels


def row_counts(items: Sequence[Item], totals: Collection[int]) -> Iterator[Finding]:
    """A footer such as `Record count: 4`, below that many rows."""
    for item in items[-_FOOTER_ROWS:]:
        figures = [each for each in item.numbers if each is not None]
        if len(figures) == 1 and ROW_COUNT.fullmatch(item.text.strip()):
            above = sum(e.count for e in items if e.row < item.row and e.row not in totals)
            if figures[0] == above > 2:
                yield Finding(item, "count", "above")
