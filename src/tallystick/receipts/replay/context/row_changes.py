"""The rows, columns and values that are new in a file that a script opened."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import dropwhile

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.wording import quoted
from tallystick.receipts.extract.dates import PERIOD, YEAR
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import AMENDS, FILLER_WORDS, FUNCTION_WORDS, any_of
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.rows import Row
from tallystick.receipts.replay.sources.reread import is_same_json
from tallystick.tables.unseen import TextFilter

_STEM = 4
"""Only this many letters of a word are compared, since a log's `failed` may become `failure`."""

_STRING = lazy_pattern(r"""'([^'"\n]+)'|"([^'"\n]+)\"""")


class RowChanges:
    def __init__(self, then: Grid, now: Grid) -> None:
        self._old_grid, self._grid = then, now
        self._then, self._now = _rows(then), _rows(now)
        self.has_more_rows = len(self._now) > len(self._then)
        # Where no row was added, a figure that the script uses would have changed its output.
        content = _words_and_figures if self.has_more_rows else _words
        known = {content(then, row) for row in self._then}
        is_same = is_same_json(then.index.text, now.index.text)
        self._new = [row for row in self._now if not (is_same or content(now, row) in known)]
        self.filters = cache(self._filters)
        self._with_any = cache(self._new_lines_with_any)

    def about(self, said: Terms) -> frozenset[int]:
        """The new and edited lines, except those about another shop or month than the one named."""
        named = tuple(said & words for words in self._telling_words.values())
        return self._with_any(named) or self._corrections

    @cached_property
    def _corrections(self) -> frozenset[int]:
        """A later line may correct an earlier one, without naming its shop or its month."""
        lines = self._grid.lines
        return frozenset(row.line for row in self._new if any_of(AMENDS).search(lines[row.line]))

    def quoted_line(self, line: int) -> str:
        return quoted(" ".join(self._grid.lines[line].split()))

    @cached_property
    def new_part(self) -> str:
        """The name of a new sheet or column, or else an empty string."""
        then, now = _parts(self._old_grid, self._then), _parts(self._grid, self._now)
        return next((part for key, part in now.items() if key not in then), "")

    @cached_property
    def odd_lines(self) -> set[int]:
        """New lines that have text where the other rows have figures, or the other way round."""
        shapes = {tuple(map(bool, row.figures)) for row in self._then}
        return {row.line for row in self._new if tuple(map(bool, row.figures)) not in shapes}

    def _filters(self, code: str) -> list[TextFilter]:
        """A script is taken to filter on each column that has one of its strings as a value."""
        strings = {"".join(each) for each in _STRING.findall(code)}
        then, now = (
            _labels_by_column(row for row in rows if row.is_table)
            for rows in (self._then, self._now)
        )
        return [
            TextFilter(self._grid.heading(self._now[-1], column), texts, tuple(sorted(new)))
            for column, values in then.items()
            if (texts := tuple(sorted(strings & values)))
            and (new := now[column] - values - strings)
        ]

    def _new_lines_with_any(self, named: tuple[Terms, ...]) -> frozenset[int]:
        """The new lines that match `named`, which has the words said of each column's values."""
        found = [
            {e for word in words for e in self._new_lines_with[word[:_STEM]]}
            for words in named
            if words
        ]
        return frozenset(set.intersection(*found) if found else (row.line for row in self._new))

    @cached_property
    def _new_lines_with(self) -> defaultdict[str, list[int]]:
        found = defaultdict(list)
        for row in self._new:
            for word in row.terms:
                found[word[:_STEM]].append(row.line)
        return found

    @cached_property
    def _telling_words(self) -> dict[int, Terms]:
        """The words of each column's old values, except words that all its values have today."""
        then, now = (_labels_by_column(rows) for rows in (self._then, self._now))
        found = {}
        for column, values in then.items():
            words = frozenset[str]().union(*map(terms, values)) - FILLER_WORDS - FUNCTION_WORDS
            everywhere = words.intersection(*map(terms, now[column]))
            found[column] = frozenset(
                each for each in words - everywhere if YEAR.fullmatch(each) or not each.isdigit()
            )
        return found


def _rows(grid: Grid) -> list[Row]:
    """The rows from the first with a figure, to skip a header. With no figures, all the rows."""
    rows = [grid.row(at) for at, line in enumerate(grid.lines) if line.strip()]
    return list(dropwhile(lambda row: not any(row.figures), rows)) or rows


def _labels(row: Row) -> tuple[str, ...]:
    """A line of a log has no columns, so all its words count as one."""
    return row.labels if row.is_table else (" ".join(row.labels),)


def _labels_by_column(rows: Iterable[Row]) -> defaultdict[int, set[str]]:
    found = defaultdict(set)
    for row in rows:
        for column, label in enumerate(_labels(row)):
            found[column].add(label)
    return found


def _parts(grid: Grid, rows: Iterable[Row]) -> dict[str, str]:
    """The names of the grid's sheets, and of the columns in each sheet's first row of figures."""
    firsts: dict[str, Row] = {}
    for row in (each for each in rows if each.is_table and any(each.figures)):
        firsts.setdefault(grid.sheet_of(row.line), row)
    headings = (cell.heading for row in firsts.values() for cell in grid.cells(row))
    columns = {
        f"{_bare(each)} {count}": f"column {quoted(each)}" for each, count in _counted(headings)
    }
    return {each: f"sheet {quoted(each)}" for each in firsts if each} | columns


def _counted(headings: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Headings that differ only by their dates are told apart by how many came before."""
    seen = Counter[str]()
    for each in filter(None, headings):
        seen[_bare(each)] += 1
        yield each, seen[_bare(each)]


def _words(grid: Grid, row: Row) -> tuple[object, ...]:
    """A key for the row: its words and how many figures it has, ignoring column order."""
    return grid.sheet_of(row.line), sum(map(bool, row.figures)), *sorted(map(_bare, row.name))


def _words_and_figures(grid: Grid, row: Row) -> tuple[object, ...]:
    """A key for the row: its words and its values, so that 7.4 equals 7.40."""
    figures = (each.numeral.value for each in grid.cells(row) if each.numeral)
    return grid.sheet_of(row.line), *sorted(row.name), *sorted(figures)


def _bare(label: str) -> str:
    return "".join(filter(str.isalpha, PERIOD.sub("", label))).casefold()
