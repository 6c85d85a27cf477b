"""Which formulas the words around a number allow. Any other could only fit by chance."""

import math
import re
from collections.abc import Callable

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.direction_words import (
    comparison_after,
    direction_of,
    direction_said_last,
    start_and_end,
)
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import CUES, FILLER_WORDS, LESS, MORE, ROSE, any_of
from tallystick.receipts.match.derived.operations import CHANGE, DIFFERENCE, MARGIN, RATES, SHARE
from tallystick.receipts.match.derived.trial_formula import TrialFormula
from tallystick.receipts.match.traced import Traced

_COMPARED_WITH = lazy_pattern(rf"(?i)\b(?:{MORE}|{LESS})(?: than)?(?: the| its)? ([a-z]+)")
_GROWTH = lazy_pattern(rf"(?i)\b(?:{ROSE}|more|return)\b(?! to\b)")


def cued_families(target: Traced) -> set[str]:
    """The kinds of arithmetic that the words about the number suggest."""
    claim = target.claim
    words = f"{claim.sentence.label} {target.quantity.heading} {claim.left} {claim.right}"
    cued = {name for name, cue in CUES.items() if any_of(cue).search(words)}
    if target.quantity.is_in_points:
        return cued | {"difference"}
    if not target.is_percent:
        return cued
    if _is_called_a_share(target):
        return cued | {"ratio"}
    # A percentage is a share, unless the words speak of a change.
    is_change = "difference" in cued or target.quantity.written_sign
    if is_change and not claim.near.isdisjoint({"rate", "share"}):
        # A refund rate is a share, and a growth rate is a change.
        return cued | {"change", "ratio"}
    return cued | {"change" if is_change else "ratio"}


