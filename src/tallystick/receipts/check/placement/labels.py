"""A figure that is given under another row's or column's label.

This needs positive evidence: the words beside the figure must name a different label of the same
source, and not its own. A label that was only reworded is not a fault.
"""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.check.placement.rival_columns import other_columns
from tallystick.receipts.check.placement.rivals import Rival, other_rows, other_sections
from tallystick.receipts.check.placement.subjects import with_its_subject
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.code.query_text import expression_of
from tallystick.receipts.extract.dates import has_a_date
from tallystick.receipts.extract.numbers.numerals import significant_digits
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import BEATS, CONTRAST_WORDS, FILLER_WORDS, RATE_WORDS
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.search import Match

_NEIGHBOURS = 60
_BEATEN = lazy_pattern(rf"\b(?:{BEATS})((?: \S+){{1,3}})")


def agreement(claim: Claim, match: Match) -> int:
    """How well the words beside a figure name the place where it was found."""
    if match.cell is None:
        return 0
    row, key = match.cell.row.terms - FILLER_WORDS, terms(match.cell.key) - FILLER_WORDS
    return 2 * len(row & claim.near) + len(key & claim.near) + bool((row | key) & claim.around)


def names_own_row(claim: Claim, match: Match) -> bool:
    """Whether the claim names the match's row. A heading fits every row, so is not enough."""
    own = match.cell.row.terms - FILLER_WORDS if match.cell else frozenset()
    return not own or not own.isdisjoint(claim.near)


def names_row(claim: Claim, match: Match, other: Match) -> bool:
    """Whether the sentence has a word that sets this match's row apart from the other's."""
    if match.cell is None or other.cell is None:
        return False
    own = match.cell.row.terms - other.cell.row.terms - FILLER_WORDS
    return not own.isdisjoint(claim.sentence.terms)


def wrong_label(claim: Claim, match: Match, claims: Sequence[Claim], at: int) -> str | None:
    """`claim` is `claims[at]`."""
    cell = match.cell
    if cell is None or not claim.near:
        return None
    claim = with_its_subject(claim, cell)
    others = claims[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]
    columns = (e for e in other_columns(claim, cell) if not _is_a_term_of(e, match, cell))
    rivals = [*other_rows(claim, cell), *columns]
    # A document's sections are worded more freely, so `misquotes` checks those.
    rivals += other_sections(claim, cell) if match.origin.kind == "script" else ()
    if any(each.cell.gives(match.form) for each in rivals):
        return None
    for rival in sorted(rivals, key=lambda each: len(each.cell.row.terms ^ cell.row.terms)):
        is_named = _is_comparable(claim, cell, rival) and not _is_denied(claim, rival)
        if is_named and _is_meant(claim, rival, others):
            return given_for_another(rival.own_label, rival.label, rival.cell.text)
    return None


def given_for_another(own_label: str, named: str, meant: str) -> str:
    """The contradiction's message. `meant` is the figure for the label that the answer `named`."""
    return f'the source gives it for "{own_label}"; for "{named}" it has {meant}'


def _is_a_term_of(rival: Rival, match: Match, cell: Cell) -> bool:
    """The query's `cars + vans AS fleet` may well be called `cars and vans`."""
    if match.origin.kind != "query":
        return False
    parts = expression_of(match.origin.detail, cell.heading).split("+")
    return len(parts) > 1 and any(rival.terms <= terms(each) for each in parts)


def _is_denied(claim: Claim, rival: Rival) -> bool:
    """After `no`, a label names what a figure is not about, unless it is `no shows` itself."""
    # In `it grew in 2024 from 120`, the figure is that of the period before.
    if claim.left.strip(" *").endswith(" from") and has_a_date(" ".join(rival.terms).title()):
        return True
    if (beaten := _BEATEN.search(claim.left)) and rival.terms <= terms(beaten[1]):
        return True
    # The `non` of a heading such as `non-members` denies nothing about a row.
    if claim.is_cell and rival.terms.isdisjoint(terms(claim.quantity.heading)):
        claim = replace(claim, quantity=structs.replace(claim.quantity, heading=""))
    # In `North is ahead: 120 units`, the clause before the colon denies nothing that follows.
    is_named_next = claim.is_prose and ": " in claim.left and rival.terms <= terms(claim.right)
    words = terms(f"{claim.left.rpartition(': ')[2]} {claim.right}")
    return bool((words if is_named_next else claim.near) & CONTRAST_WORDS - (rival.terms & {"no"}))


def _is_comparable(claim: Claim, cell: Cell, rival: Rival) -> bool:
    """Whether the two cells could be confused. Outside a table, a count and an amount can't."""
    if rival.cell.numeral is None:
        return False
    if claim.quantity.numeral.percent and _is_only_rate(cell, rival):
        return False
    is_alike = (
        len({"." in each.text.rstrip(",").removesuffix(".0") for each in (cell, rival.cell)}) == 1
    )
    return is_alike or bool(cell.heading) or cell.row.is_table or claim.is_cell


def _is_only_rate(cell: Cell, rival: Rival) -> bool:
    """`63% survived` is the column `rate`, though another column counts those who survived."""
    is_count = rival.cell.text.isdigit() and "." in cell.text
    return "percent" in rival.own_terms or (is_count and bool(rival.own_terms & RATE_WORDS))


def _is_meant(claim: Claim, rival: Rival, others: Sequence[Claim]) -> bool:
    """Whether the rival's label refers to this number, and not to the rival's own figure."""
    stated = [e for e in others if e is not claim and rival.cell.gives(e.quantity)]
    if any(rival.is_own_named(e.near) and not rival.terms <= e.near for e in stated):
        return True
    # In `North (120)`, nothing else is said of the number.
    is_bare = claim.left.endswith("(") and claim.near - FILLER_WORDS == rival.terms
    if is_bare and claim.is_prose and rival.terms <= rival.cell.row.terms:
        return not any(e.near == claim.near for e in stated)
    # A table elsewhere doesn't explain why the prose names the rival. But 5 may be a new count.
    if claim.is_prose and significant_digits(claim.quantity.numeral.value) > 2:
        stated = [each for each in stated if not each.is_cell]
    is_explained = any(rival.terms <= e.near or e.sentence is claim.sentence for e in stated)
    if claim.is_cell and is_explained:
        is_explained = any(rival.terms <= each.near for each in stated)
    # In `$40 on travel, with the rest on food`, the words after `travel` are about another figure.
    is_named_next = not claim.is_cell and rival.terms <= terms(" ".join(claim.right.split()[:2]))
    words = terms(f"{claim.sentence.block.lead} {claim.opening}") if is_named_next else claim.around
    return not (is_explained or rival.is_own_named(words))
