"""One figure in a column or a row of the answer that was obtained differently from the rest.

These checks need no labels, so they work in any language and however the labels were reworded.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import groupby
from typing import TypeVar

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.layout import Sentence
from tallystick.receipts.extract.statements import telling_words
from tallystick.receipts.extract.terms import Terms, resemble, terms
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.traced import Finding, Traced

_FEWEST_CELLS = 3
_SHARE = lazy_pattern(r"\{([0-9]+)\} / .* \* 100")

_Way = TypeVar("_Way", bound=Hashable)


def odd_ones_out(numbers: Sequence[Traced]) -> Iterator[Finding]:
    columns: dict[object, list[Traced]] = {}
    for number in numbers:
        claim, sentence = number.claim, number.claim.sentence
        if not sentence.is_prose and not (sentence.is_total or claim.is_heading):
            # The items of a list differ in length, so their percentages count as one column.
            is_listed_share = not claim.is_cell and number.is_percent and not number.match
            key = sentence.block if is_listed_share else claim.column_key
            columns.setdefault(key, []).append(number)
    widths = Counter(number.claim.sentence for number in numbers)
    for column in columns.values():
        if len({each.claim.sentence for each in column}) == len(column):
            if _stand_alike(column, widths):
                yield from _from_another_column(column)
            yield from _at_another_scale(column)
            yield from _share_of_another_whole(column, numbers)
    for _, row in groupby(numbers, lambda number: number.claim.sentence):
        yield from _from_another_row(
            [each for each in row if not (each.claim.is_prose or each.number.weak)]
        )


def _odd_one(ways: dict[Traced, _Way]) -> tuple[Traced, _Way] | None:
    """The only figure obtained in a different way, and the way that all the others share."""
    if len(ways) < _FEWEST_CELLS:
        return None
    ((usual, _),) = Counter(ways.values()).most_common(1)
    odd = [number for number, way in ways.items() if way != usual]
    return (odd[0], usual) if len(odd) == 1 else None


def _cells(column: list[Traced]) -> dict[Traced, Cell]:
    """The figures' cells in the column's main source, if each is from a different row."""
    cells = {each: each.cell for each in column if each.cell}
    # A figure in a row's label, as in `under 18`, shifts the numbers of that row's columns.
    shapes = {number: (cell.grid, len(cell.row.figures)) for number, cell in cells.items()}
    usual = Counter(shapes.values()).most_common(1)
    cells = {n: cell for n, cell in cells.items() if shapes[n] == usual[0][0] and cell.row.name}
    return cells if len({cell.row.line for cell in cells.values()}) == len(cells) else {}


def _from_another_column(column: list[Traced]) -> Iterator[Finding]:
    cells = _cells(column)
    if not (found := _odd_one({number: cell.column for number, cell in cells.items()})):
        return
    number, usual = found
    cell = cells[number]
    # Where two columns agree in most rows, the others were only cited from the wrong one.
    if all(own.in_column(cell.column).gives(each.quantity) for each, own in cells.items()):
        return
    if any(each.cell and each.cell.column == usual for each in number.twins):
        return
    meant = cell.in_column(usual)
    if _is_meant_to_differ(number, terms(cell.heading) - terms(meant.heading), cells):
        return
    if cell.heading and meant.numeral and not meant.gives(number.quantity):
        reason = f'it is from "{cell.heading}", and the others in its column from '
        yield number, f'{reason}"{meant.heading}", which has {meant.text} for this row'


def _stand_alike(column: list[Traced], widths: Mapping[Sentence, int]) -> bool:
    """Whether the figures line up: in a table, or in a list whose items share a pattern.

    Items need equally many figures (`widths` has the counts), or the same word before each.
    """
    leads = {"".join(each.claim.left.strip(" *").split()[-1:]) for each in column}
    sizes = {widths[each.claim.sentence] for each in column}
    is_regular = (len(sizes) == 1 and min(sizes) > 1) or (len(leads) == 1 and min(leads).isalpha())
    measures = {each.quantity.measure for each in column}
    return column[0].claim.is_cell or (is_regular and len(measures) == 1)


def _from_another_row(row: list[Traced]) -> Iterator[Finding]:
    cells = {e: e.cell for e in row if e.cell and (e.claim.is_cell or e.cell.heading)}
    is_one_table = len({(cell.grid, len(cell.row.figures)) for cell in cells.values()}) == 1
    # Two figures from one column, as for two years, are from two rows by design.
    if not is_one_table or len({cell.column for cell in cells.values()}) < len(cells):
        return
    if found := _odd_one({number: cell.row for number, cell in cells.items()}):
        number, usual = found
        cell = cells[number]
        meant = cell.in_row(usual)
        if _is_meant_to_differ(number, cell.row.terms - usual.terms, cells):
            return
        if usual.name and meant.numeral and not meant.gives(number.quantity):
            reason = f'it is from the row "{" ".join(cell.row.name)}", and the others in its row '
            yield number, f'{reason}from "{" ".join(usual.name)}", which has {meant.text} here'


def _is_meant_to_differ(number: Traced, own_label: Terms, every: Iterable[Traced]) -> bool:
    """Whether a list item names its own source label, or has words that the other items lack."""
    if number.claim.is_cell:
        return False
    others = frozenset().union(*(each.claim.near for each in every if each is not number))
    own_words = number.claim.near - terms(number.claim.sentence.label) - others
    labels = number.cell.row.terms if number.cell else frozenset()
    is_named = resemble(own_label, number.claim.sentence.terms)
    return is_named or bool(telling_words(" ".join(own_words - labels)))


def _at_another_scale(column: list[Traced]) -> Iterator[Finding]:
    cells = _cells(column)
    if len({(cell.column, n.quantity.numeral.unit) for n, cell in cells.items()}) != 1:
        return
    factors = {n: abs(n.match.factor) for n in cells if n.match and n.match.factor and n.value}
    if (found := _odd_one(factors)) and factors[found[0]] / found[1] in (10, Decimal("0.1")):
        number, usual = found
        yield (
            number,
            (
                f"it is {cells[number].text} × {factors[number]:,f}, and the others in its column "
                f"are × {usual:,f}"
            ),
        )


def _share_of_another_whole(column: list[Traced], numbers: Sequence[Traced]) -> Iterator[Finding]:
    wholes = {each: whole for each in column if (whole := _whole_of(each))}
    if found := _odd_one(wholes):
        number, usual = found
        # Four payments of eight may also be half of the money.
        parts = (each for each in numbers if each.claim.sentence is number.claim.sentence)
        if not any(number.rounds_from(each.floats.exact / usual * 100) for each in parts):
            reason = f"it is a share of {wholes[number]:,.12g}, and the others in its column of "
            yield number, f"{reason}{usual:,.12g}"


def _whole_of(share: Traced) -> float | None:
    formula = share.formula
    if not (formula and formula.unrounded and (part := _SHARE.fullmatch(formula.template))):
        return None
    # An unquoted operand takes the share's sentence, even if it is one cell of a whole column.
    cells = (each.cell for each in formula.operands if each.is_unquoted and each.match)
    spans_rows = len({cell.row for cell in cells if cell}) > 2
    if not spans_rows and all(e.claim.sentence is share.claim.sentence for e in formula.operands):
        return None  # Each row has its own total.
    return float(f"{formula.operands[int(part[1])].floats.exact / formula.unrounded * 100:.12g}")
