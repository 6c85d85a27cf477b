"""A figure that is found again with the same digits, while the text around it has changed.

Its line may be struck out, belong to another invoice or year, or be under another heading.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection
from functools import cache

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.dates import PERIOD
from tallystick.receipts.extract.json_fields import Field, is_json
from tallystick.receipts.extract.numbers.numerals import without_trailing_zeros
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import AMENDS, FILLER_WORDS, FUNCTION_WORDS, any_of
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.rows import FIGURE, SEPARATOR
from tallystick.receipts.replay.relocate_sentence import wording_of

# Punctuation, emphasis and brackets around records are ignored. Currencies have their own check.
_MARK = lazy_pattern(rf"""//|[^\w\s.,:;=|*`"'‘’“”\\/{{}}\[\]•+–—{SYMBOLS}-]""")
_HEADING = lazy_pattern(r"\s*(?:#{1,6} .+|\[[^\]]+\]|[^\W\d][^:.]{0,60}:|[A-Z][\w &/-]{2,40})\s*")
_FIELD_OF_WORDS = lazy_pattern(r"(?m)^[^:=\n]{1,40}[:=]([^0-9\n]{1,40})$")
_WORD = lazy_pattern(r"\w+")
_NUMBERING = lazy_pattern(r"\A\W*[0-9]+[.)][0-9.]*")
_COMMENT_OPENERS = ("<!--", "/*")
_JSON_PAIR = lazy_pattern(r'"([^"]*)"\s*:\s*("[^"]*"|[\w.+-]+)')
_LONGEST_RECORD = 5000
_MOST_EMPTY_CELLS = 5
_NEAR_LINES = 4
_LONGEST_LINE = 1000


class NearbyChanges:
    """`checked` are the cells that numbers quote. A change in one makes its own number stale."""

    def __init__(self, checked: Collection[Cell]) -> None:
        self._checked = checked
        self._checked_values = {without_trailing_zeros(_digits(each)) for each in checked}
        self._headings = cache(_heading_lines)
        self._counts = cache(_count_terms)
        self._is_sparse = cache(_is_sparse)

    def change(self, old: Cell, new: Cell, said: str, *, was_read: bool) -> str:
        """Describes a change near the cell, or is empty. `said` is the sentence and the request.

        The lines around the cell are known only for a file that `was_read`.
        """
        in_its_row = _other_marks(old, new) or self._other_id(old, new, said)
        if in_its_row or not was_read:
            return in_its_row or ("" if old.row.is_table else self._lost_word(old, new, said))
        if in_its_record := self._other_value(old, new, said):
            return in_its_record
        if old.row.is_table:
            return self._other_heading(old, new, said) or self._new_note(old, new)
        return (
            self._other_heading(old, new, said)
            or self._lost_word(old, new, said)
            or self._new_remark(old, new)
        )

    def _other_id(self, old: Cell, new: Cell, said: str) -> str:
        """A year or a room number is not a quantity, so no other check would notice its change."""
        today = {_digits(each) for each in new.row_cells}
        named = {each.rstrip(",.") for each in FIGURE.findall(said)}
        for cell in old.row_cells:
            is_other = cell.column != old.column and cell not in self._checked
            if is_other and _digits(cell) in named and _digits(cell) not in today:
                return f"{_digits(cell)} no longer stands beside it"
        return ""

    def _other_value(self, old: Cell, new: Cell, said: str) -> str:
        """What `Acme owes` may equal its `invoiced` only for as long as `paid` stays empty.

        A sentence that names the figure's own column and no other claims only that cell.
        """
        field = _field_of(old)
        own, before, after = terms(field.key if field else old.heading), _record(old), _record(new)
        for key in (each for each in after if own and own < terms(each) and each not in before):
            return f'"{key}" now stands beside it'
        is_named = resemble(own - FILLER_WORDS, terms(said))
        for key, value in before.items():
            # `For 18 kg` picks a row by its `up_to_kg`.
            bears_on_it = not is_named or terms(key) & terms(said) - own - FILLER_WORDS
            if bears_on_it and after.get(key, value) != value and value not in self._checked_values:
                return f'"{key}" beside it is now {after[key] or "empty"}'
        return ""

    def _other_heading(self, old: Cell, new: Cell, said: str) -> str:
        before, after = self._heading(old), self._heading(new)
        lost_periods = set(PERIOD.findall(before)) - set(PERIOD.findall(after))
        if _words(before) == _words(after) and lost_periods.isdisjoint(PERIOD.findall(said)):
            return ""
        return f'it now stands under "{after}"' if after else f'"{before}" is no longer above it'

    def _lost_word(self, old: Cell, new: Cell, said: str) -> str:
        """Finds a word that is gone, such as a currency or a unit on its own line of a record."""
        lost = terms(said) & terms(_near(old)) - terms(_near(new))
        # A field such as `plan: trial` has no figure of its own, so it may qualify this one.
        lost |= terms(PERIOD.sub("", " ".join(_FIELD_OF_WORDS.findall(_near(old)))))
        lost -= FILLER_WORDS | FUNCTION_WORDS
        then, now = self._counts(old.grid), self._counts(new.grid)
        # A word that has only moved, as in a list that was sorted, is not lost.
        word = min((each for each in lost if now[each] < then[each] and each.isalpha()), default="")
        return word and f'"{word}" no longer stands near it'

    def _new_remark(self, old: Cell, new: Cell) -> str:
        """Finds a new adjacent line that is not a list entry: it has no figure, or amends one."""
        known, neighbours = self._counts(old.grid), _lines_around(old, 1)
        today = [wording_of(each) for each in ("", *_lines_around(new, _NEAR_LINES))]
        if any(wording_of(each) not in today for each in neighbours):
            return ""  # A line that was only reworded keeps its subject.
        for line in _lines_around(new, 1):
            is_new = line.strip() in _COMMENT_OPENERS or any(not known[e] for e in terms(line))
            is_a_remark = not (FIGURE.search(line) or _HEADING.fullmatch(line) or ":" in line)
            if is_new and (is_a_remark or any_of(AMENDS).search(line)) and line not in neighbours:
                return f'"{line.strip()}" now stands next to it'
        return ""

    def _new_note(self, old: Cell, new: Cell) -> str:
        """A new column that few rows have an entry in, such as `VOID`, singles those rows out."""
        for column, label in enumerate(new.row.labels):
            if label and label not in old.row.name and self._is_sparse(new.grid, column):
                return f'its row now says "{label}"'
        return ""

    def _heading(self, cell: Cell) -> str:
        """The cell's sheet, or the nearest line above it that looks like a heading."""
        if sheet := cell.grid.sheet_of(cell.row.line):
            return sheet
        lines = self._headings(cell.grid)
        above = bisect_left(lines, cell.row.line)
        return cell.grid.lines[lines[above - 1]].strip() if above else ""


