"""The arithmetic that an answer may do, and the kinds of figure that allow each operation."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache
from typing import Literal, NamedTuple

from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import PERIODS
from tallystick.receipts.match.traced import Traced

Kind = Literal["money", "percent", "count", "plain", "unknown"]


class Operation(NamedTuple):
    """`family` is what a sentence would call it, and `work` does what `template` says."""

    name: str
    family: str
    template: str
    work: Callable[..., float]

    @property
    def is_additive(self) -> bool:
        return self.name in ("sum", "difference")


SUM = Operation("sum", "sum", "{0} + {1}", lambda a, b: a + b)
DIFFERENCE = Operation("difference", "difference", "{0} - {1}", lambda a, b: a - b)
PRODUCT = Operation("product", "product", "{0} * {1}", lambda a, b: a * b)
RATIO = Operation("ratio", "ratio", "{0} / {1}", lambda a, b: a / b)
SHARE = Operation("share", "ratio", "{0} / {1} * 100", lambda a, b: a / b * 100)
CHANGE = Operation("change", "change", "({0} - {1}) / {1} * 100", lambda a, b: (a - b) / b * 100)
MARGIN = Operation("margin", "margin", "({0} - {1}) / {0} * 100", lambda a, b: (a - b) / a * 100)
SHARE_OF_TWO = Operation(
    "share of two", "ratio", "{0} / ({0} + {1}) * 100", lambda a, b: a / (a + b) * 100
)
RATES = (
    Operation("rate", "product", "{0} * {1} / 100", lambda a, b: a * b / 100),
    Operation("rate", "sum", "{0} * (1 + {1} / 100)", lambda a, b: a * (1 + b / 100)),
    Operation("rate", "difference", "{0} * (1 - {1} / 100)", lambda a, b: a * (1 - b / 100)),
)
RULE_OF_THREE = Operation("rule of three", "product", "{0} / {1} * {2}", lambda a, b, c: a / b * c)

QUOTATION = Operation("quotation", "", "{0}", float)
TOTAL = Operation("total", "sum", "{0}", float)
COMPLEMENT = Operation("complement", "difference", "100 - {0}", lambda a: 100 - a)
_FROM_CELSIUS = (
    Operation("conversion", "", "{0} * 1.8 + 32", lambda a: a * 1.8 + 32),
    Operation("conversion", "", "{0} * 1.8", lambda a: a * 1.8),
)
_FROM_FAHRENHEIT = (
    Operation("conversion", "", "({0} - 32) / 1.8", lambda a: (a - 32) / 1.8),
    Operation("conversion", "", "{0} / 1.8", lambda a: a / 1.8),
)


def kind_of(number: Traced) -> Kind:
    """The number's kind. A count is a number that needed no source, such as the 3 of `3 months`.

    A source's bare cell is unknown, as are `2 points` and `5% (+2)`, possibly gaps in percentages.
    """
    numeral = number.quantity.numeral
    if numeral.percent or numeral.currency:
        return "percent" if numeral.percent else "money"
    is_gap = number.quantity.written_sign and number.quantity.before.endswith("% (")
    if number.is_unquoted or is_gap or "point" in number.claim.near:
        return "unknown"
    return "count" if number.is_excused else "plain"


def can_add(one: Kind, other: Kind) -> bool:
    """Whether the kinds can be added. A text may give the currency sign to only one of a part and
    its whole.
    """
    kinds = {one, other}
    if len(kinds) == 1 or "unknown" in kinds:
        return True
    return "percent" not in kinds and kinds != {"money", "count"}


@cache
def operations_for(result: Kind, a: Kind, b: Kind) -> tuple[Operation, ...]:
    """The operations on two figures that can produce a result of this kind."""
    found: list[Operation] = []
    if can_add(result, a) and can_add(result, b) and can_add(a, b):
        found += [SUM, DIFFERENCE]
    if result == "percent":
        found += [SHARE, CHANGE] * can_add(a, b)
        found += [MARGIN, SHARE_OF_TWO] * (can_add(a, b) and "percent" not in (a, b))
        return tuple(found)
    is_multiple = result != "money" and can_add(a, b)
    if is_multiple or (can_add(result, a) and b not in ("money", "percent")):
        found.append(RATIO)
    if a != "percent" and b == "percent" and can_add(result, a):
        found += RATES
    prices = (a, b).count("money")
    is_priced = prices == (result == "money") or (not prices and "unknown" in (a, b))
    if is_priced and "percent" not in (a, b):
        found.append(PRODUCT)
    return tuple(found)


@cache
def scaled(operation: Operation, factor: int) -> Operation:
    """The operation times `factor`, to turn thousands into units or fractions into percentages."""
    template = operation.template if operation.template == "{0}" else f"({operation.template})"
    return operation._replace(
        template=f"{template} * {factor}", work=lambda *n: operation.work(*n) * factor
    )


def mean_of(count: int) -> Operation:
    return Operation("mean", "mean", f"{{0}} / {count}", lambda a: a / count)


def all_but(count: int) -> Operation:
    return Operation("count of the others", "", f"{{0}} - {count}", lambda a: a - count)


def for_periods(target: Traced) -> Iterator[Operation]:
    """Operations such as turning a month's figure into a year's, if the words name the period."""
    words = target.claim.near | terms(" ".join(target.quantity.after.split()[:3]))
    for times in sorted({n for word, factors in PERIODS.items() if word in words for n in factors}):
        yield _times("figure for another period", str(times), "1")
        yield _times("figure for another period", "1", str(times))


def between_units(theirs: tuple[str, str], mine: tuple[str, str]) -> Iterator[Operation]:
    """Conversions, as in `35 minutes (2,080 seconds)`. A temperature may be a level or a change."""
    if theirs == mine or theirs[0] != mine[0]:
        return
    if mine[0] == "temperature":
        yield from _FROM_CELSIUS if theirs[1] == "1" else _FROM_FAHRENHEIT
    else:
        yield _times("conversion", theirs[1], mine[1])


@cache
def _times(name: str, factor: str, divisor: str) -> Operation:
    steps = [
        f"{sign} {Decimal(each):f}" for sign, each in (("*", factor), ("/", divisor)) if each != "1"
    ]
    ratio = float(factor) / float(divisor)
    return Operation(name, "", " ".join(["{0}", *steps]), lambda a: a * ratio)
