"""Calculating one expression, and the result that comes of it."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from flint import fmpq

from tallystick.calc import decimals
from tallystick.calc.errors import CalcError
from tallystick.calc.limits import DEFAULT_DIGITS, MAX_DIGITS, MAX_LENGTH, clock, too_deep, too_long
from tallystick.calc.parser import Parser
from tallystick.calc.reader import Reader
from tallystick.calc.reals import Value
from tallystick.calc.scanner import scan
from tallystick.calc.tokens import is_number

_EXACT_DOUBLE_BITS = 53
_MAX_FRACTION_BITS = 333


class Calculation(NamedTuple):
    """`text` is authoritative, and `exact` says that it is the whole value.

    `result` is the JSON number nearest to `text`, or `text` itself where no double would do.
    `fraction` is the exact value when `text` is rounded, if a ratio of up to 100 digits a side.
    `notes` are the conventions that decided the result.
    """

    expression: str
    result: int | float | str
    text: str
    exact: bool
    fraction: str | None = None
    notes: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        fields = self._asdict() | {"notes": list(self.notes) or None}
        return {name: value for name, value in fields.items() if value is not None}


def calculate(expression: str, *, digits: int | None = None) -> Calculation:
    """Calculate an expression, or raise `CalcError`.

    A value that ends within 1,000 digits is given whole. Any other is correctly rounded to
    `digits` significant digits, 16 by default.
    """
    if digits is not None:
        check_digits(digits)
    if len(expression) > MAX_LENGTH:
        raise too_long()
    clock.deadline = None
    try:
        parser = Parser(expression)
        value = parser.evaluate()
        notes = tuple(dict.fromkeys(parser.notes)) if parser.notes else ()
        # A small whole number is the commonest result, and needs none of the work on digits.
        if type(value) is fmpq and value.height_bits() <= _EXACT_DOUBLE_BITS and value.q == 1:
            whole = int(value.p)
            return Calculation(expression, whole, str(whole), True, None, notes)
        return _result_for(expression, value, digits or DEFAULT_DIGITS, notes)
    except RecursionError:
        raise too_deep() from None


def check_digits(digits: int) -> None:
    if type(digits) is not int or not 1 <= digits <= MAX_DIGITS:
        hint = "for decimal places use round(x, 2)"
        raise CalcError(f"digits must be from 1 to {MAX_DIGITS}", hint)


def operands(expression: str) -> tuple[str, ...]:
    """The distinct literals of an expression that `calculate` accepts: unsigned plain decimals."""
    clock.deadline = None
    literals = filter(is_number, Reader(expression).tokens)
    return tuple(dict.fromkeys(map(decimals.plain, literals)))


def with_operands(expression: str, change: Callable[[str], str | None]) -> str:
    """Replaces each literal with what `change` returns for it, unless that is None.

    `change` gets the literal in the form that `operands` returns.
    """
    clock.deadline = None
    pieces, kept_from = [], 0
    for token in scan(expression, []):
        if is_number(token.text) and (new := change(decimals.plain(token.text))) is not None:
            pieces += [expression[kept_from : token.start], f"({new})" if "-" in new else new]
            kept_from = token.end
    return "".join(pieces) + expression[kept_from:]


def _result_for(expression: str, value: Value, digits: int, notes: tuple[str, ...]) -> Calculation:
    text, exact = decimals.write(value, digits)
    fraction = None
    if not exact and isinstance(value, fmpq) and value.height_bits() <= _MAX_FRACTION_BITS:
        fraction = str(value)
    if not exact and digits < DEFAULT_DIGITS:
        notes += (f"rounded to {digits} significant digits; round(x, n) gives decimal places",)
    result: int | float | str = float(text)
    if isinstance(value, fmpq) and value.q == 1:
        result = int(value.p) if abs(value.p) <= 2**_EXACT_DOUBLE_BITS else text
    elif not sys.float_info.min <= abs(float(text)) <= sys.float_info.max:
        result = text
    return Calculation(expression, result, text, exact, fraction, notes)