def _other_marks(old: Cell, new: Cell) -> str:
    """Finds changed marks: a strikethrough, a comment's `#`, a `%`, or a negative's brackets."""
    before, after = (e.text if e.row.is_table else _line(e) for e in (old, new))
    is_same = _MARK.findall(before) == _MARK.findall(after)
    if not old.row.is_table and old.row.name != new.row.name:
        # A rewrapped line has other marks too, so only a strikethrough counts.
        is_same = before.count("~~") == after.count("~~")
    return "" if is_same else f'it is now written "{after}"'


def _field_of(cell: Cell) -> Field | None:
    grid = cell.grid
    return grid.field_at(cell.numeral.start) if cell.numeral and is_json(grid.index.text) else None


def _record(cell: Cell) -> dict[str, str]:
    """The values of the cell's JSON object by key, or of its row by heading."""
    grid = cell.grid
    if field := _field_of(cell):
        end = min(field.record.end, field.record.start + _LONGEST_RECORD)
        pairs = _JSON_PAIR.findall(grid.index.text, field.record.start, end)
        return {key: without_trailing_zeros(value.strip('"')) for key, value in pairs}
    # A sheet's row ends at its last cell with a value, so the header may have more columns.
    values = [each.text or cell.row.labels[each.column] for each in cell.row_cells]
    values += [""] * _MOST_EMPTY_CELLS
    headings = (grid.heading(cell.row, at) for at in range(len(values) * cell.row.is_table))
    return {
        heading: without_trailing_zeros(value)
        for heading, value in zip(headings, values, strict=False)
        if heading
    }


def _heading_lines(grid: Grid) -> list[int]:
    return [
        at
        for at, line in enumerate(grid.lines)
        if _HEADING.fullmatch(line)
        and not SEPARATOR.search(line)
        and (line.startswith(("#", "[")) or not FIGURE.search(PERIOD.sub("", line)))
    ]


def _count_terms(grid: Grid) -> Counter[str]:
    """Each word is counted separately, so that rewrapping a paragraph changes nothing."""
    return Counter(term for word in grid.index.text.split() for term in terms(word))


def _is_sparse(grid: Grid, column: int) -> bool:
    rows = [row for row in map(grid.row, range(len(grid.lines))) if any(row.figures)]
    return 2 * sum(any(row.labels[column : column + 1]) for row in rows) <= len(rows)


def _lines_around(cell: Cell, reach: int) -> list[str]:
    return cell.grid.lines[max(0, cell.row.line - reach) : cell.row.line + reach + 1]


def _near(cell: Cell) -> str:
    return "\n".join(line[:_LONGEST_LINE] for line in _lines_around(cell, _NEAR_LINES))


def _line(cell: Cell) -> str:
    return cell.grid.index.text[slice(*cell.grid.line_span(cell.row.line))].strip()


def _digits(cell: Cell) -> str:
    return cell.text.rstrip(",.")


def _words(heading: str) -> list[str]:
    return _WORD.findall(PERIOD.sub("", _NUMBERING.sub("", heading)).casefold())
