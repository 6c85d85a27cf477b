"""A sentence that joins figures from two rows of a source as if they were of one."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import CONTRAST_WORDS, CUES, FILLER_WORDS, any_of
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.traced import Finding, Traced

_OF = lazy_pattern(r"[ *]+(?:out )?of (?:the |its |their )?\**")
_MOST_FIGURES = 12


def mixed_rows(numbers: Sequence[Traced]) -> Iterator[Finding]:
    for _, grouped in groupby(numbers, lambda number: number.claim.sentence):
        own = [each for each in grouped if not each.claim.is_cell][:_MOST_FIGURES]
        pairs = [(a, b) for a, b in pairwise(own) if _OF.fullmatch(b.claim.left)]
        pairs += [(a, b) for a in own for b in own if _is_only_about(b, a)]
        for number, anchor in pairs:
            if meant := _in_the_row_of(anchor, number):
                assert number.cell
                mine, theirs = (" ".join(each.row.name) for each in (number.cell, meant))
                yield (
                    number,
                    (
                        f'it is from the row "{mine}", and {anchor.quantity.text} from "{theirs}", '
                        f"which has {meant.text} here"
                    ),
                )


def _in_the_row_of(anchor: Traced, number: Traced) -> Cell | None:
    """The cell that the number would come from if it were about the anchor's row."""
    mine, theirs = number.cell, anchor.cell
    if not (mine and theirs and mine.heading and mine.grid is theirs.grid) or anchor.twins:
        return None
    is_alike = (
        len(mine.row.figures) == len(theirs.row.figures) and mine.row.name and theirs.row.name
    )
    if not is_alike or mine.column == theirs.column or theirs.row.is_total or anchor.number.weak:
        return None
    meant = mine.in_row(theirs.row)
    return meant if meant.numeral and not meant.gives(number.quantity) else None


def _is_only_about(anchor: Traced, number: Traced) -> bool:
    """Whether a list item opens with the anchor's row, names no other, and compares nothing."""
    mine, theirs, item = number.cell, anchor.cell, number.claim.sentence
    if not (mine and theirs) or item.is_prose or mine.row.is_total or number.number.weak:
        return False
    own, other = (
        a.row.terms - b.row.terms - FILLER_WORDS for a, b in ((mine, theirs), (theirs, mine))
    )
    is_headed = bool(other) and other <= terms(number.claim.opening)
    compares = item.terms & CONTRAST_WORDS or any_of(CUES["difference"], "from|vs|against").search(
        item.text
    )
    return is_headed and not (compares or resemble(own, item.terms))
