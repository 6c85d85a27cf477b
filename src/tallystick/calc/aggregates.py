"""Functions of many numbers: totals, averages and spread."""

from functools import cmp_to_key

from flint import fmpq

from tallystick.calc.arithmetic import compare, divide, multiply, subtract, total
from tallystick.calc.errors import CalcError
from tallystick.calc.limits import check_time
from tallystick.calc.powers import sqrt
from tallystick.calc.reals import ONE, Value


def product(*values: Value) -> Value:
    result: Value = ONE
    for value in values:
        result = multiply(result, value)
    return result


def count(*values: Value) -> Value:
    return fmpq(len(values))


def smallest(*values: Value) -> Value:
    return min(values, key=cmp_to_key(compare))


def largest(*values: Value) -> Value:
    return max(values, key=cmp_to_key(compare))


def mean(*values: Value) -> Value:
    return divide(total(*values), count(*values))


def median(*values: Value) -> Value:
    ordered = sorted(values, key=cmp_to_key(_timed_compare))
    return mean(ordered[len(values) // 2], ordered[(len(values) - 1) // 2])


def variance(*values: Value) -> Value:
    if len(values) < 2:
        raise CalcError("a sample's spread needs two numbers or more", "list them all")
    return divide(_squared_deviations(values), fmpq(len(values) - 1))


def pvariance(*values: Value) -> Value:
    return divide(_squared_deviations(values), count(*values))


def stdev(*values: Value) -> Value:
    return sqrt(variance(*values))


def pstdev(*values: Value) -> Value:
    return sqrt(pvariance(*values))


def hypot(*values: Value) -> Value:
    return sqrt(total(*map(multiply, values, values)))


def _squared_deviations(values: tuple[Value, ...]) -> Value:
    centre = mean(*values)
    deviations = [subtract(value, centre) for value in values]
    return total(*map(multiply, deviations, deviations))


def _timed_compare(a: Value, b: Value) -> int:
    check_time()
    return compare(a, b)
