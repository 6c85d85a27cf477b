"""A percentage that follows from nearby figures by a common mistake, and not as its words say.

It may come from any source. The mistaken formula must fit, and the right one must not.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.direction_words import (
    comparison_after,
    direction_of,
    start_and_end,
)
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import CHANGE_WORDS, FILLER_WORDS, MARGIN_WORDS
from tallystick.receipts.match.traced import Finding, Traced

_NEIGHBOURS = 6
_WIDEST_ROW = 10
_CHANCE = 0.03
"""The highest acceptable probability that a right percentage fits a mistaken formula."""

_RELATIVE = lazy_pattern(r"[\s*]*(?:(?:more|less) (?:likely|often)|higher|lower)\b")
_A_SHARE = lazy_pattern(r"(?i)\b(?:rate|share|of (?:all|the total))\b")


def doubtful_percentages(numbers: Sequence[Traced]) -> Iterator[Finding]:
    for at, number in enumerate(numbers):
        if not (number.is_percent and number.number.source and number.value):
            continue
        around = numbers[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
        block = number.claim.sentence.block
        beside = [e for e in around if e is not number and e.claim.sentence.block is block]
        own = [each for each in beside if each.claim.sentence is number.claim.sentence]
        reason = _points_or_percent(number, own) or _wrong_base(number, own)
        if reason := reason or _share_of_the_rest(number, beside):
            yield number, reason


def _wrong_base(change: Traced, own: Sequence[Traced]) -> str | None:
    """Warns if a change fits only when divided by its end value rather than its start value."""
    direction, cell = _direction(change), change.cell
    words = change.claim.around | terms(cell.key if cell else "")
    if not direction or words & MARGIN_WORDS or change.quantity.is_in_points:
        return None
    if change.claim.right.lstrip("* ").startswith("of "):
        return None
    levels = _levels(change, own)
    pairs = [start_and_end(direction, *pair) for pair in combinations(sorted(levels), 2)]
    if any(_fits(change, (end - start) / start * 100) for start, end in pairs):
        return None
    slips = {(end - start) / end * 100: (start, end) for start, end in pairs}
    found = next((each for each in slips if _fits(change, each)), None)
    if found and (change.formula or change.odds_of_fitting(slips) <= _CHANCE):
        start, end = slips[found]
        # In a table of variances, a plus may only mean that spending stayed under its budget.
        if change.quantity.written_sign and levels.index(end) < levels.index(start):
            return None
        right = abs(end - start) / start
        return f"it is divided by {end:,.10g}; against {start:,.10g} the change is {right:.1%}"
    return None


def _levels(change: Traced, own: Sequence[Traced]) -> list[float]:
    """The positive figures that the change may be computed from, in text or row order."""
    figures = sorted(change.leaves if change.formula else own, key=lambda e: e.claim.column)
    found = [each.floats.exact for each in figures if not each.is_percent]
    cell = change.cell
    if cell and len(cell.row.figures) <= _WIDEST_ROW:
        found += [float(e.numeral.value) for e in cell.row_cells if e.numeral and e != cell]
    return [each for each in dict.fromkeys(found) if each > 0]


def _points_or_percent(gap: Traced, own: Sequence[Traced]) -> str | None:
    """From 4% to 5% is one percentage point, and 25% more."""
    figures = gap.formula.operands if gap.formula else own
    rates = [each for each in figures if each.is_percent and each.floats.shown > 0]
    if len(rates) != 2 or any(map(_direction, rates)):
        # Rates that themselves rise or fall are a list of changes, not the two ends of one.
        return None
    pairs = list(permutations(rates, 2))
    in_points = [pair for pair in pairs if _may_give(gap, pair, lambda a, b: a - b)]
    relative = [pair for pair in pairs if _may_give(gap, pair, lambda a, b: (a - b) / b * 100)]
    if gap.quantity.is_in_points:
        if relative and not in_points:
            points = abs(rates[0].floats.exact - rates[1].floats.exact)
            return f"it is the relative change; in percentage points the gap is {points:.2g}"
    elif in_points and not relative and _RELATIVE.match(gap.claim.right):
        low, high = sorted(each.floats.exact for each in rates)
        change = (high - low) / (high if _direction(gap) < 0 else low)
        return f"it is a gap in percentage points; the relative difference is {change:.1%}"
    return None


def _share_of_the_rest(rate: Traced, beside: Sequence[Traced]) -> str | None:
    """Of 200 calls, 40 were missed and 160 taken. That makes a miss rate of 20%, and not 25%."""
    claim = rate.claim
    words = f"{claim.sentence.label} {claim.left} {claim.right}"
    if not _A_SHARE.search(words) or _direction(rate) or claim.near & {*CHANGE_WORDS, "per"}:
        return None
    counts = [each for each in beside if _is_count(each)]
    wholes = {each.value: each for each in counts}
    for part, rest in permutations(counts, 2):
        whole = wholes.get(part.value + rest.value)
        # A whole that comes last is a base plus an addition, such as a price with tax.
        if whole and beside.index(whole) > beside.index(rest):
            continue
        is_its_own = resemble(terms(part.claim.right) - FILLER_WORDS, claim.near)
        if whole and is_its_own and _fits(rate, part.floats.shown / rest.floats.shown * 100):
            right = part.floats.shown / whole.floats.shown
            if not (_fits(rate, right * 100) or resemble(terms(rest.claim.right), claim.near)):
                return (
                    f"it is a share of {rest.quantity.text}; of all {whole.value} it is {right:.1%}"
                )
    return None


def _direction(number: Traced) -> int:
    """The direction shown by the number's sign, a verb or a comparison like `below the peak`."""
    claim = number.claim
    return claim.quantity.written_sign or direction_of(claim) or comparison_after(claim)


def _is_count(number: Traced) -> bool:
    numeral = number.quantity.numeral
    return numeral.value > 0 and not (numeral.value % 1 or numeral.percent or numeral.currency)


def _fits(number: Traced, result: float) -> bool:
    return number.rounds_from(result) or number.rounds_from(-result)


def _may_give(
    number: Traced, pair: tuple[Traced, Traced], work: Callable[[float, float], float]
) -> bool:
    """Whether any values that round to the pair would produce the number."""
    results = [work(a, b) for a in pair[0].bounds[0] for b in pair[1].bounds[0] if b > 0]
    low, high = sorted(map(abs, number.bounds[0]))
    return bool(results) and min(results) <= high and low <= max(results)
