"""Percentages, which stay marked as such until it is known whether `+` means "more than"."""

from typing import NamedTuple, TypeAlias

from tallystick.calc.errors import CalcError
from tallystick.calc.reals import Value


class Percent(NamedTuple):
    """`value` is 0.1 for 10%. It is not `written` if it came from a variable or a division."""

    value: Value
    written: bool = True


Operand: TypeAlias = Value | Percent | list[Value]


def number(operand: Operand) -> Value:
    if isinstance(operand, Percent):
        return operand.value
    if isinstance(operand, list):
        hint = "pass it to a function such as sum or mean, or calculate each item separately"
        raise CalcError("a list is not a number", hint)
    return operand
