"""The other cells of a figure's own row, whose headings the words beside it name."""

from collections.abc import Iterator
from decimal import Decimal

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.check.placement.rivals import MOST_RIVALS, Rival
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.dates import YEAR
from tallystick.receipts.extract.direction_words import comparison_after, direction_of
from tallystick.receipts.extract.layout import SENTENCE_END
from tallystick.receipts.extract.numbers.units import unit_named
from tallystick.receipts.extract.statements import telling_words
from tallystick.receipts.extract.terms import Terms, resemble, terms
from tallystick.receipts.extract.time_order import order_of_labels
from tallystick.receipts.extract.words import (
    COMPARES,
    COUNT_WORDS,
    DIFFERENCE_WORDS,
    EARLIER,
    FILLER_WORDS,
    any_of,
)
from tallystick.receipts.match.grid import Cell

_LONGEST_SUBJECT = 3
_STEM = 6
_LABEL_THEN_COMMA = lazy_pattern(rf"[0-9] [a-z]+, [-{SYMBOLS}]?[0-9]")
_FIGURE_AFTER = lazy_pattern(rf"(?<![0-9])(?!{YEAR.pattern}\b)[0-9]")
_VERB_WITH_AT = lazy_pattern(r"\b([a-z]{3,})ed at[ *]+\Z")
_AFTER_A_SUPERLATIVE = lazy_pattern(r"\b[a-z]{3,}est (\w+)")
_ID_COLUMN = lazy_pattern(r"(?i)[^\W_][ _]?#$|[^\W_][ _](?:no|nr|num|number|code|ref)\.?$")


def other_columns(claim: Claim, cell: Cell) -> Iterator[Rival]:
    """Yields the rival columns. In prose, only the words next to a number say what it measures."""
    # In `18 under budget`, the budget is only what the number is compared with.
    if comparison_after(claim) or terms(claim.quantity.heading) & {"against", "vs"}:
        return
    if _is_spelt_out(cell.key, claim):
        return
    touching = claim.near if claim.is_cell else _touching(claim)
    subject = touching | _before_the_row(claim, cell)
    for column, span in enumerate(cell.row.figures[:MOST_RIVALS]):
        if span and column != cell.column and cell.key:
            other = cell.in_column(column)
            own_key, key = cell.key, other.key
            if bool(cell.heading) != bool(other.heading) or _is_id(other):
                continue
            if not (cell.heading or cell.row.is_table):
                # A line such as `North: units 847, revenue 5,000` begins with its row's label.
                own_key, key = (text.rpartition(" ")[2] for text in (own_key, key))
                if _has_labels_behind(cell) or (_is_prose(cell) and not key[:1].isupper()):
                    continue
            rival = Rival(other, key, own_key)
            are_amounts = "." in cell.text and "." in other.text
            words = subject if are_amounts else touching
            if are_amounts and _is_named_elsewhere(claim, rival):
                words |= claim.near
            words |= _dates_further_off(claim, rival)
            words |= _in_another_form(rival.terms, words) if other.heading else frozenset()
            if rival.is_named(words) and not _is_named_innocently(claim, cell, rival):
                yield rival


def _in_another_form(heading: Terms, words: Terms) -> Terms:
    """The heading's words that the text has with another ending: `survived`, `survivor`."""
    stems = {each[:_STEM] for each in words if len(each) > _STEM}
    return frozenset(each for each in heading if len(each) > _STEM and each[:_STEM] in stems)


def _is_named_elsewhere(claim: Claim, rival: Rival) -> bool:
    """A text that calls a column by its heading in other places has not just reworded it here."""
    own = rival.own_terms - FILLER_WORDS
    is_used = bool(own) and own <= terms(claim.sentence.block.document)
    return is_used and not resemble(own, claim.around) and claim.column == 0


def _dates_further_off(claim: Claim, rival: Rival) -> Terms:
    """Words of the list's lead-in or of a one-number sentence, since a year there applies to it."""
    if not order_of_labels(rival.own_label, rival.label):
        return frozenset()
    sentence = claim.sentence
    end = claim.quantity.numeral.end - sentence.start
    is_alone = claim.column == 0 and not _FIGURE_AFTER.search(sentence.text, end)
    lead = sentence.block.lead if not claim.is_prose else ""
    words = terms(lead) | (sentence.terms if is_alone or not claim.is_prose else frozenset())
    is_about_a_change = any_of(EARLIER, COMPARES).search(
        f"{lead} {sentence.text} {claim.quantity.heading}"
    )
    return frozenset() if rival.is_own_named(words) or is_about_a_change else words


