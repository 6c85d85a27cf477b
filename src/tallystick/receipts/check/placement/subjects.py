"""Finding the row that a number is about, when its name is outside the number's clause."""

from bisect import bisect_left
from dataclasses import replace

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.check.placement.rivals import lines_with
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.layout import Sentence
from tallystick.receipts.extract.numbers.numerals import significant_digits
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import (
    COMPARES,
    CONTRAST_WORDS,
    FILLER_WORDS,
    any_of,
)
from tallystick.receipts.match.grid import Cell

_PRONOUN = lazy_pattern(r"[\s*]*(?:Its?|They|Their|She|He|His|Her)\b")
_LONGEST_SENTENCE = 300
_MOST_LINES = 200


def with_its_subject(claim: Claim, cell: Cell) -> Claim:
    """The claim, with the row's name put before its own words."""
    subject = _name_above(claim, cell) or _only_row_named(claim, cell)
    return replace(claim, left=f"{subject} {claim.left}") if subject else claim


def _name_above(claim: Claim, cell: Cell) -> str:
    """`Revenue: 120` is about the `North` above it, if the two name just a column and a row."""
    label = terms(claim.sentence.label) - FILLER_WORDS
    name = terms(claim.sentence.parent) - FILLER_WORDS
    is_a_field = label and terms(claim.left) - FILLER_WORDS == label <= terms(cell.key)
    is_a_row = is_a_field and name and all(lines_with(cell, each) for each in name)
    return claim.sentence.parent if is_a_row else ""


def _only_row_named(claim: Claim, cell: Cell) -> str:
    """The only row that a sentence names, if it compares nothing: `York came second, with 947`."""
    sentence, grid = claim.sentence, cell.grid
    is_short = len(sentence.text) <= _LONGEST_SENTENCE and len(grid.lines) <= _MOST_LINES
    if claim.is_cell or not (is_short and cell.key) or cell.row.is_total:
        return ""
    text = f"{_antecedent(sentence)} {sentence.text}"
    words = terms(text)
    # Parsing every row is slow, so first check that some row has a word from outside the clause.
    if not any(
        map(grid.lines_with, words - claim.near - FILLER_WORDS - terms(claim.quantity.text))
    ):
        return ""
    if words & CONTRAST_WORDS or any_of(COMPARES).search(text):
        return ""
    is_its_column = resemble(terms(cell.key) - FILLER_WORDS, claim.near)
    is_long = significant_digits(claim.quantity.numeral.value) > 3 and len(cell.row.figures) > 1
    own_name = grid.telling(cell.row.terms) - FILLER_WORDS
    if not (is_its_column or is_long) or resemble(own_name, words):
        return ""
    rows = [row for row in grid.rows_named(words) if len(row.figures) == len(cell.row.figures)]
    # A row labelled with a small number would be named by any sentence with that number.
    rows = [row for row in rows if any(row.figures) and max(map(len, row.terms)) > 2]
    return " ".join(sorted(grid.telling(rows[0].terms) & words)) if len(rows) == 1 else ""


def _antecedent(sentence: Sentence) -> str:
    """The preceding sentence or heading, if this sentence begins with a word such as `It`."""
    sentences = sentence.block.all_sentences
    at = bisect_left(sentences, sentence.start, key=lambda each: each.start)
    return (
        sentences[at - 1].text[:_LONGEST_SENTENCE] if at and _PRONOUN.match(sentence.text) else ""
    )
