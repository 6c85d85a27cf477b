"""Formulas on a source's cells that stand beside what a sentence quotes, or in rows that it names.

An answer may give a row's overspend and its percentage, and leave out the budget that it is of.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice
from math import prod
from operator import mul

from tallystick.receipts.extract.layout import Claim
from tallystick.receipts.extract.quantities import Quantity, operand
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.value_ranges import shown
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match import formulas
from tallystick.receipts.match.formulas import Candidate
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.operands import Operands, is_constant
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.rows import YEAR, Row
from tallystick.receipts.match.search import Match
from tallystick.receipts.match.traced import Traced

_MOST_COLUMNS = 8
_MOST_ROWS = 12
_MOST_NAMED_ROWS = 3
_MOST_SOURCES = 6
_LONGEST_SOURCE = 5000
_YEARS = re.compile(rf"\b({YEAR.pattern})(?: ?[-–] ?| to )({YEAR.pattern})\b")
_LISTED = re.compile(r"\(([^()\n]+,[^()\n]+)\)[^\w\n]*\Z")
_INNER_PRODUCT = re.compile(
    r"(?:^|[-+] ?)({0}(?: ?\* ?{0})+)(?= ?[-+]|$)".format(r"[0-9]++(?:\.[0-9]++)?")
)
_INNER_SUM = re.compile(r"\(([0-9.]+(?: ?\+ ?[0-9.]+)+)\)")


class Neighbours:
    """`trace` gives the number for a claim that is known to come from a match.

    `scales` are the powers of ten that the user says the figures are in.
    """

    def __init__(
        self,
        origins: Sequence[Origin],
        operands: Operands,
        scales: set[int],
        trace: Callable[[Claim, Match], Traced],
    ) -> None:
        short = [each for each in origins if len(each.index.text) <= _LONGEST_SOURCE]
        self._origins = [each for each in short if each.kind != "calculation"][-_MOST_SOURCES:]
        self._calculations = [each for each in short if each.calculated][-_MOST_ROWS:]
        self._sources_of = operands.sources
        self.scales = scales
        self._trace = trace

    def candidates(self, target: Traced, own: Sequence[Traced]) -> Iterator[Candidate]:
        for number in own:
            if number.match and (cell := number.match.cell):
                mates = self._operands(target, number.match.origin, _beside(cell))
                yield from formulas.with_one(target, number, mates)
        words = target.claim.sentence.terms - FILLER_WORDS
        for origin in self._origins:
            grid = origin.grid
            named = {tuple(grid.lines_with(word)) for word in words if not word.isdigit()}
            named |= {_named_together(grid, each) for each in (target.claim.near, _clause(target))}
            named |= {_named_one_by_one(grid, target), _in_the_range(grid, target)}
            for lines in sorted(each for each in named if 0 < len(each) <= _MOST_ROWS):
                for cells in _to_add(origin, [grid.row(line) for line in lines]):
                    parts = tuple(self._operands(target, origin, cells))
                    yield from formulas.total(target, parts)

    def totals(self, target: Traced) -> Iterator[Candidate]:
        """The totals of a result's whole column, or of a bracket or a term in a calculation."""
        for parts in (*self._columns(target), *self._inner_sums(target)):
            yield from formulas.total(target, parts)
        yield from self._inner_products(target)

    def within_columns(self, target: Traced) -> Iterator[Candidate]:
        """In a result's column: the total of some rows in a run, or the difference of any two."""
        for column in self._columns(target):
            for first, last in combinations(range(len(column)), 2):
                yield from formulas.total(target, column[first : last + 1])
                pairs = formulas.pairs(target, [column[first], column[last]])
                yield from (each for each in pairs if each.template == "{0} - {1}")

    def of_totals(self, target: Traced, own: Sequence[Traced]) -> Iterator[Candidate]:
        """The totals of two columns of a result, together or apart, and a share of one."""
        columns = list(self._columns(target))
        for one, other in combinations(columns, 2):
            if one[0].origins == other[0].origins:
                yield from formulas.of_two_sums(target, one, other)
        for part in own:
            for column in columns:
                if part.match and part.match.cell and column[0].match:
                    theirs = column[0].match.cell
                    if theirs and (theirs.grid, theirs.column) == _column_key(part.match.cell):
                        yield from formulas.share_of_sum(target, part, column)

    def in_named_rows(self, target: Traced, nearest: Sequence[Traced]) -> Iterator[Candidate]:
        """Two cells of a row that its words name, or one of them as a share of a quoted figure."""
        for origin in self._origins:
            lines = [0] if origin.grid.result_rows == 1 else []
            for words in (target.claim.near, _clause(target), target.claim.sentence.terms):
                lines = lines or list(_named_together(origin.grid, words))
            for line in lines if len(lines) <= _MOST_NAMED_ROWS else ():
                cells = self._row(target, origin, line)
                yield from formulas.at_scales(formulas.pairs(target, cells), self.scales)
                for cell in cells if formulas.kind_of(target) == "percent" else ():
                    wholes = [each for each in nearest if each.floats > cell.floats]
                    candidates = formulas.with_one(target, cell, wholes)
                    yield from (each for each in candidates if each.family == "ratio")

    def single_results(self, target: Traced) -> Iterator[Traced]:
        """The figures of each query that gave one row."""
        for origin in self._origins:
            yield from self._row(target, origin, 0) if origin.grid.result_rows == 1 else ()

    def of_a_row(self, target: Traced, own: Sequence[Traced]) -> dict[object, Traced]:
        """The cells behind one row of the answer's table, by their place in their own rows."""
        found: dict[object, Traced] = {}
        label = terms(f" {target.claim.sentence.label}")
        for origin in self._origins:
            quoted = (e.match.cell for e in own if e.match and e.match.origin is origin)
            lines = _named_together(origin.grid, label)
            if not 0 < len(lines) <= _MOST_NAMED_ROWS:
                lines = tuple(sorted({cell.row.line for cell in quoted if cell}))
            for at, line in enumerate(lines[:_MOST_NAMED_ROWS]):
                cells = self._row(target, origin, line)
                found |= {(origin, at, each.claim.column): each for each in cells}
        return found

    def _row(self, target: Traced, origin: Origin, line: int) -> list[Traced]:
        row = origin.grid.row(line)
        cells = (Cell(origin.grid, row, at) for at, span in enumerate(row.figures) if span)
        return self._operands(target, origin, islice(cells, _MOST_COLUMNS))

    def _columns(self, target: Traced) -> Iterator[tuple[Traced, ...]]:
        for origin in self._origins:
            if 1 < len(rows := _data_rows(origin)) <= _MOST_ROWS:
                for cells in _to_add(origin, rows):
                    if len(parts := self._operands(target, origin, cells)) > 1:
                        yield tuple(parts)

    def _inner_sums(self, target: Traced) -> Iterator[tuple[Traced, ...]]:
        for calculation in self._calculations:
            sources = {literal.text: source for literal, source in self._sources_of(calculation)}
            for bracket in _INNER_SUM.findall(calculation.detail):
                parts = []
                for text in (texts := re.findall(r"[0-9.]+", bracket)):
                    if source := sources.get(text):
                        literal = operand(text)
                        match = Match(source, next(source.find(literal)), literal, literal)
                        parts.append(self._operand(target, 0, match))
                if len(parts) == len(texts):
                    yield tuple(parts)

    def _inner_products(self, target: Traced) -> Iterator[Candidate]:
        """A traced figure times constants, as the 250 * 12 of `900 + 250 * 12` is."""
        for calculation in self._calculations:
            sources = {literal.text: source for literal, source in self._sources_of(calculation)}
            for product in _INNER_PRODUCT.findall(calculation.detail):
                first, *others = sorted(re.findall(r"[0-9.]+", product), key=float, reverse=True)
                source = sources.get(first) if product != calculation.detail else None
                if source and all(map(is_constant, others)):
                    literal = operand(first)
                    match = Match(source, next(source.find(literal)), literal, literal)
                    yield Candidate(
                        "product",
                        " * ".join(["{0}", *others]),
                        (self._operand(target, 0, match),),
                        partial(mul, prod(map(float, others))),
                    )

    def _operands(self, target: Traced, origin: Origin, cells: Iterable[Cell]) -> list[Traced]:
        found = []
        for cell in cells:
            numeral = cell.numeral
            if numeral and cell.row.labels[cell.column] != cell.text and not origin.echoes(numeral):
                quantity = Quantity(cell.text, numeral, (shown(numeral.value),))
                match = Match(origin, numeral, quantity, quantity)
                found.append(self._operand(target, cell.column, match))
        return found

    def _operand(self, target: Traced, column: int, match: Match) -> Traced:
        number = self._trace(Claim(match.quantity, target.claim.sentence, column, "", ""), match)
        number.is_unquoted = True
        return number