def is_plausible(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    return not any(rules_out(target, trial, cued) for rules_out in _OBJECTIONS)


def _is_called_a_share(target: Traced) -> bool:
    """As in `31% of all visits`, and `929 of them (83%)`."""
    quantity = target.quantity
    return bool(
        re.match(r"\** of\b", quantity.after) or re.search(r"\bof \w+ \(\**\Z", quantity.before)
    )


def _mean_called_a_total(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    claim = target.claim
    is_called_a_total = claim.sentence.is_total and not claim.is_cell
    return trial.operation.family == "mean" and is_called_a_total and "mean" not in claim.around


def _markup_called_a_margin(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """A margin is a share of the income, and not of the cost."""
    if not ("margin" in cued and trial.operation in (SHARE, CHANGE)):
        return False
    if trial.operation is CHANGE:
        return not direction_of(target.claim)
    whole = trial.arguments[1][0]
    key = whole.cell.key if whole.cell else ""
    return "cost" in whole.claim.near | terms(key) and "revenue" not in whole.claim.near


def _arithmetic_on_unquoted_rates(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """Rates are seldom added up or divided, so one that the text leaves out fits by chance."""
    if not (target.is_percent and any(each.is_unquoted for each in trial.operands)):
        return False
    if trial.operation.family == "ratio":
        return all(0 < each.floats.exact < 1 for each in trial.operands)
    return trial.operation.family == "sum" and "sum" not in cued


def _change_the_other_way(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """A fall is measured from the larger figure, and a rise from the smaller."""
    if trial.operation.family != "change":
        return False
    direction = direction_of(target.claim)
    if target.claim.left.endswith("("):
        # In `down 20 (25%)`, the word goes for both figures.
        direction = direction or direction_said_last(target.claim.left)
    return any(result * direction < 0 for result in trial.results())


def _signed_against_its_part(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """`300 fewer` can't be the numerator of a change of `+12%`."""
    if trial.template != SHARE.template or not target.quantity.text.startswith("+"):
        return False
    part = trial.operands[0].claim
    return direction_of(part) < 0 or comparison_after(part) < 0


def _ends_on_the_wrong_side(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """In `fell by 36 to 412`, the figure that the answer leaves out must be the larger."""
    if trial.operation is not DIFFERENCE or len(trial.operands) != 2:
        return False
    end, start = sorted(trial.operands, key=lambda each: each.is_unquoted)
    is_next = end.claim.sentence is target.claim.sentence and end.claim.left.split()[-1:] == ["to"]
    if not (is_next and start.is_unquoted and min(end.value, start.value) > 0):
        return False
    return (end.value - start.value) * direction_of(target.claim) < 0


def _change_as_a_share_of_its_end(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """A fall of 20 from 100 to 80 is 20%, and not 25%."""
    if trial.template != SHARE.template:
        return False
    change, base = trial.operands
    if change.formula:
        ends = [each.floats.exact for each in change.formula.operands]
    else:
        ends = [float(each.numeral.value) for _, each in change.basis.operands]
    if len(ends) != 2 or not math.isclose(abs(ends[0] - ends[1]), abs(change.floats.exact)):
        return False
    direction = -1 if change.value < 0 else direction_said_last(change.claim.left)
    return bool(direction) and start_and_end(direction, *ends)[1] == base.floats.exact


def _change_from_the_wrong_side(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """In `10% over budget`, the budget is the base."""
    if trial.operation is not CHANGE:
        return False
    compared = terms(
        " ".join(_COMPARED_WITH.findall(f"{target.quantity.before} {target.quantity.after}"))
    )
    first, base = (
        terms(e.cell.key if e.cell else e.quantity.heading) - FILLER_WORDS
        for e, *_ in trial.arguments
    )
    return bool((first - base) & compared) and not base & compared


def _change_called_a_share(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    return trial.operation is CHANGE and _is_called_a_share(target)


def _margin_with_a_sign(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """A change is measured from its start. Only a margin is a share of the first figure."""
    is_signed = target.quantity.text.startswith("+")
    return trial.operation is MARGIN and is_signed and "margin" not in cued


def _multiple_called_growth(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """Three times as much is 200% more, and not 300%. A gain may be 300% of its start, though."""
    if not (trial.template == SHARE.template and target.floats.shown > 100):
        return False
    claim, part = target.claim, trial.operands[0]
    is_difference = part.formula and " - " in part.formula.template
    is_gain = is_difference or _GROWTH.search(" ".join(part.claim.left.split()[-3:]))
    before = claim.left if len(claim.left.split()) > 2 else target.quantity.before[-40:]
    return not is_gain and bool(_GROWTH.search(f"{before} {claim.right} {target.quantity.heading}"))


def _sum_called_a_range(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """From -5 to 20 is 25, and not 15."""
    is_sum = trial.template == "{0} + {1}"
    return is_sum and cued == {"difference"} and min(e.floats.shown for e in trial.operands) < 0


def _count_added_to_money(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """Beside `$158`, a small whole number with no currency counts something."""
    quoted = [each.quantity for each in trial.operands if not each.is_unquoted]
    bare = (each.text for each in quoted if not each.numeral.currency)
    is_priced = target.has_currency and any(e.numeral.currency for e in quoted)
    has_count = any(each.isdigit() and len(each) < 3 for each in bare)
    return trial.operation.is_additive and is_priced and has_count


def _rate_of_its_own_base(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """If 79% is 790 of 1,000, then the rest is `1,000 - 790`, and not 21% of 1,000."""
    if trial.operation not in RATES:
        return False
    base, share = trial.operands[0], trial.operands[-1].formula
    if not (share and share.template == SHARE.template):
        return False
    return share.operands[1].value == base.value


def _term_that_changes_nothing(target: Traced, trial: TrialFormula, cued: set[str]) -> bool:
    """Adding 0.001 to a figure only repeats the figure, perhaps under another label or sign."""
    sizes = (abs(each[0].floats.exact) for each in trial.arguments if len(each) == 1)
    is_quoted = any(target.rounds_from(size) or target.rounds_from(-size) for size in sizes)
    return trial.operation.is_additive and is_quoted


_OBJECTIONS: tuple[Callable[[Traced, TrialFormula, set[str]], bool], ...] = (
    _mean_called_a_total,
    _markup_called_a_margin,
    _arithmetic_on_unquoted_rates,
    _change_the_other_way,
    _signed_against_its_part,
    _ends_on_the_wrong_side,
    _change_as_a_share_of_its_end,
    _change_from_the_wrong_side,
    _change_called_a_share,
    _margin_with_a_sign,
    _multiple_called_growth,
    _sum_called_a_range,
    _count_added_to_money,
    _rate_of_its_own_base,
    _term_that_changes_nothing,
)
