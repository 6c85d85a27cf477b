"""The spreadsheet's time-value functions. Money paid out is negative, money received positive.

Each solves `present·growth + payment·annuity + future = 0` for one amount.
"""

from tallystick.calc.arithmetic import add, divide, multiply, negate, subtract
from tallystick.calc.errors import CalcError
from tallystick.calc.powers import power
from tallystick.calc.reals import ONE, ZERO, Value


def pmt(
    rate: Value, periods: Value, present: Value, future: Value = ZERO, due: Value = ZERO
) -> Value:
    growth, annuity = _factors(rate, periods, due)
    return negate(divide(add(multiply(present, growth), future), annuity))


def pv(
    rate: Value, periods: Value, payment: Value, future: Value = ZERO, due: Value = ZERO
) -> Value:
    growth, annuity = _factors(rate, periods, due)
    return negate(divide(add(multiply(payment, annuity), future), growth))


def fv(
    rate: Value, periods: Value, payment: Value, present: Value = ZERO, due: Value = ZERO
) -> Value:
    growth, annuity = _factors(rate, periods, due)
    return negate(add(multiply(present, growth), multiply(payment, annuity)))


def npv(rate: Value, *flows: Value) -> Value:
    """The first flow comes after one period."""
    result: Value = ZERO
    for flow in reversed(flows):
        result = divide(add(result, flow), add(ONE, rate))
    return result


def npv_from_now(rate: Value, first: Value, *flows: Value) -> Value:
    """NumPy's convention: the first flow is not discounted."""
    return add(first, npv(rate, *flows))


def _factors(rate: Value, periods: Value, due: Value) -> tuple[Value, Value]:
    if due not in (ZERO, ONE):
        raise CalcError("the fifth argument must be 0 or 1", "1 pays at the start of each period")
    if rate == ZERO:
        return ONE, periods
    growth = power(add(ONE, rate), periods)
    return growth, multiply(divide(subtract(growth, ONE), rate), add(ONE, multiply(rate, due)))
