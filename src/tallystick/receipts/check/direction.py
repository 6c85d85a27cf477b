"""A change described in the wrong direction, and a minus sign that the words may imply."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from tallystick.core.evidence import Page
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.check.placement.labels import names_own_row
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.code.query_text import expression_of
from tallystick.receipts.extract.direction_words import (
    COMPARISON,
    comparison_after,
    direction_around,
    direction_of,
    direction_of_object,
    start_and_end,
)
from tallystick.receipts.extract.numbers.numerals import SIGNS
from tallystick.receipts.extract.numbers.value_ranges import is_subtracted
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import (
    CHANGE_WORDS,
    FELL,
    FILLER_WORDS,
    NEGATIVE,
    ROSE,
    SIGNED_WORDS,
    any_of,
)
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.search import Match
from tallystick.receipts.match.traced import Finding, Traced

_NO_OTHER_VERB = rf"(?:(?!\b(?:{FELL}|{ROSE}|[a-z]{{4,}}ed) from)[^.;]){{0,40}}?"
"""The verb directly before `from` is the one that governs it."""
_FROM_TO = lazy_pattern(rf"\b(?:(?P<fell>{FELL})|{ROSE})\b{_NO_OTHER_VERB}\bfrom [^.;]{{0,20}}\Z")
_NEW_CLAUSE = lazy_pattern(r", (?:and|but|while|whereas) ")
_TO = lazy_pattern(r"[^.;,]{0,30}\bto[\s*]+(?:about )?")
_CHANGE = lazy_pattern(
    r"(?:round)?\(+{0} ?- ?{0}\) ?/ ?{0}\)?(?: ?\* ?100)?(?:, ?[0-9]\))?".format(
        r"([0-9]+(?:\.[0-9]+)?)"
    )
)
_SUBTRACTION = lazy_pattern(r'(?i)(?:round\()?([\w"()]+) ?- ?([\w"()]+)(?:, ?[0-9]\))?')
_AMOUNT_WORDS = {"amount", "value", "total", "sum", "eur", "usd", "gbp"}
_COLUMN_ROWS = 30


def wrong_direction(claim: Claim, match: Match) -> str | None:
    source, cell, written = match.numeral, match.cell, match.written
    is_unsigned = claim.quantity.numeral.value > 0
    direction = (direction_of(claim) or _compared(claim, match)) if is_unsigned else 0
    if is_unsigned and cell and written[0] in SIGNS:
        direction = direction or direction_of_object(claim, cell.row.terms | terms(cell.key))
    if direction < 0 < source.value and (written.startswith("+") or (cell and is_signed(cell))):
        return goes_the_other_way(written, source.value)
    change = _CHANGE.fullmatch(match.origin.detail) if claim.quantity.numeral.percent else None
    if change and direction:
        first, second, base = map(float, change.groups())
        start, end = start_and_end(direction, first, second)
        if base == end != start:
            return "the change is divided by the later figure, and not by the one it started from"
    if source.value < 0 < direction:
        return goes_the_other_way(written, source.value)
    return None


def _compared(claim: Claim, match: Match) -> int:
    """The direction of `fewer` or `over budget`, if the source shows what was subtracted."""
    said, cell = COMPARISON.match(claim.right), match.cell
    if not (said and cell):
        return 0
    sign, against = comparison_after(claim), terms(said["rest"]) - FILLER_WORDS
    if parts := _SUBTRACTION.fullmatch(expression_of(match.origin.detail, cell.key)):
        is_first, is_second = (not against.isdisjoint(terms(part)) for part in parts.groups())
        return sign * (is_second - is_first)
    is_change = not terms(cell.key).isdisjoint(CHANGE_WORDS)
    # `under the new manager` and `over the year` compare nothing.
    is_plain = said[0].split()[0].lower() in ("more", "fewer", "less") and "than" not in against
    return sign if is_change and is_plain and names_own_row(claim, match) else 0


def sign_is_implied(claim: Claim, match: Match) -> bool:
    """Whether an unsigned figure may match a negative one, because the context implies the sign."""
    cell = match.cell
    is_listed = not claim.is_prose
    named = f"{claim.sentence.block.lead * is_listed} {claim.sentence.text}"
    if (is_listed or match.origin.kind == "file") and any_of(NEGATIVE).search(named):
        return True
    if direction_around(claim) < 0:
        return True
    if cell is None:
        return False
    # A printed bill puts a minus before a deduction, such as `Voucher -$25.00`.
    is_printed = isinstance(cell.grid.place_of(cell.row.line), Page) and not cell.row.is_table
    label = cell.row.terms
    if is_printed and label and label <= claim.near and label.isdisjoint(SIGNED_WORDS):
        return True
    column = _column(cell)
    is_outflow = bool(any_of(NEGATIVE).search(cell.key.replace("_", " ")))
    if (is_outflow and "change" not in cell.key) or (len(column) > 2 and max(column) <= 0):
        return True
    return _is_ledger_entry(claim, cell, column)


def _is_ledger_entry(claim: Claim, cell: Cell, column: list[Decimal]) -> bool:
    """Where most amounts are outgoings, `Wages were 2,867` is the usual way to report -2,867."""
    is_named = not (cell.row.terms - FILLER_WORDS).isdisjoint(claim.near)
    is_amount = all(word in _AMOUNT_WORDS or word.isdigit() for word in terms(cell.heading))
    goes_either_way = not (cell.row.terms | claim.near).isdisjoint(SIGNED_WORDS)
    is_mostly_out = sum(each < 0 for each in column) > max(1, len(column) / 2)
    return bool(cell.heading) and is_named and is_amount and is_mostly_out and not goes_either_way


def is_a_level(match: Match) -> bool:
    """Whether the match is in a column with no signs, whose heading doesn't name a change."""
    is_plain = match.written[0].isdigit()
    return bool(is_plain and match.cell and match.cell.heading and not is_signed(match.cell))


