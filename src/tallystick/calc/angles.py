"""Keeping degrees apart from radians: `180 - 45°` and `30° * pi / 180` are refused as mistakes."""

import re

from flint import fmpq

from tallystick.calc.errors import CalcError
from tallystick.calc.functions import canonical
from tallystick.calc.percent_and_angle import Degrees, Operand, number
from tallystick.calc.reader import Reader
from tallystick.calc.reals import ONE, PI, Value
from tallystick.calc.trigonometry import radians

CIRCULAR = frozenset({"sin", "cos", "tan", "cot", "sec", "csc"})
INVERSE = frozenset({"asin", "acos", "atan", "arcsin", "arccos", "arctan"})
_TAKES_ANGLE = r"(?i)(?<![a-z])(?:sin|cos|tan|cot|sec|csc|degrees\()"


def _converts(token: str, by: Operand) -> bool:
    """Whether this is a step of converting by hand: `/ 180`, `/ 360`, `/ pi` or `* (pi / 180)`."""
    return by in (fmpq(180), fmpq(360), PI) if token == "/" else by == radians(ONE)


def in_degrees(reader: Reader, left: Operand, start: int, at: int) -> Degrees:
    """`left°`, where `left` starts at the token `start` and `at` is the degree sign."""
    name = canonical(reader.tokens[start])
    if isinstance(left, Degrees):
        raise converted_twice()
    if reader.tokens[at - 1] == ")" and name in CIRCULAR:
        raise CalcError("° stands after the function", f"put it inside, as in {name}(30°)")
    if reader.tokens[at - 1] == ")" and name.removesuffix("2") in INVERSE:
        raise CalcError(f"{name} gives radians", f"for degrees write degrees({name}(…))")
    if not re.search(_TAKES_ANGLE, reader.expression):
        reader.notes.append("degrees were converted to radians; leave ° out to stay in degrees")
    return Degrees(radians(number(left)))


def combine(
    reader: Reader, result: Value, left: Operand, right: Operand, start: int, at: int
) -> Operand:
    """The result of the operator `at`, which has degrees on one side or both."""
    token = reader.tokens[at]
    if token in ("+", "-"):
        if any(isinstance(side, fmpq) and side for side in (left, right)):
            x, y = reader.sides(start, at)
            mixed = f"({x})° {token} {y}" if isinstance(left, fmpq) else f"{x} {token} ({y})°"
            kept = f"float({x}) {token} float({y}) for radians"
            raise reader.ambiguous(start, reader.at, mixed, kept)
    elif _converts(token, right):
        raise converted_twice()
    elif token != "*" and isinstance(right, Degrees):
        return result
    return Degrees(result)


def converted_twice() -> CalcError:
    hint = "° already turns it into radians; use ° or your own conversion, not both"
    return CalcError("the angle is converted twice", hint)
