"""Percentages and angles, which stay marked as such because `+` means something else for them."""

from typing import NamedTuple, TypeAlias

from tallystick.calc.errors import CalcError
from tallystick.calc.reals import Value


class Percent(NamedTuple):
    """`value` is 0.1 for 10%. `written` is false if it came from a variable or a division."""

    value: Value
    written: bool = True


class Degrees(NamedTuple):
    """An angle that was written in degrees. `value` is in radians."""

    value: Value


Operand: TypeAlias = Value | Percent | Degrees | list[Value]


def number(operand: Operand) -> Value:
    if isinstance(operand, (Percent, Degrees)):
        return operand.value
    if isinstance(operand, list):
        hint = "pass it to a function such as sum or mean, or calculate each item separately"
        raise CalcError("a list is not a number", hint)
    return operand
