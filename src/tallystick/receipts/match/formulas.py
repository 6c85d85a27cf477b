"""The formulas that may give one number from others, as far as their kinds allow."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import combinations, permutations
from typing import Literal

from tallystick.receipts.extract.numerals import CURRENCY_CODES
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import PERIODS
from tallystick.receipts.match.traced import Formula, Traced

Kind = Literal["money", "percent", "count", "plain"]

_LONGEST_RUN = 8
_LARGEST_COUNT = 1000
_OPERATORS = str.maketrans({"×": "*", "x": "*", "÷": "/", "−": "-", "–": "-"})
_OPERATOR = re.compile(r"(?<![^\W\d])x(?!\w)|[×÷−–]")
_BETWEEN = re.compile(r"(?P<close>\)*)[^-+*/()=]{0,30}?(?P<op>[-+*/])\s*(?P<open>\(*)[^-+*/()=]*")
_CURRENCY_SIGN = re.compile(rf"[$€£¥₹]|\b(?:{CURRENCY_CODES})\b")
_ASIDE = re.compile(r"\([^0-9()=]*\)|\*\*|\\times|\\")
_FROM_CELSIUS = (("{0} * 1.8 + 32", lambda x: x * 1.8 + 32), ("{0} * 1.8", lambda x: x * 1.8))
_FROM_FAHRENHEIT = (
    ("({0} - 32) / 1.8", lambda x: (x - 32) / 1.8),
    ("{0} / 1.8", lambda x: x / 1.8),
)


@dataclass(frozen=True, slots=True)
class Candidate:
    """`work` does what `template` says, in floats, which are quick enough to try thousands."""

    family: str
    template: str
    operands: tuple[Traced, ...]
    work: Callable[..., float]

    def results(self) -> list[float]:
        """From the operands as they are shown, and as their sources have them."""
        try:
            return [self.work(*(each.floats[at] for each in self.operands)) for at in (0, 1)]
        except (ArithmeticError, ValueError):
            return []

    @property
    def formula(self) -> Formula:
        return Formula(self.template, self.operands, self.results()[1])

    def fits(self, target: Traced) -> bool:
        results = self.results()
        return any(low <= each <= high for each in results for low, high in target.bounds)


def kind_of(number: Traced) -> Kind:
    """A count is a number that needed no source, such as the 3 of `3 months`."""
    numeral = number.quantity.numeral
    if numeral.percent or numeral.currency:
        return "percent" if numeral.percent else "money"
    return "count" if number.is_excused else "plain"


def candidates(target: Traced, numbers: Sequence[Traced]) -> Iterator[Candidate]:
    yield from pairs(target, numbers)
    if "margin" in target.claim.near:
        yield from margins(target, numbers)
    for kind in ("money", "percent", "plain"):
        like = tuple(each for each in numbers if kind_of(each) == kind)
        for first in range(len(like)):
            for last in range(first + 3, min(len(like), first + _LONGEST_RUN) + 1):
                if _stand_together(like[first:last]):
                    yield from total(target, like[first:last])
        if not _stand_together(like):
            continue
        yield from total_and_mean(target, like)
        for each in like if len(like) > 1 else ():
            yield from share(target, each, like)


def pairs(target: Traced, numbers: Sequence[Traced]) -> Iterator[Candidate]:
    kind = kind_of(target)
    for a, b in combinations(numbers, 2):
        kinds = [kind_of(a), kind_of(b)]
        if _can_add(target, a) and _can_add(target, b):
            yield Candidate("sum", "{0} + {1}", (a, b), lambda x, y: x + y)
        if "percent" not in (kind, *kinds) and kinds.count("money") == (kind == "money"):
            yield Candidate("product", "{0} * {1}", (a, b), lambda x, y: x * y)
    for a, b in permutations(numbers, 2):
        first, second = kind_of(a), kind_of(b)
        is_alike = _can_add(a, b)
        if _can_add(target, a) and _can_add(target, b):
            yield Candidate("difference", "{0} - {1}", (a, b), lambda x, y: x - y)
        # A sentence may give the currency sign to only one of a part and its whole.
        if kind == "percent" and (is_alike or {first, second} == {"money", "plain"}):
            yield Candidate("ratio", "{0} / {1} * 100", (a, b), lambda x, y: x / y * 100)
            yield Candidate(
                "change", "({0} - {1}) / {1} * 100", (a, b), lambda x, y: (x - y) / y * 100
            )
        elif kind != "percent" and second == "percent" and _can_add(target, a):
            yield Candidate("product", "{0} * {1} / 100", (a, b), lambda x, y: x * y / 100)
            yield Candidate("sum", "{0} * (1 + {1} / 100)", (a, b), lambda x, y: x * (1 + y / 100))
            yield Candidate(
                "difference", "{0} * (1 - {1} / 100)", (a, b), lambda x, y: x * (1 - y / 100)
            )
        elif (kind == "plain" and (is_alike or first == second)) or (
            _can_add(target, a) and second in ("plain", "count")
        ):
            yield Candidate("ratio", "{0} / {1}", (a, b), lambda x, y: x / y)
    for a in numbers:
        if kind == kind_of(a) == "percent":
            yield Candidate("difference", "100 - {0}", (a,), lambda x: 100 - x)


def margins(target: Traced, numbers: Sequence[Traced]) -> Iterator[Candidate]:
    """What is left of an income after a cost, as a share of the income."""
    for a, b in permutations(numbers, 2) if kind_of(target) == "percent" else ():
        if kind_of(a) != "percent" and _can_add(a, b):
            yield Candidate(
                "ratio", "({0} - {1}) / {0} * 100", (a, b), lambda x, y: (x - y) / x * 100
            )


def with_one(target: Traced, one: Traced, others: Sequence[Traced]) -> Iterator[Candidate]:
    """Those in which `one` comes first, as the part does in a share."""
    for other in others:
        if other is not one:
            yield from (each for each in pairs(target, [one, other]) if each.operands[0] is one)


def rest_of(target: Traced, column: Sequence[Traced]) -> Iterator[Candidate]:
    """A row for all the others: the column's total, less its other rows."""
    whole = max(column, key=lambda each: each.floats)
    if parts := tuple(each for each in column if each is not whole):
        yield from (
            each for each in of_a_sum(target, parts, [whole]) if each.family == "difference"
        )


