"""Two figures that each appear beside a word from the other's label.

One such word could be chance: `office rent` has nothing to do with `Office Depot`. So each of the
two figures must be named by the other's row and not by its own.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.check.placement.labels import given_for_another
from tallystick.receipts.extract.terms import Terms, resemble, terms
from tallystick.receipts.extract.words import CONTRAST_WORDS, FILLER_WORDS
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.traced import Finding, Traced

_MOST_OF_A_COLUMN = 40
_MOST_CELLS = 200
_SUBJECT = lazy_pattern(r" *[-*+•] \**(?:The )?(\w+)")


def swapped_rows(numbers: Sequence[Traced]) -> Iterator[Finding]:
    """Finds two figures that have swapped the labels of their source's rows."""
    columns: dict[object, list[tuple[Traced, Cell, Terms]]] = {}
    for number in numbers:
        cell, words = number.cell, _words_for(number)
        # A short figure may match by chance, unless a heading ties it to a column.
        is_placed = cell and not number.twins and (cell.heading or not number.number.weak)
        if cell and is_placed and words.isdisjoint(CONTRAST_WORDS):
            key = cell.grid, cell.column, cell.heading, len(cell.row.figures)
            columns.setdefault(key, []).append((number, cell, words))
    for column in (each for each in columns.values() if len(each) <= _MOST_OF_A_COLUMN):
        for (number, own, words), (_, other, their_words) in permutations(column, 2):
            if _names_instead(words, other, own) and _names_instead(their_words, own, other):
                mine, theirs = (", ".join(each.row.name) for each in (own, other))
                yield number, given_for_another(mine, theirs, other.text)


def against_own_table(numbers: Sequence[Traced]) -> Iterator[Finding]:
    """Finds two figures whose labels in the prose are swapped from the answer's table or list."""
    cells = [each for each in numbers if each.claim.sentence.label and each.number.source]
    prose = [each for each in numbers if each.claim.is_prose]
    swaps = {}
    for number in prose[:_MOST_CELLS] if len(cells) <= _MOST_CELLS else ():
        same = [each for each in cells if each.quantity.text == number.quantity.text]
        if len(same) != 1:
            continue
        own, words = same[0], terms(number.claim.left)
        for other in cells:
            is_named = _row_words(other) & words and not _row_words(own) & words
            if is_named and other.claim.column_key == own.claim.column_key:
                swaps[own, other] = number
    for (own, other), number in swaps.items():
        if (other, own) in swaps:
            yield number, f'the answer also gives it for "{own.claim.sentence.label}"'


def _words_for(number: Traced) -> Terms:
    """The words near the number, a heading just above it, and an unlabelled item's subject."""
    sentence = number.claim.sentence
    lead = sentence.block.lead
    subject = _SUBJECT.match(sentence.text) if not sentence.label else None
    named = terms(subject[1] if subject else "") - CONTRAST_WORDS
    return number.claim.near | named | terms(lead if lead.startswith("##") else "")


def _names_instead(words: Terms, other: Cell, own: Cell) -> bool:
    theirs, mine = (
        frozenset(word for word in one.row.terms - two.row.terms - FILLER_WORDS if word.isalpha())
        for one, two in ((other, own), (own, other))
    )
    return _are_named(theirs, words) and not (resemble(mine, words) or _are_named(mine, words))


def _are_named(labels: Terms, words: Terms) -> bool:
    """A three-letter code may be the start of a name (`AUS`), or an extension of it (`USA`)."""
    starts = {word[:3] for word in words - FILLER_WORDS}
    codes = (each for each in labels if len(each) == 3)
    is_coded = any(each in starts or each[:2] in starts for each in codes)
    # `M` and `F` are initials, but `A` and `B` only number things.
    initials = {word[0].upper() for word in words - FILLER_WORDS if len(word) > 2} - set("ABC")
    return (
        is_coded
        or (len(labels) == 1 and labels <= initials)
        or any(len(word) > 2 for word in labels & words)
    )


def _row_words(cell: Traced) -> Terms:
    return terms(cell.claim.sentence.label) - {"the", "of", "and", "a"}