def _data_rows(origin: Origin) -> list[Row]:
    """Those of a query's result, or of a short table that was read whole."""
    grid = origin.grid
    if origin.kind != "file" or origin.warning or len(grid.lines) > 2 * _MOST_ROWS:
        return [grid.row(line) for line in range(min(grid.result_rows, _MOST_ROWS + 1))]
    rows = map(grid.row, range(len(grid.lines)))
    return [row for row in rows if row.is_table and any(row.figures)]


def _clause(target: Traced) -> Terms:
    return terms(re.split(r"[,;:)\n]|\. ", target.quantity.before)[-1])


def _column_key(cell: Cell) -> tuple[Grid, int]:
    return cell.grid, cell.column


def _named_together(grid: Grid, words: Terms) -> tuple[int, ...]:
    """The rows that have a whole label in these words, as `Task 3` or `Sales and Support` do."""
    lines = sorted({line for word in words - FILLER_WORDS for line in grid.lines_with(word)})
    return tuple(
        line
        for line in lines
        if any((own := terms(f" {label}")) and own <= words for label in grid.row(line).name)
    )


def _named_one_by_one(grid: Grid, target: Traced) -> tuple[int, ...]:
    """As in `Food (Aldi, Lidl): 84.10`, if each of the names is in one row only."""
    names = _LISTED.search(target.quantity.before)
    lines: list[int] = []
    for name in re.split(", | and ", names[1]) if names else ():
        found = [{*grid.lines_with(word)} for word in terms(f" {name}")]
        if len(having := set.intersection(*found) if found else set()) != 1:
            return ()
        lines += having
    return tuple(sorted({*lines}))