def _touching(claim: Claim) -> Terms:
    left, right = claim.left.split()[-4:], claim.right.split()[:2]
    # `16 litres per 100 km` is not a number of litres.
    right = [] if right[1:] == ["per"] and claim.quantity.unit else right
    # `closed at` names the column `Close`, and `opened at` the column `Open`.
    nouns = [verb[1], f"{verb[1]}e"] if (verb := _VERB_WITH_AT.search(claim.left)) else []
    return terms(" ".join([*left, *nouns, *right, claim.quantity.heading]))


def _before_the_row(claim: Claim, cell: Cell) -> Terms:
    """The clause's opening words, if only the row's name follows: `your net pay in June was`."""
    words, passed_over = claim.left.split(), cell.row.terms | FILLER_WORDS
    while words and terms(words[-1]) <= passed_over:
        words.pop()
    return terms(" ".join(words)) if len(words) <= _LONGEST_SUBJECT else frozenset()


def _is_named_innocently(claim: Claim, cell: Cell, rival: Rival) -> bool:
    is_a_unit = rival.is_only_a_unit or _is_a_part_of(cell, rival, claim)
    return is_a_unit or _is_what_changed(claim, rival) or _is_vague(claim, rival)


def _is_a_part_of(cell: Cell, rival: Rival, claim: Claim) -> bool:
    """Whether the figure is part of the rival's, as `hours lost to rain` are of `hours`."""
    words = telling_words(f"{claim.quantity.heading} {claim.right}") - rival.terms
    if not (words and rival.cell.text.isdigit() and all(map(unit_named, rival.terms))):
        return False
    # The `hottest day` is not a count of days at all.
    return not cell.text.isdigit() or Decimal(cell.text) < Decimal(rival.cell.text)


def _is_what_changed(claim: Claim, rival: Rival) -> bool:
    """In `revenue fell by 18`, the number is from the column of changes, and not of revenue."""
    own, other = (terms(each) & DIFFERENCE_WORDS for each in (rival.own_label, rival.label))
    return bool(own and not other and direction_of(claim))


def _is_vague(claim: Claim, rival: Rival) -> bool:
    """Prose calls any figure a `value`, and `orders of $500` gives their worth, not their count."""
    is_their_worth = claim.quantity.numeral.currency and rival.terms <= COUNT_WORDS
    # `The largest branch` ranks the rows, whatever a column called `largest` holds.
    ranked = terms(" ".join(_AFTER_A_SUPERLATIVE.findall(claim.left)))
    is_a_rank = rival.terms <= {"max", "min"} and ranked & terms(rival.cell.in_column(0).heading)
    return not claim.is_cell and bool(rival.terms == {"value"} or is_their_worth or is_a_rank)


def _has_labels_behind(cell: Cell) -> bool:
    """Whether labels follow their figures, as in `12 apples, 30 pears`, within the sentence."""
    last = Cell(cell.grid, cell.row, len(cell.row.figures) - 1)
    ends_in_a_label = cell.row.labels[-1] and not last.text.endswith(".")
    return bool(ends_in_a_label or _LABEL_THEN_COMMA.search(cell.grid.lines[cell.row.line]))


def _is_prose(cell: Cell) -> bool:
    """In prose like `Allow 5 weeks. 25% is due`, only a name before a figure is a label."""
    line = cell.grid.lines[cell.row.line]
    has_clauses = any(label.count(" ") > 2 for label in cell.row.labels[1:])
    return bool(SENTENCE_END.search(line) or has_clauses) and line.rstrip().endswith(".")


def _is_spelt_out(key: str, claim: Claim) -> bool:
    """A column called `cpu` may be the answer's `cost per unit`."""
    words = f"{claim.sentence.label} {claim.quantity.heading} {claim.left}".lower().split()
    return len(key) > 2 and key.lower() in "".join(word.strip("*(")[:1] for word in words)


def _is_id(cell: Cell) -> bool:
    """`order_no` says which order a row is about. It is not what `the largest order` means."""
    is_first = cell.row.is_table and cell.column == 0 and not cell.heading.endswith("s")
    is_key = is_first and cell.text.isdigit() and len(cell.text) > 3
    is_year = not cell.row.is_table and YEAR.fullmatch(cell.text)
    return bool(is_key or is_year or cell.is_key or _ID_COLUMN.search(cell.key))
