"""A formula that the text itself writes out."""

import re
from collections.abc import Sequence

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.match.traced import Formula, Traced

_OPERATORS = str.maketrans({"×": "*", "x": "*", "÷": "/", "−": "-", "–": "-"})
_OPERATOR = lazy_pattern(r"(?<![^\W\d])x(?!\w)|[×÷−–]")
_BETWEEN = lazy_pattern(r"(?P<close>\)*)[^-+*/()=]{0,30}?(?P<op>[-+*/])\s*(?P<open>\(*)[^-+*/()=]*")
_ASIDE = lazy_pattern(r"\([^0-9()=]*\)|\*\*|\\times|\\")


def stated_formula(text: str, target: Traced, own: Sequence[Traced]) -> Formula | None:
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
        f"({{{at}}} / 100)" if each.is_percent and not target.is_percent else f"{{{at}}}"
        for at, each in enumerate(operands)
    )
    template = "".join(reversed(pieces)).format(*fields)
    formula = Formula("(" * (template.count(")") - template.count("(")) + template, operands)
    result = formula.result([each.shown for each in operands])
    is_right = result is not None and any(result in span for span in target.quantity.spans)
    return formula if is_right and len(operands) > 1 else None


def _between(gap: str) -> str:
    gap = _ASIDE.sub(lambda found: "*" * ("times" in found[0]), gap)
    return _OPERATOR.sub(lambda sign: sign[0].translate(_OPERATORS), gap)
