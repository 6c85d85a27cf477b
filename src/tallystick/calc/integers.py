"""Functions of whole numbers: counting, divisibility, bits, and rounding to a decimal place."""

import operator
from collections.abc import Callable

from flint import fmpq, fmpz

from tallystick.calc.arithmetic import bounded, divide, modulo_by_zero, multiply, nearest
from tallystick.calc.errors import CalcError
from tallystick.calc.limits import MAX_BITS, MAX_LIST, check_time, out_of_range
from tallystick.calc.powers import power, sqrt
from tallystick.calc.reals import ONE, PI, TWO, ZERO, Form, Value, applied, exceeds, sign

_MAX_EXACT_FACTORIAL = 20_000
_MAX_FACTORIAL = 5 * 10**13
_MAX_MODULAR_WORK = 4096**3


def whole(x: Value, what: str) -> int:
    if isinstance(x, fmpq) and x.q == 1:
        return int(x.p)
    if isinstance(x, Form) and exceeds(x, 1 << MAX_BITS // 2):
        raise CalcError(f"number too large for {what}", "its last digits are not known")
    raise CalcError(f"{what} needs a whole number", "round it first")


def _non_negative(x: Value, what: str) -> int:
    n = whole(x, what)
    if n < 0:
        raise CalcError(f"{what} of a negative number", "it needs 0 or more")
    return n


def factorial(x: Value) -> Value:
    if isinstance(x, fmpq) and x.q != 1:
        raise CalcError("factorial needs a whole number", "for others, x! is gamma(x + 1)")
    n = _non_negative(x, "factorial")
    if n > _MAX_FACTORIAL:
        raise out_of_range()
    if n > _MAX_EXACT_FACTORIAL:
        return applied("gamma", fmpq(n + 1))
    return bounded(fmpq(fmpz.fac_ui(fmpz(n))))


def double_factorial(x: Value) -> Value:
    half, odd = divmod(_non_negative(x, "double factorial"), 2)
    evens = multiply(factorial(fmpq(half)), power(TWO, fmpq(half)))
    return divide(factorial(x), evens) if odd else evens


def gamma(x: Value) -> Value:
    if isinstance(x, fmpq) and x.q == 1:
        if x <= 0:
            raise CalcError("gamma is undefined here", "it has poles at 0, -1, -2, …")
        return factorial(x - 1)
    if isinstance(x, fmpq) and x.q == 2 and x > 0:
        n = fmpq(x.floor())
        odds = divide(factorial(2 * n), multiply(factorial(n), power(fmpq(4), n)))
        return multiply(odds, sqrt(PI))
    if exceeds(x, _MAX_FACTORIAL):
        raise out_of_range()
    value = applied("gamma", x)
    sign(value)  # Refuses an argument that can't be told from a pole.
    return value


def perm(total: Value, chosen: Value | None = None) -> Value:
    n = _non_negative(total, "perm")
    k = n if chosen is None else _non_negative(chosen, "perm")
    if k > n:
        return ZERO
    if k * n.bit_length() <= MAX_BITS:
        return bounded(fmpq(fmpz(n - k + 1).rising(k)))
    return divide(factorial(total), factorial(fmpq(n - k)))


def comb(total: Value, chosen: Value) -> Value:
    n, k = _non_negative(total, "comb"), _non_negative(chosen, "comb")
    if k > n:
        return ZERO
    if n <= MAX_BITS:
        return bounded(fmpq(fmpz.bin_uiui(n, k)))
    fewer = fmpq(min(k, n - k))
    return divide(perm(total, fewer), factorial(fewer))


def gcd(*values: Value) -> Value:
    result = fmpz(0)
    for value in values:
        check_time()
        result = result.gcd(whole(value, "gcd"))
    return fmpq(result)


def lcm(*values: Value) -> Value:
    result = fmpz(1)
    for value in values:
        check_time()
        result = result.lcm(whole(value, "lcm"))
        if result.bit_length() > MAX_BITS:
            raise CalcError("number too large for lcm", "the limit is 79,000 digits")
    return fmpq(result)


def isqrt(x: Value) -> Value:
    return bounded(fmpq(fmpz(_non_negative(x, "isqrt")).isqrt()))


def modular_power(base: Value, exponent: Value, modulus: Value | None = None) -> Value:
    if modulus is None:
        return power(base, exponent)
    b, e, m = (whole(each, "pow with a modulus") for each in (base, exponent, modulus))
    if m == 0:
        raise modulo_by_zero()
    if max(e.bit_length(), 256) * m.bit_length() ** 2 > _MAX_MODULAR_WORK:
        raise CalcError("numbers too large for pow with a modulus", "keep them to 4,096 bits")
    if e < 0:
        if fmpz(b).gcd(m) != 1:
            raise CalcError("no modular inverse", "the base and the modulus share a factor")
        b, e = pow(b % m, -1, m), -e
    return bounded(fmpq(int(pow(fmpz(b % abs(m)), e, abs(m))) % m))


def to_places(x: Value, places: Value = ZERO, rounding: Callable[[Value], fmpq] = nearest) -> Value:
    n = whole(places, "the number of decimal places")
    if abs(n) > MAX_BITS // 8:
        raise CalcError("too many decimal places", f"the limit is {MAX_BITS // 8}")
    scale = fmpq(10) ** n
    return divide(rounding(x * scale if isinstance(x, fmpq) else multiply(x, scale)), scale)


def _bitwise(operation: Callable[[int, int], int]) -> Callable[[Value, Value], Value]:
    what = "a bitwise operation"
    return lambda a, b: bounded(fmpq(operation(whole(a, what), whole(b, what))))


bit_and, bit_or, bit_xor = map(_bitwise, (operator.and_, operator.or_, operator.xor))


def bit_not(a: Value) -> Value:
    return fmpq(~whole(a, "a bitwise operation"))


def shift_left(a: Value, places: Value) -> Value:
    return multiply(fmpq(whole(a, "a shift")), power(TWO, fmpq(_non_negative(places, "a shift"))))


def shift_right(a: Value, places: Value) -> Value:
    return fmpq(whole(a, "a shift") >> min(_non_negative(places, "a shift"), MAX_BITS + 1))


def whole_range(first: Value, stop: Value | None = None, step: Value = ONE) -> list[Value]:
    bounds = (ZERO, first, step) if stop is None else (first, stop, step)
    start, end, stride = (whole(each, "range") for each in bounds)
    if stride == 0:
        raise CalcError("range with a step of 0", "give it a step that moves")
    numbers = range(start, end, stride)
    if max(start.bit_length(), end.bit_length()) > 64 or numbers[MAX_LIST:]:
        raise CalcError("range too large", f"the limit is {MAX_LIST:,} numbers, each below 2^64")
    check_time()
    return [fmpq(n) for n in numbers]
