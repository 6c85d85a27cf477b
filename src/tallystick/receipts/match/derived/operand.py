"""A number that a formula may take: its kind, its rows and columns, and the words for it."""

from functools import lru_cache

from tallystick.receipts.extract.numbers.units import unit_of_heading
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.total_words import has_a_total_word, opens_with_total
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match.derived.operations import kind_of
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.traced import Traced

_STEM = 5


class Operand:
    """A number that may have a row and a column in the answer, and also in a source.

    `nouns` say what it counts. `is_total` means that it is in a total's row, and `is_whole` that
    it is called a total in any way.
    """

    def __init__(self, number: Traced) -> None:
        claim, cell = number.claim, _cell_of(number)
        self.number = number
        self.kind = kind_of(number)
        self.unit = number.quantity.unit or _unit_above(number, cell)
        self.start = number.quantity.numeral.start
        self.sentence = claim.sentence
        # The text may quote the very cell that a source's column has too.
        self.identity = (number.match.origin, number.match.numeral.start) if number.match else self
        self.rows: set[object] = set()
        self.columns: set[object] = set()
        labels, heading = [claim.sentence.label], number.quantity.heading
        if not claim.is_prose:
            self.rows.add(claim.sentence)
            self.columns.add(number.claim.column_key)
        if cell:
            self.rows.add(cell.row)
            self.columns.add(home_of(number))
            # One line of JSON may hold many records, and the labels of the others say nothing.
            is_nested = number.match and number.match.field and not cell.row.is_table
            labels += [cell.key] if is_nested and len(cell.row.figures) > 1 else cell.row.name
            heading += f" {cell.key}"
        self.labels = [each for each in map(stems, labels) if each]
        self.row_words: Terms = frozenset().union(*self.labels)
        self.column_words = stems(heading)
        self.is_in_a_file = bool(
            number.is_unquoted and number.match and number.match.origin.kind == "file"
        )
        self.nouns = self.column_words | stems(" ".join(claim.right.split()[:2]))
        self.own_words = stems(f"{claim.left} {claim.right}" * claim.is_prose)
        self.names = self.nouns | self.own_words | self.row_words
        self.is_total = claim.sentence.is_total or any(map(opens_with_total, labels))
        self.is_whole = self.is_total or has_a_total_word(f"{heading} {claim.left}")

    def is_named_by(self, words: Terms) -> bool:
        """Whether the words hold a whole label of the row. `Sales and Support` names two rows."""
        return any(label <= words for label in self.labels)


@lru_cache(maxsize=4096)
def stems(text: str) -> Terms:
    """The text's distinctive words, cut short so that `survived` and `survivors` are the same."""
    return frozenset(each[:_STEM] for each in terms(text) - FILLER_WORDS)


def home_of(number: Traced) -> object:
    """A key for the number's column in its source, or else for its column in the answer."""
    if number.match and (field := number.match.field) and field.key:
        # `economy` under `seats` is not `economy` under `prices`.
        return field.record.key, field.key
    cell = _cell_of(number)
    return (cell.grid, cell.column, len(cell.row.figures)) if cell else number.claim.column_key


def _unit_above(number: Traced, cell: Cell | None) -> tuple[str, str] | None:
    """The unit in the number's heading: the text's, or the source's if the number isn't quoted."""
    heading = cell.heading if cell and number.is_unquoted else number.quantity.heading
    numeral = number.quantity.numeral
    return None if numeral.percent or numeral.currency else unit_of_heading(heading)


def _cell_of(number: Traced) -> Cell | None:
    """The number's source cell. Figures in a sentence of the request don't count as a row."""
    if not (number.match and (cell := number.match.cell)):
        return None
    return cell if cell.row.is_table or number.match.origin.kind != "goal" else None
