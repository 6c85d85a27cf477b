"""Which formulas the words around a number allow. Any other could only fit by chance."""

import re
from collections.abc import Callable

from tallystick.receipts.extract.direction_words import (
    direction_of,
    direction_said_last,
    start_and_end,
)
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import CUES, ROSE
from tallystick.receipts.match.formulas import Candidate, kind_of
from tallystick.receipts.match.traced import Traced

_SHARE = "{0} / {1} * 100"
_GROWTH = re.compile(rf"(?i)\b(?:{ROSE}|more|return)\b(?! to\b)")


def cued_families(target: Traced) -> set[str]:
    """The kinds of arithmetic that its own words speak of."""
    claim = target.claim
    words = f"{claim.sentence.label} {target.quantity.heading} {claim.left} {claim.right}"
    cued = {name for name, cue in CUES.items() if re.search(rf"(?i)\b(?:{cue})\b", words)}
    if kind_of(target) != "percent":
        return cued
    if _is_called_a_share(target):
        return cued | {"ratio"}
    # It is a share, unless the words speak of a change.
    is_change = "difference" in cued or target.quantity.text.startswith(("+", "-", "−"))
    if is_change and not claim.near.isdisjoint({"rate", "share"}):
        # A refund rate is a share, and a growth rate is a change.
        return cued | {"change", "ratio"}
    return cued | {"change" if is_change else "ratio"}


def is_plausible(target: Traced, candidate: Candidate, cued: set[str]) -> bool:
    return not any(rules_out(target, candidate, cued) for rules_out in _OBJECTIONS)


def _is_called_a_share(target: Traced) -> bool:
    """As in `31% of all visits`, and `929 of them (83%)`."""
    quantity = target.quantity
    return bool(
        re.match(r"\** of\b", quantity.after) or re.search(r"\bof \w+ \(\**\Z", quantity.before)
    )


def _mean_called_a_total(target: Traced, candidate: Candidate, cued: set[str]) -> bool:
    claim = target.claim
    is_called_a_total = claim.sentence.is_total and not claim.is_cell
    return candidate.family == "mean" and is_called_a_total and "mean" not in claim.around


def _markup_called_a_margin(target: Traced, candidate: Candidate, cued: set[str]) -> bool:
    """A margin is a share of the income, and not of the cost."""
    if not ("margin" in target.claim.near and candidate.template.endswith("/ {1} * 100")):
        return False
    whole = candidate.operands[1]
    key = whole.match.cell.key if whole.match and whole.match.cell else ""
    return "cost" in whole.claim.near | terms(key) and "revenue" not in whole.claim.near


def _arithmetic_on_unquoted_rates(target: Traced, candidate: Candidate, cued: set[str]) -> bool:
    """Rates are seldom added up or divided, so one that the text leaves out fits by chance."""
    if not (kind_of(target) == "percent" and any(each.is_unquoted for each in candidate.operands)):
        return False
    if candidate.family == "ratio":
        return all(0 < each.floats[1] < 1 for each in candidate.operands)
    return candidate.family == "sum" and "sum" not in cued


def _change_the_other_way(target: Traced, candidate: Candidate, cued: set[str]) -> bool:
    """A fall is measured from the larger figure, and a rise from the smaller."""
    if candidate.family != "change":
        return False
    direction = direction_of(target.claim)
    if target.claim.left.endswith("("):
        # In `down 20 (25%)`, the word goes for both figures.
        direction = direction or direction_said_last(target.claim.left)
    return any(result * direction < 0 for result in candidate.results())


def _change_as_a_share_of_its_end(target: Traced, candidate: Candidate, cued: set[str]) -> bool:
    """A fall of 20 from 100 to 80 is 20%, and not 25%."""
    if candidate.template != _SHARE:
        return False
    change, base = candidate.operands
    if not (change.formula and change.formula.template == "{0} - {1}"):
        return False
    direction = direction_said_last(change.claim.left)
    _, end = start_and_end(direction, *(each.floats[1] for each in change.formula.operands))
    return bool(direction) and end == base.floats[1]


def _multiple_called_growth(target: Traced, candidate: Candidate, cued: set[str]) -> bool:
    """Three times as much is 200% more, and not 300%. A gain may be 300% of its start, though."""
    if not (candidate.template == _SHARE and target.floats[0] > 100):
        return False
    claim, part = target.claim, candidate.operands[0]
    is_difference = part.formula and " - " in part.formula.template
    is_gain = is_difference or _GROWTH.search(" ".join(part.claim.left.split()[-3:]))
    before = claim.left if len(claim.left.split()) > 2 else target.quantity.before[-40:]
    return not is_gain and bool(_GROWTH.search(f"{before} {claim.right} {target.quantity.heading}"))


def _sum_called_a_range(target: Traced, candidate: Candidate, cued: set[str]) -> bool:
    """From -5 to 20 is 25, and not 15."""
    is_sum = candidate.template == "{0} + {1}"
    return is_sum and cued == {"difference"} and min(e.floats[0] for e in candidate.operands) < 0


_OBJECTIONS: tuple[Callable[[Traced, Candidate, set[str]], bool], ...] = (
    _mean_called_a_total,
    _markup_called_a_margin,
    _arithmetic_on_unquoted_rates,
    _change_the_other_way,
    _change_as_a_share_of_its_end,
    _multiple_called_growth,
    _sum_called_a_range,
)