def per_period(target: Traced, numbers: Sequence[Traced]) -> Iterator[Candidate]:
    """A month's figure as a year's, and the like, where the words name the period."""
    periods = target.claim.near | terms(" ".join(target.quantity.after.split()[:3]))
    times = {n for word, factors in PERIODS.items() if word in periods for n in factors}
    for each in numbers:
        for n in times if _can_add(target, each) else ():
            yield Candidate("product", f"{{0}} * {n}", (each,), partial(operator.mul, n))
            yield Candidate("ratio", f"{{0}} / {n}", (each,), partial(operator.mul, 1 / n))


def in_other_units(target: Traced, numbers: Sequence[Traced]) -> Iterator[Candidate]:
    """As in `35 minutes (2,080 seconds)`. A temperature may be a level or a difference."""
    if not (mine := target.quantity.unit):
        return
    for each in numbers:
        theirs = each.quantity.unit
        if not (theirs and theirs != mine and theirs[0] == mine[0]):
            continue
        if mine[0] == "temperature":
            for template, convert in _FROM_CELSIUS if theirs[1] == "1" else _FROM_FAHRENHEIT:
                yield Candidate("ratio", template, (each,), convert)
        else:
            template = f"{{0}} * {Decimal(theirs[1]):f} / {Decimal(mine[1]):f}"
            work = partial(operator.mul, float(theirs[1]) / float(mine[1]))
            yield Candidate(
                "ratio", template.replace("* 1 /", "/").removesuffix(" / 1"), (each,), work
            )


def of_a_sum(
    target: Traced, parts: tuple[Traced, ...], wholes: Sequence[Traced]
) -> Iterator[Candidate]:
    """The share of a whole that some parts make up, and what they leave of it."""
    yield from total(target, parts)
    added, last = " + ".join(_fields(len(parts))), f"{{{len(parts)}}}"
    for whole in wholes:
        if _can_add(whole, parts[0]) and whole.floats[0] > sum(each.floats[0] for each in parts):
            operands = (*parts, whole)
            if kind_of(target) == "percent" != kind_of(whole):
                template = f"({added}) / {last} * 100"
                yield Candidate(
                    "ratio", template, operands, lambda *n: math.fsum(n[:-1]) / n[-1] * 100
                )
            elif _can_add(target, whole):
                yield Candidate(
                    "difference",
                    f"{last} - ({added})",
                    operands,
                    lambda *n: n[-1] - math.fsum(n[:-1]),
                )


def of_two_sums(
    target: Traced, one: tuple[Traced, ...], other: tuple[Traced, ...]
) -> Iterator[Candidate]:
    yield from total(target, (*one, *other))
    one, other = sorted((one, other), key=lambda parts: -sum(each.floats[1] for each in parts))
    fields, cut = _fields(len(one) + len(other)), len(one)
    first, second = " + ".join(fields[:cut]), " + ".join(fields[cut:])
    if kind_of(target) == "percent":
        template = f"({second}) / ({first}) * 100"
        yield Candidate(
            "ratio", template, (*one, *other), lambda *n: sum(n[cut:]) / sum(n[:cut]) * 100
        )
    else:
        template = f"({first}) - ({second})"
        yield Candidate(
            "difference", template, (*one, *other), lambda *n: sum(n[:cut]) - sum(n[cut:])
        )


def share_of_sum(target: Traced, part: Traced, whole: tuple[Traced, ...]) -> Iterator[Candidate]:
    if kind_of(target) == "percent" != kind_of(part):
        template = f"{{0}} / ({' + '.join(_fields(len(whole) + 1)[1:])}) * 100"
        yield Candidate("ratio", template, (part, *whole), lambda x, *n: x / math.fsum(n) * 100)


