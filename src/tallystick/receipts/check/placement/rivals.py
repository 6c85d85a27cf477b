"""The other cells of a source that the words beside a figure name: its rivals."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.numbers.currencies import currency_names
from tallystick.receipts.extract.numbers.units import unit_named
from tallystick.receipts.extract.terms import Terms, resemble, terms
from tallystick.receipts.extract.total_words import has_a_total_word
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.rows import Row

MOST_RIVALS = 40
_FRAME = " #=-*:[]"
_IGNORED_IN_LABELS = FILLER_WORDS - {"per", "no", "value"}


@dataclass(frozen=True)
class Rival:
    """Another cell, whose `label` the text uses in place of the figure's `own_label`."""

    cell: Cell
    label: str
    own_label: str

    @cached_property
    def terms(self) -> Terms:
        """The label's distinctive words. `mrr_gbp` is named without its unit.

        `per` is kept, so that `hours` does not name `eur_per_hour`.
        """
        found = terms(self.label) - terms(self.own_label) - _IGNORED_IN_LABELS
        found = found - {"value"} or found
        return frozenset(each for each in found if not currency_names(each)) or found

    @property
    def is_only_a_unit(self) -> bool:
        """The `ms` after a figure doesn't name `p95_ms` rather than `p95`."""
        return all(map(unit_named, self.terms)) and not self.own_terms

    @cached_property
    def own_terms(self) -> Terms:
        return terms(self.own_label) - terms(self.label) - {"the", "of", "and", "for"}

    def is_named(self, words: Terms) -> bool:
        return (
            bool(self.terms and self.own_label)
            and self.terms <= words
            and not self.is_own_named(words)
        )

    def is_own_named(self, words: Terms) -> bool:
        return resemble(self.own_terms, words - self.terms)


def other_rows(claim: Claim, cell: Cell) -> Iterator[Rival]:
    grid, own = cell.grid, cell.row
    # pandas prints a row's index before its name.
    naming = (0, 0 if own.labels[0] else 1, cell.column, len(own.labels) - 1)
    lines = {
        line for term in claim.near - own.terms - FILLER_WORDS for line in lines_with(cell, term)
    }
    for line in sorted(lines, key=lambda line: abs(line - own.line))[:MOST_RIVALS]:
        row = grid.row(line, as_text=not own.is_table)
        if not _is_alike(row, own) or Cell(grid, row, cell.column).heading != cell.heading:
            continue
        differing = [
            Rival(Cell(grid, row, cell.column), label, own_label)
            for at, (label, own_label) in enumerate(zip(row.labels, own.labels, strict=True))
            if label != own_label and (own.is_table or at in naming)
        ]
        if not any(each.is_own_named(claim.near) for each in differing):
            yield from (each for each in differing if each.is_named(claim.near))


def other_sections(claim: Claim, cell: Cell) -> Iterator[Rival]:
    """A script may print the same lines, such as `Revenue: 120`, under each of several names."""
    grid, own = cell.grid, cell.row
    if own.is_table or len(own.figures) > 1 or not resemble(own.terms, claim.around):
        return
    # The figure for the whole is often given beside the names of its parts.
    if not (name := grid.section(own)) or has_a_total_word(name):
        return
    for row in map(grid.row, lines_with(cell, min(own.terms))[:MOST_RIVALS]):
        if row.labels == own.labels and len(row.figures) == 1:
            rival = Rival(Cell(grid, row, 0), grid.section(row).strip(_FRAME), name.strip(_FRAME))
            if rival.is_named(claim.near):
                yield rival


def lines_with(cell: Cell, term: str) -> list[int]:
    return cell.grid.lines_with(term)[: 5 * MOST_RIVALS]


def _is_alike(row: Row, own: Row) -> bool:
    """Outside a table, rows are alike if their labels are in the same positions."""
    shapes = [[each.is_table or bool(label) for label in each.labels[1:-1]] for each in (row, own)]
    is_as_wide = (row.is_table, len(row.figures)) == (own.is_table, len(own.figures))
    return is_as_wide and shapes[0] == shapes[1]
