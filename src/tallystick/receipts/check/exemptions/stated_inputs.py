"""The numbers that report a choice, not a finding: constants, thresholds and settings."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from tallystick.core.facts import ScriptRan
from tallystick.core.files import is_code
from tallystick.core.inline_code import inline_python
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.messages import FinishedCall, facts_of
from tallystick.receipts.check.exemptions.shown_counts import whole_number
from tallystick.receipts.extract.code.authored import Written
from tallystick.receipts.extract.numbers.numerals import digits_shown
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.numbers.true_constants import (
    PERIODS_AND_SCALES,
    SMALL,
    is_constant,
    is_factor,
)
from tallystick.receipts.extract.total_words import SAYS_TOTAL
from tallystick.receipts.extract.words import CALENDAR
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.origin import Origin

_OPERATOR_BEFORE = lazy_pattern(
    r"(?:[×÷/^+{]|[\w)] ?\*\*? ?| [-−x]|\\times|\\cdot| by|\bper)[ (]*$"
)
_OPERATOR_AFTER = lazy_pattern(r" ?[×÷/^+}π]| [-−*x] | ?\\(?:times|pi)| in \**[0-9]")
_TIMES = lazy_pattern(r"\** ?(?:×|x\b)")
_PER = lazy_pattern(r"\**(?: [^\W\d]+){1,2} (?:per|to the|in an?) ")
_BOUND = lazy_pattern(r"(?:\b(?:above|over|below|under|than|least|most|exceed\w*)|[<>≤≥])[\s*]*$")
_ONE_OF = lazy_pattern(r" (?:time\b|per |\w+ (?:=|≈|equals))")
_WINDOW = lazy_pattern(r"\b(?:last|past|next|first|latest|previous|up to)[ *]+$")
_PI = lazy_pattern(r"(?:π|pi) ?(?:[≈=]|\\approx) ?$")
_SYMBOL = lazy_pattern(r"(?:^|[\s$(*])[nmk]\$? ?= ?$")
_SETTING = lazy_pattern(
    r"\b(?:(?:chang|updat|rais|lower|increas|reduc|correct|adjust|bump|fix)(?:ed|ing)|set(?:ting)?"
    r"|defaults)\b(?:[^\n.]|\.\S)*\bto[ *`]+$",
    re.IGNORECASE,
)
_ADDED = lazy_pattern(r"(?i)\b(?:added|wrote)\b(?:[^\n.]|\.\S)*\Z")
_ASSUMED = lazy_pattern(r"\b[Aa]ssum(?:e[sd]?|ing)(?: [a-z]++){0,4}[ *]+$")
_SAMPLE_SIZE = lazy_pattern(r"\** (?:random )?(?:trials|iterations|simulations|samples|draws)\b")
_ROOT_OR_CALL = lazy_pattern(r"(?:√|\w\(|\), ?|root of )$")


class StatedInputs:
    def __init__(self, origins: Sequence[Origin], calls: Sequence[FinishedCall]) -> None:
        self._origins = origins
        self._calls = calls
        self._evidence = [each for done in calls for each in done.outcome.evidence or ()]

    def excuses(self, quantity: Quantity) -> bool:
        if _BOUND.search(quantity.before) and quantity.numeral.value in self._thresholds:
            return True
        if _WINDOW.search(quantity.before) and quantity.text in self._arguments:
            return True
        if self._is_declared(quantity):
            return True
        if _PI.search(quantity.before) and any(Decimal(math.pi) in span for span in quantity.spans):
            return True
        is_own_work = _SETTING.search(quantity.before) or _ADDED.search(quantity.before)
        if is_own_work and any(any(c.find(quantity)) for c in self._code):
            return True
        if quantity.numeral.percent and quantity.numeral.value == 100:
            is_total = bool(SAYS_TOTAL.search(quantity.before.rpartition("\n")[2]))
            return (
                is_total or bool(_OPERATOR_BEFORE.search(quantity.before)) or 100 in self._operands
            )
        count = whole_number(quantity)
        return count is not None and self._is_constant(count, quantity)

    def _is_declared(self, quantity: Quantity) -> bool:
        """Whether the number is a declared input, a true constant, or a multiplier in the code."""
        if _ASSUMED.search(quantity.before) or _SAMPLE_SIZE.match(quantity.after):
            return any(any(each.find(quantity)) for each in self._inputs)
        numeral = quantity.numeral
        if numeral.currency or numeral.percent:
            return False
        if is_factor(numeral.value):
            is_used = any(any(each.find(quantity)) for each in self._inputs)
            return is_used or digits_shown(numeral.value) > 5 or bool(_PER.match(quantity.after))
        # If a program's multiplier has no source, its results are flagged for that.
        return bool(_TIMES.match(quantity.after)) and quantity.text in self._multipliers

    def _is_constant(self, count: int, quantity: Quantity) -> bool:
        before, after = quantity.before, quantity.after
        if count == 1 and (_SYMBOL.search(before) or _ONE_OF.match(after)):
            return True
        if re.search(r"[=≈][\s*]*$", before) and not _OPERATOR_AFTER.match(after):
            return False
        if count in CALENDAR and re.match(
            rf" (?:{CALENDAR[count]})s (?:in an?|per|an?|to the) ", after
        ):
            return True
        if count == 12 and before.endswith((" over ", " across ")) and after.startswith(" months"):
            return True
        in_formula = _OPERATOR_BEFORE.search(before) or _OPERATOR_AFTER.match(after)
        if in_formula or _ROOT_OR_CALL.search(before):
            return count in (0, 1, 2, 100) or (
                count in self._operands and (count <= SMALL or count in PERIODS_AND_SCALES)
            )
        is_known = count in PERIODS_AND_SCALES or (count > SMALL and is_constant(str(count)))
        return is_known and count in self._operands and after[:1] in (" ", "-", ")")

    @cached_property
    def _literals(self) -> list[str]:
        return [literal for each in self._origins for literal in each.operands]

    @cached_property
    def _multipliers(self) -> set[str]:
        programs = (each for each in self._origins if each.kind != "calculation")
        return {literal for each in programs for literal in each.operands if "." in literal}

    @cached_property
    def _scripts(self) -> list[str]:
        written = Written(self._calls).pieces
        commands = (each.path for each in facts_of(self._calls, ScriptRan) if each.is_command)
        return [
            *(new for path in written if path.endswith(".py") for new, _ in written[path]),
            *(python.code for python in map(inline_python, commands) if python),
        ]

    @cached_property
    def _inputs(self) -> list[Index]:
        return [*map(Index, ["\n".join(self._literals), *self._scripts])]

    @cached_property
    def _operands(self) -> set[int]:
        whole = (each.removesuffix(".0") for each in self._literals)
        return {int(each) for each in whole if each.isdigit() and len(each) < 5}

    @cached_property
    def _thresholds(self) -> set[Decimal]:
        """The limits in the model's comparisons: `over $500` reports a choice, not a finding."""
        queries = (each.detail for each in self._evidence if each.kind == "query")
        code = "\n".join([*self._scripts, *queries])
        limits = re.findall(r"[<>]=? ?([0-9]++(?:_[0-9]++)*+(?:\.[0-9]+)?)", code)
        return set(map(Decimal, limits))

    @cached_property
    def _arguments(self) -> set[str]:
        """The values that the model passed to tools, such as the 7 of `the last 7 days`."""
        return {literal for each in self._evidence for literal in each.literals}

    @cached_property
    def _code(self) -> list[Index]:
        """The code that the model wrote. `I set the timeout to 60` reports a choice made there."""
        written = Written(self._calls).pieces
        ran = {each.path for each in facts_of(self._calls, ScriptRan)}
        # Scripts that the model wrote and ran are left out: an invented figure would go there.
        return [
            Index(new)
            for path in written
            if is_code(path)
            for new, old in written[path]
            if old or path not in ran
        ]
