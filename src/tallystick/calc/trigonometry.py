"""Circular and hyperbolic functions and their inverses, exact at the common angles."""

from functools import cache

from flint import fmpq

from tallystick.calc.arithmetic import add, compare, divide, multiply, negate, ratio, subtract
from tallystick.calc.errors import CalcError
from tallystick.calc.powers import exp, sqrt
from tallystick.calc.reals import HALF, ONE, PI, TWO, ZERO, Value, applied, sign


def radians(x: Value) -> Value:
    return multiply(multiply(x, fmpq(1, 180)), PI)


def degrees(x: Value) -> Value:
    return divide(multiply(x, fmpq(180)), PI)


def sin(x: Value) -> Value:
    half_turns = ratio(x, PI)
    return applied("sin", x) if half_turns is None else _sin_pi(half_turns)


def cos(x: Value) -> Value:
    half_turns = ratio(x, PI)
    return applied("cos", x) if half_turns is None else _sin_pi(half_turns + HALF)


def tan(x: Value) -> Value:
    return _quotient("tan", sin(x), cos(x))


def cot(x: Value) -> Value:
    return _quotient("cot", cos(x), sin(x))


def sec(x: Value) -> Value:
    return _quotient("sec", ONE, cos(x))


def csc(x: Value) -> Value:
    return _quotient("csc", ONE, sin(x))


def asin(x: Value) -> Value:
    if compare(x, ONE) > 0 or compare(x, -ONE) < 0:
        raise CalcError("not a real number", "asin and acos need a value from -1 to 1")
    return _inverse("asin", x, _sines())


def acos(x: Value) -> Value:
    return subtract(multiply(PI, HALF), asin(x))


def atan(x: Value) -> Value:
    return _inverse("atan", x, _tangents())


def atan2(y: Value, x: Value) -> Value:
    if sign(x) == 0:
        if sign(y) == 0:
            raise CalcError("atan2(0, 0) is undefined", "the origin has no direction")
        return multiply(PI, HALF * sign(y))
    angle = atan(divide(y, x))
    if sign(x) > 0:
        return angle
    return add(angle, PI) if sign(y) >= 0 else subtract(angle, PI)


def sinh(x: Value) -> Value:
    return divide(subtract(exp(x), exp(negate(x))), TWO)


def cosh(x: Value) -> Value:
    return divide(add(exp(x), exp(negate(x))), TWO)


def tanh(x: Value) -> Value:
    return ZERO if x == ZERO else applied("tanh", x)


def asinh(x: Value) -> Value:
    return ZERO if x == ZERO else applied("asinh", x)


def acosh(x: Value) -> Value:
    if compare(x, ONE) < 0:
        raise CalcError("not a real number", "acosh needs a value of at least 1")
    return ZERO if x == ONE else applied("acosh", x)


def atanh(x: Value) -> Value:
    if compare(x, ONE) >= 0 or compare(x, -ONE) <= 0:
        raise CalcError("not a real number", "atanh needs a value between -1 and 1")
    return ZERO if x == ZERO else applied("atanh", x)


def _quotient(name: str, above: Value, below: Value) -> Value:
    if below == ZERO:
        raise CalcError(f"{name} is undefined at this angle", "it would be a division by zero")
    return divide(above, below)


def _sin_pi(half_turns: fmpq) -> Value:
    whole = half_turns.floor()
    rest = half_turns - whole
    rest = min(rest, 1 - rest)
    known = _sines().get(rest) if rest.q <= 180 else None
    size = applied("sin_pi", rest) if known is None else known
    return negate(size) if whole % 2 else size


def _inverse(name: str, x: Value, table: dict[fmpq, Value]) -> Value:
    for half_turns, value in table.items():
        if x == value:
            return multiply(PI, half_turns)
        if x == negate(value):
            return multiply(PI, -half_turns)
    return applied(name, x)


@cache
def _sines() -> dict[fmpq, Value]:
    """The first quadrant's sines that are sums of square roots, by their fraction of π."""
    root2, root3, root5, root6 = (sqrt(fmpq(n)) for n in (2, 3, 5, 6))
    quadrupled = {
        0: ZERO,
        15: subtract(root6, root2),
        18: subtract(root5, ONE),
        30: TWO,
        45: multiply(root2, TWO),
        54: add(root5, ONE),
        60: multiply(root3, TWO),
        75: add(root6, root2),
        90: fmpq(4),
    }
    return {fmpq(angle, 180): divide(value, fmpq(4)) for angle, value in quadrupled.items()}


@cache
def _tangents() -> dict[fmpq, Value]:
    return {fmpq(n, 12): tan(multiply(PI, fmpq(n, 12))) for n in range(6)}
