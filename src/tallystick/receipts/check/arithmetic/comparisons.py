"""Comparisons that put two figures in the opposite order from their sources."""

import re
from collections.abc import Iterator, Sequence

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.check.direction import went
from tallystick.receipts.extract.direction_words import direction_of
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.time_order import order_of_dates, order_of_labels
from tallystick.receipts.extract.words import CHANGE_WORDS, LESS, MORE
from tallystick.receipts.match.traced import Finding, Traced

_DIFFERENCE = lazy_pattern(r"\(?\{0\} - \{1\}(?:\)(?: / \{1\})? \* 10+)?")
"""The formula of a plain difference, of one in thousands, or of a change in percent."""

_NOT_OF_TIME = lazy_pattern(r"(?i)\b(?:lower|higher|loss|profit|surplus|would|need\w*|must)\b")
_ENDS_AT = lazy_pattern(r"\bto (?:reach |(?:finish|close|end|stand) at )?\**\Z")


def wrong_comparisons(numbers: Sequence[Traced]) -> Iterator[Finding]:
    for number in numbers:
        if (formula := number.formula) and _DIFFERENCE.fullmatch(formula.template):
            pair = sorted(formula.operands, key=lambda each: each.value)
            if pair[0].value > 0 and (number.shown > 0 or _sign(number)):
                reason = _wrong_order(number, *pair) or _against_time(number, *pair)
                yield from [(number, reason)] if reason else ()


def _wrong_order(number: Traced, smaller: Traced, larger: Traced) -> str | None:
    """Catches `North took 50 more than South` where North's figure is the smaller."""
    claim = number.claim
    said = re.match(
        rf"(?i)\W*(?:\w+ ){{0,2}}?(?:(?P<more>{MORE})|{LESS})\b(?P<rest>.*)", claim.right
    )
    # Two rows may differ by `about 30%` in several columns, and this may be the wrong one.
    cell = smaller.cell
    is_unsure = number.quantity.is_rough and cell and sum(map(bool, cell.row.figures)) > 2
    if not said or is_unsure or number.shown < 0:
        return None
    first, second = (larger, smaller) if said["more"] else (smaller, larger)
    mine, theirs = _name(first) - _name(second), _name(second) - _name(first)
    before, after = terms(claim.left), terms(said["rest"])
    if theirs & before and mine & after and not (mine & before or theirs & after):
        return f"it is the other way round: {second.quantity.text} against {first.quantity.text}"
    return None


def _against_time(number: Traced, smaller: Traced, larger: Traced) -> str | None:
    """Catches a change called a fall although the later figure is larger, or the reverse."""
    direction = _sign(number) or direction_of(number.claim)
    if not direction or _NOT_OF_TIME.search(f"{number.claim.left} {number.claim.right}"):
        return None
    order = _ending(number, smaller, larger) or _order(smaller, larger)
    if order != -direction:
        return None
    first, last = (smaller, larger)[::order]
    return went(first.quantity.text, last.quantity.text, order)


def _ending(change: Traced, smaller: Traced, larger: Traced) -> int:
    """In `rose 12 points to finish at 27.9%`, the figure that follows is the later one."""
    for order, each in ((1, larger), (-1, smaller)):
        claim = each.claim
        is_next = (
            claim.sentence is change.claim.sentence and claim.column == change.claim.column + 1
        )
        if is_next and not each.is_unquoted and _ENDS_AT.search(claim.left):
            return order
    return 0


def _order(one: Traced, other: Traced) -> int:
    mine, theirs = one.cell, other.cell
    is_one_row = mine and theirs and mine.row is theirs.row
    if mine and theirs and is_one_row and (order := order_of_labels(mine.heading, theirs.heading)):
        return order
    return order_of_dates(*(_name(each) | terms(each.quantity.heading) for each in (one, other)))


def _sign(number: Traced) -> int:
    """The sign of a `+5` or `-5` that the text calls a change, or else 0."""
    is_change = not number.claim.near.isdisjoint(CHANGE_WORDS)
    return number.quantity.written_sign * is_change


def _name(number: Traced) -> Terms:
    """The words that label the number's cell in the source, and its row in the answer."""
    cell = number.cell
    found = (cell.row.terms | terms(cell.heading)) if cell else frozenset()
    return found | terms(number.claim.sentence.label) - {"the", "of"}