def is_signed(cell: Cell) -> bool:
    """Whether the cell's column shows falls as negative figures, so a positive one is a rise."""
    if any_of(FELL).search(cell.key.replace("_", " ")):
        return False
    if not terms(cell.key).isdisjoint(CHANGE_WORDS):
        return True
    if cell.row.is_table or cell.heading:
        return min(_column(cell), default=0) < 0
    # As in `growth: Germany -0.3, Spain 2.7`, where the first label applies to the whole line.
    is_change = not terms(cell.row.labels[0]).isdisjoint(CHANGE_WORDS)
    return is_change and any(each.text.startswith("-") for each in cell.row_cells)


def _column(cell: Cell) -> list[Decimal]:
    lines = range(max(0, cell.row.line - _COLUMN_ROWS), cell.row.line + _COLUMN_ROWS)
    rows = (cell.grid.row(line) for line in lines if line < len(cell.grid.lines))
    alike = (row for row in rows if len(row.figures) == len(cell.row.figures))
    return [n.value for row in alike if (n := cell.in_row(row).numeral)]


def lost_signs(numbers: Sequence[Traced]) -> Iterator[Finding]:
    """Finds a negative figure that is worded just like a positive one from the same column."""
    wordings: dict[object, Traced] = {}
    negatives = []
    for number in numbers:
        claim, match = number.claim, number.match
        if not (match and match.cell and match.cell.heading and claim.quantity.numeral.value > 0):
            continue
        words = (
            claim.near if claim.is_prose else terms(re.sub(r"[0-9.,]+", "", claim.sentence.text))
        )
        words -= match.cell.row.terms | FILLER_WORDS
        place = claim.sentence.block, claim.is_cell and claim.column
        key = (place, match.origin, match.cell.column, words)
        if match.numeral.value > 0:
            wordings.setdefault(key, number)
        elif not _is_marked_as_negative(claim):
            negatives.append((key, number, match.cell.text))
    for key, number, text in negatives:
        if key in wordings:
            yield number, f"the source has {text}, while {wordings[key].quantity.text} is positive"


def _is_marked_as_negative(claim: Claim) -> bool:
    """Whether brackets, an arrow or a subtraction mark the number as negative."""
    has_arrow = bool(re.search("[▼↓]", claim.sentence.text))
    return claim.quantity.numeral.bracketed or has_arrow or is_subtracted(claim.quantity.before)


def wrong_way_round(text: str, numbers: Sequence[Traced]) -> Iterator[Finding]:
    """Catches `fell from 100 to 150`, along with the size of the change in the same sentence."""
    for first, second in pairwise(numbers):
        start, end = first.quantity.numeral, second.quantity.numeral
        sentence = first.claim.sentence
        before = text[max(sentence.start, start.start - 80) : start.start].lower()
        said = _FROM_TO.search(_NEW_CLAUSE.split(before)[-1])
        if not (said and _TO.fullmatch(text[start.end : end.start])):
            continue
        is_fall = bool(said["fell"])
        are_alike = min(start.value, end.value) > 0 and start.unit == end.unit
        goes_against = end.value > start.value if is_fall else end.value < start.value
        if are_alike and goes_against and not said[0].startswith("los"):
            reason = went(first.quantity.text, second.quantity.text, 1 if is_fall else -1)
            own = (each for each in numbers if each.claim.sentence is sentence)
            changes = (each for each in own if direction_of(each.claim) == (-1 if is_fall else 1))
            yield from ((each, reason) for each in (second, *changes))


def went(first: str, last: str, direction: int) -> str:
    """The message for a change that goes the opposite way from what the text says."""
    return f"from {first} to {last} is a {'rise' if direction > 0 else 'fall'}"


def goes_the_other_way(written: str, change: Decimal) -> str:
    """The message for a wrong direction, where the source has the change itself."""
    return f"the source has {written}, which is a {'rise' if change > 0 else 'fall'}"
