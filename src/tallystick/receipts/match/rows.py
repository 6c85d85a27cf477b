"""One line of a source as a row of labels and figures.

A line with separators is a table's row. In any other, the words before each number label it.
"""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from tallystick.core.currencies import SYMBOLS
from tallystick.core.evidence import FolderEntry, Part, ResultRows, SheetRow
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.dates import YEAR
from tallystick.receipts.extract.json_fields import is_field_line
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.total_words import is_only_total
from tallystick.receipts.match.source_text import SourceText

# The first character leads the pattern, since that is what `re` can scan for quickly.
FIGURE = lazy_pattern(
    rf"""[-+−0-9] (?<![\w/-].) (?<![0-9][:.].)  # not within a word, a date or a time
    (?:(?<=[0-9])|[0-9]) [0-9,.]*+ (?:[eE][-+]?[0-9]+)? (?![-/:][0-9])
    (?!\+[ \t]+[-{SYMBOLS}0-9])  # nor a bucket that labels the next figure, such as 90+""",
    re.VERBOSE,
)
_NUMERIC_CELL = lazy_pattern(
    rf"""[\s"'(+−-]*(?:[{SYMBOLS}]|[A-Z]{{3}} )?[\s(-]*"""
    rf"""[0-9.][0-9.,' \u00a0\u202f]*+(?:[eE][-+]?[0-9]+)?"""
    rf"""(?:[\s"%){SYMBOLS}-]|[A-Z]{{3}})*"""
)
_EMPTY_CELL = lazy_pattern(r'[\s"]*(?:NULL|NaN|None|N/?A|-+)?[\s"]*')
_DOTTED_DATE = lazy_pattern(r"[0-9]+\.[0-9]+\.[0-9]{2}(?:[0-9]{2})?(?![0-9])")
SEPARATOR = lazy_pattern(r"\t|\||;(?! )")
_QUOTED = lazy_pattern(r'"((?:[^"\\]|\\.)*+)"')
_LONGEST_NAME = 60


@dataclass(frozen=True, eq=False)
class Row:
    """`figures` has the start and end of each column's number, or None where it holds none.

    In a table, `labels` has each column's text. Otherwise it has the text before each number,
    and then that after the last.
    """

    line: int
    is_table: bool
    labels: tuple[str, ...]
    figures: tuple[tuple[int, int] | None, ...]

    @cached_property
    def name(self) -> tuple[str, ...]:
        return tuple(filter(None, self.labels))

    @property
    def is_total(self) -> bool:
        return bool(self.name) and is_only_total(self.name[0])

    @cached_property
    def terms(self) -> Terms:
        return terms(" | ".join(self.name))


def table_row(source: SourceText, line: int, key_columns: Container[int]) -> Row:
    """The figures in `key_columns` are labels too, as a query's years are."""
    place, start, text = source.place_of(line), source.starts[line], source.lines[line]
    indent = place.first_column - 1 if isinstance(place, SheetRow) else 0
    labels: list[str] = [""] * indent
    figures: list[tuple[int, int] | None] = [None] * indent
    is_ours = isinstance(place, ResultRows | SheetRow)
    for cell in text.split("\t") if is_ours else SEPARATOR.split(text):
        is_figure = _NUMERIC_CELL.fullmatch(cell) and not _DOTTED_DATE.match(cell)
        is_label = not (is_figure or _EMPTY_CELL.fullmatch(cell))
        is_year = len(labels) == indent and YEAR.fullmatch(cell) and len(cell) < len(text)
        is_key = isinstance(place, ResultRows) and len(labels) in key_columns
        labels.append(cell.strip(' "\r') if is_label or is_year or is_key else "")
        figures.append((start, start + len(cell)) if is_figure else None)
        start += len(cell) + 1
    return Row(line, True, tuple(labels), tuple(figures))


def text_row(source: SourceText, line: int) -> Row:
    place, start, text = source.place_of(line), source.starts[line], source.lines[line]
    width, keys = source.outer_keys.get(line, (0, ""))
    start, text = start + width, text[width:]
    figures = list(FIGURE.finditer(text))
    labels = [" ".join(re.findall(r"[\w/-]*\w", part)) for part in FIGURE.split(text)]
    if len(figures) > 1 and YEAR.fullmatch(figures[0][0]):
        labels[0] = f"{labels[0]} {figures[0][0]}".strip()
    if keys:
        labels[0] = " ".join(f"{keys} {labels[0]}".split())
    elif isinstance(place, Part | FolderEntry):
        labels[0] = f"{place.name if isinstance(place, Part) else place.path} {labels[0]}"
    elif len(figures) == 1 and is_field_line(text):
        labels[0] = f"{_record_label(source, start + figures[0].start())} {labels[0]}".lstrip()
    elif text.count("{") > 1:
        for at, label in _item_labels(source, [start + each.start() for each in figures]).items():
            labels[at] = label
    spans = tuple((start + each.start(), start + each.end()) for each in figures)
    return Row(line, False, tuple(labels), spans)


def _record_label(source: SourceText, offset: int) -> str:
    """The name of the JSON object that holds this number. The outermost needs no label."""
    record = field.record if (field := source.field_at(offset)) else None
    if not (record and record.parent) or source.index.text[record.start - 1 : record.start] in "\n":
        return ""
    return record.name[:_LONGEST_NAME] if record.is_item else record.key


def _item_labels(source: SourceText, offsets: list[int]) -> dict[int, str]:
    """Labels such as `Team_seats`, by each number's position, for a line of JSON records."""
    fields = {at: each for at, each in enumerate(map(source.field_at, offsets)) if each}
    items = {at: each for at, each in fields.items() if each.record.name}
    if not items:
        # In `{'North': {'units': 5}}`, a record's key is all that names it.
        keyed = {at: each for at, each in fields.items() if each.record.key}
        are_alike = len(set(Counter(each.key for each in keyed.values()).values())) == 1
        return {at: _joined(e.record.key, e.key) for at, e in keyed.items()} if are_alike else {}
    records = {each.record for each in items.values()}
    innermost = records - {outer for each in records for outer in islice(each.outwards(), 1, None)}
    texts = (set(_QUOTED.findall(source.index.text, each.start, each.end)) for each in innermost)
    records_with = Counter(text for each in texts for text in each)
    # A name that another record also holds, such as a flight's airport, identifies neither.
    is_shared = any(records_with[each.name] > 1 for each in records)
    if len(records) < 2 or is_shared:
        return {}
    return {at: _joined(each.record.name, each.key) for at, each in items.items()}


def _joined(name: str, key: str) -> str:
    return "_".join([*name[:_LONGEST_NAME].split(), *key.split()])