def _in_the_range(grid: Grid, target: Traced) -> tuple[int, ...]:
    """As in `2006 to 2011: 102,000`, where each of those years has a row."""
    if not (years := _YEARS.search(target.claim.sentence.text)):
        return ()
    first, last = map(int, years.groups())
    rows = (grid.lines_with(str(year)) for year in range(first, min(last, first + _MOST_ROWS) + 1))
    return tuple(sorted({line for lines in rows for line in lines}))


def _beside(cell: Cell) -> Iterator[Cell]:
    """The nearest in its row, and those above and below it."""
    grid, row = cell.grid, cell.row
    columns = sorted(range(len(row.figures)), key=lambda at: abs(at - cell.column))
    yield from (Cell(grid, row, column) for column in columns[1 : _MOST_COLUMNS // 2 + 1])
    for line in (row.line - 1, row.line + 1):
        if 0 <= line < len(grid.lines) and len(grid.row(line).figures) == len(row.figures):
            yield Cell(grid, grid.row(line), cell.column)


def _to_add(origin: Origin, rows: list[Row]) -> Iterator[list[Cell]]:
    """One row's amounts, or each column of several rows that share a label such as `cancelled`."""
    width = len(rows[0].figures)
    if width > _MOST_COLUMNS or any(len(row.figures) != width for row in rows):
        return
    if len(rows) == 1:
        cells = (Cell(origin.grid, rows[0], column) for column in range(width))
        yield [each for each in cells if "." in each.text]
    else:
        yield from ([Cell(origin.grid, row, column) for row in rows] for column in range(width))
