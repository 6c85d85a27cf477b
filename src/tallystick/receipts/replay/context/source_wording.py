"""What a source says apart from its figures: its names, its currencies and its scales."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.dates import PERIOD, YEAR, months_of_dates
from tallystick.receipts.extract.numbers.currencies import currency_codes, currency_names
from tallystick.receipts.extract.numbers.value_ranges import scales_named
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match.grid import Grid

_TOP_LINES = 30
NAME = lazy_pattern(r"\b[^\W\d_a-z][^\W\d_]{2,}")
_DATA = lazy_pattern(r"[0-9][.,\t;|][0-9]|[\t;|]\W*[0-9]|(?<![0-9])[0-9]{1,3}\W*$")
_HEADER = lazy_pattern(rf"\D++(?:{YEAR.pattern}\D*+)*+")
_BESIDE_A_FIGURE = lazy_pattern(r"([^\w\s,;.]|\b[A-Z]{3}) ?(?=\d)|(?<=\d) ?([^\w\s,;.]|[A-Z]{3}\b)")
_CODE_IN_A_CELL = lazy_pattern(r"(?<![^\t\n;|])[A-Z]{3}(?![^\t\n;|])")
_CODE_AS_A_FIELD = lazy_pattern(r'": ?"([A-Z]{3})"')
_UNIT_HEADING = lazy_pattern(r"(?i)(?:.*[ _])?(?:units?|uom)")
_WORD = lazy_pattern(r"[^\s\d,;]+")


class Wording:
    """The words of one version of a source, and of the `remarks` that came with it.

    A currency or a scale may be lost from any line. A new one counts only if it is stated in a
    title or beside a figure, since a new row may well be called `Euro Parts` or `401(k)`.
    """

    def __init__(self, grid: Grid, remarks: Sequence[str] = ()) -> None:
        self._grid = grid
        self._remarks = remarks

    @cached_property
    def scales(self) -> set[int]:
        return self._grid.scales | self.stated_scales

    @cached_property
    def currencies(self) -> set[str]:
        return currency_codes(currency_names(self._words)) | self.stated_currencies

    @cached_property
    def stated_scales(self) -> set[int]:
        return scales_named(" ".join([*self._remarks, self._titles]))

    @cached_property
    def stated_currencies(self) -> set[str]:
        marks = {"".join(each) for each in _BESIDE_A_FIGURE.findall(self._grid.index.text)}
        return currency_codes(currency_names(" ".join([*self._remarks, self._titles, *marks])))

    @cached_property
    def names(self) -> Terms:
        """The capitalised words in the source's titles."""
        return terms(" ".join({*NAME.findall(self._titles)})) - FILLER_WORDS

    @cached_property
    def periods(self) -> set[str]:
        """The months, quarters and years in the first titles and headers, or quoted in remarks."""
        top = filter(_HEADER.fullmatch, self._grid.lines[:_TOP_LINES])
        return set(PERIOD.findall("\n".join([*top, *self._remarks])))

    @cached_property
    def headings(self) -> dict[int, str]:
        """The heading of each numeric column, without dates, so that next month's compare equal."""
        grid = self._grid
        rows = map(grid.row, range(min(_TOP_LINES, len(grid.lines))))
        row = max(rows, key=lambda each: sum(map(bool, each.figures)) + each.is_table)
        columns = [at for at, span in enumerate(row.figures) if span]
        if not row.is_table and not row.name:
            return {at: PERIOD.sub("", grid.section(row)).casefold() for at in columns}
        return {at: PERIOD.sub("", grid.heading(row, at)).casefold() for at in columns}

    @cached_property
    def main_currencies(self) -> set[str]:
        """The currencies in the headings or a third of the rows, which rules out a payee's name."""
        text, rows = self._grid.index.cells, self._grid.result_rows or len(self._grid.lines)
        marks = Counter(map("".join, _BESIDE_A_FIGURE.findall(text)))
        common = [mark for mark, count in marks.items() if count * 3 >= rows]
        # In a column of currency codes, a single row counts too.
        codes = _CODE_IN_A_CELL.findall(text)
        common += {*codes} if len(codes) * 3 >= rows else ()
        common += _CODE_AS_A_FIELD.findall(text)
        declared = (each for each in self._remarks if " " not in each)
        return currency_codes(
            currency_names(" ".join([*self.headings.values(), *common, *declared]))
        )

    @cached_property
    def months(self) -> set[str]:
        return months_of_dates(self._grid.index.text)

    @cached_property
    def units(self) -> set[str]:
        """The units in the first rows of a column that gives each row's unit."""
        grid = self._grid
        rows = map(grid.row, range(min(_TOP_LINES, len(grid.lines))))
        cells = (cell for row in rows if row.is_table for cell in grid.cells(row))
        named = (each for each in cells if _UNIT_HEADING.fullmatch(each.heading))
        return {each.row.labels[each.column] for each in named} - {""}

    @cached_property
    def main_scales(self) -> set[int]:
        return scales_named(" ".join(self.headings.values()))

    @cached_property
    def terms(self) -> Terms:
        return terms(self._words)

    @cached_property
    def _words(self) -> str:
        return " ".join({*_WORD.findall(self._grid.index.text), *self._grid.names})

    @cached_property
    def _titles(self) -> str:
        """The titles and headers. Rows are left out, as a label says nothing of the other rows."""
        lines = [] if self._grid.result_rows else self._grid.lines
        titles = (line for line in lines if _HEADER.fullmatch(line) or not _DATA.search(line))
        return "\n".join([*titles, *self._grid.names])