def at_scales(candidates: Iterable[Candidate], scales: set[int]) -> Iterator[Candidate]:
    """Each as it is, and also in full where its source counts in thousands, say."""
    for candidate in candidates:
        yield candidate
        if candidate.family in ("sum", "difference") and all(
            e.is_unquoted for e in candidate.operands
        ):
            for factor in (10**scale for scale in scales):
                work = partial(_times, factor, candidate.work)
                yield Candidate(
                    candidate.family, f"({candidate.template}) * {factor}", candidate.operands, work
                )


def total(target: Traced, numbers: tuple[Traced, ...]) -> Iterator[Candidate]:
    if len(numbers) > 1 and _can_add(target, numbers[0]):
        yield Candidate("sum", " + ".join(_fields(len(numbers))), numbers, lambda *n: math.fsum(n))


def total_and_mean(target: Traced, numbers: tuple[Traced, ...]) -> Iterator[Candidate]:
    for added in total(target, numbers):
        yield added
        if len(numbers) > 2 or "mean" in target.claim.near:
            mean = f"({added.template}) / {len(numbers)}"
            yield Candidate("mean", mean, numbers, lambda *n: math.fsum(n) / len(n))


def share(target: Traced, part: Traced, whole: tuple[Traced, ...]) -> Iterator[Candidate]:
    if kind_of(target) == "percent" and kind_of(part) != "percent":
        at = whole.index(part)
        template = f"{{{at}}} / ({' + '.join(_fields(len(whole)))}) * 100"
        yield Candidate("ratio", template, whole, lambda *n: n[at] / math.fsum(n) * 100)


def written(text: str, target: Traced, own: Sequence[Traced]) -> Formula | None:
    """The text's own formula, as in `($152 + $30) × 2 = $364`, if it is right."""
    before = [each for each in own if each.quantity.numeral.start < target.quantity.numeral.start]
    gaps = [
        _between(text[a.quantity.numeral.end : b.quantity.numeral.start])
        for a, b in zip(before, [*before[1:], target], strict=False)
    ]
    if len(gaps) < 2 or not re.search("[=≈]", gaps[-1]):
        return None
    pieces = ["{}" + ")" * gaps[-1].count(")")]
    for gap in reversed(gaps[:-1]):
        if not (found := _BETWEEN.fullmatch(gap)):
            break
        pieces.append(f"{{}}{found['close']} {found['op']} {found['open']}")
    operands = tuple(before[-len(pieces) :])
    fields = (
        f"({field} / 100)" if kind_of(each) == "percent" != kind_of(target) else field
        for field, each in zip(_fields(len(operands)), operands, strict=True)
    )
    template = "".join(reversed(pieces)).format(*fields)
    formula = Formula("(" * (template.count(")") - template.count("(")) + template, operands)
    result = formula.result([each.quantity.numeral.value for each in operands])
    is_right = result is not None and any(result in span for span in target.quantity.spans)
    return formula if is_right and len(operands) > 1 else None


def _times(factor: int, work: Callable[..., float], *numbers: float) -> float:
    return work(*numbers) * factor


def _stand_together(numbers: Sequence[Traced]) -> bool:
    """In one sentence, or in one list or table."""
    sentences = (each.claim.sentence for each in numbers)
    places = {each if each.block.kind == "prose" else each.block for each in sentences}
    return len(places) == 1 and all(_can_add(numbers[0], each) for each in numbers)


def _between(gap: str) -> str:
    gap = _ASIDE.sub(lambda found: "*" * ("times" in found[0]), gap)
    return _OPERATOR.sub(lambda sign: sign[0].translate(_OPERATORS), gap)


def _can_add(one: Traced, other: Traced) -> bool:
    """A table may leave the currency sign to its heading, or give it only to the total."""
    kinds = {kind_of(one), kind_of(other)}
    in_table = one.claim.is_cell or other.claim.is_cell
    is_bare_money = in_table and any(each.quantity.numeral.value % 1 for each in (one, other))
    if kinds == {"money", "plain"}:
        is_headed = any(_CURRENCY_SIGN.search(each.quantity.heading) for each in (one, other))
        return is_bare_money or is_headed or one.is_unquoted or other.is_unquoted
    if kinds == {"percent", "plain"}:
        # A gap between percentages is given in points.
        return one.is_unquoted or other.is_unquoted or "point" in one.claim.near
    if not kinds <= {"plain", "count"}:
        return len(kinds) == 1
    mine, theirs = one.quantity.numeral, other.quantity.numeral
    if mine.unit and theirs.unit:
        return mine.unit == theirs.unit
    # A count is not added to a measurement, unless both stand in one table.
    is_count = any("." not in each.quantity.text for each in (one, other))
    is_mixed = is_count and any(each.value * 2 % 1 for each in (mine, theirs))
    is_large = max(mine.value, theirs.value) > _LARGEST_COUNT
    is_tabled = (one.claim.is_cell and other.claim.is_cell) or other.is_unquoted
    return not is_mixed or is_tabled or is_large


def _fields(count: int) -> list[str]:
    return [f"{{{at}}}" for at in range(count)]
