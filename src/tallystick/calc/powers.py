"""Powers, roots, exponentials and logarithms, split over prime factors so that they cancel."""

from flint import fmpq, fmpz

from tallystick.calc.arithmetic import (
    MAX_EXPONENT_BITS,
    bounded,
    divide,
    monomial,
    multiply,
    negate,
    total,
)
from tallystick.calc.errors import CalcError
from tallystick.calc.limits import MAX_BITS, MAX_EXPONENT, check_time, out_of_range
from tallystick.calc.reals import (
    HALF,
    ONE,
    PI,
    UNIT,
    ZERO,
    Atom,
    Form,
    Product,
    Value,
    applied,
    atom,
    exceeds,
    sign,
    terms_of,
)

_MAX_LOGARITHM = MAX_EXPONENT * 23 // 10
_MAX_EXPANDED_POWER = 10_000
_TRIAL_LIMIT = 1_000
_EASY_BITS = 64
_POSITIVE_ATOMS = frozenset({"pi", "e", "factor", "base", "exp"})
_ROOT_DEGREES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31)


def power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, fmpq) and exponent.q == 1:
        n = int(exponent.p)
        if n == 0:
            return ONE
        if isinstance(base, fmpq) and base and abs(n) * base.height_bits() <= MAX_BITS:
            return bounded(base**n)
        if isinstance(base, Form) and len(base.terms) > 1 and abs(n) <= _MAX_EXPANDED_POWER:
            return _expanded(base, n) if n > 0 else divide(ONE, _expanded(base, -n))
    side = sign(base)
    if side == 0:
        if sign(exponent) < 0:
            raise CalcError("division by zero", "0 has no negative powers")
        return ZERO
    if side > 0:
        return _positive_power(base, exponent)
    if isinstance(exponent, Form) or exponent.q % 2 == 0:
        raise CalcError(
            "not a real number", "a negative number has only whole powers and odd roots"
        )
    size = _positive_power(negate(base), exponent)
    return negate(size) if exponent.p % 2 else size


def sqrt(x: Value) -> Value:
    if sign(x) < 0:
        raise CalcError("square root of a negative number", "only real numbers are supported")
    return power(x, HALF)


def root(x: Value, degree: Value) -> Value:
    return power(x, divide(ONE, degree))


def exp(x: Value) -> Value:
    if exceeds(x, _MAX_LOGARITHM):
        raise out_of_range()
    if any(each.height_bits() > MAX_EXPONENT_BITS // 2 for each in terms_of(x).values()):
        return applied("exp", x)
    return monomial(ONE, [(_exponential(term), times) for term, times in terms_of(x).items()])


def ln(x: Value) -> Value:
    if sign(x) <= 0:
        raise CalcError("logarithm of zero or a negative number", "it needs a value above 0")
    return total(*(multiply(_logarithm(each), exponent) for each, exponent in _split(x)))


def log(x: Value, base: Value | None = None) -> Value:
    if base is None:
        return ln(x)
    if base == ONE:
        raise CalcError("logarithm to base 1", "the base comes second: log(8, 2) is 3")
    return divide(ln(x), ln(base))


def _expanded(base: Value, n: int) -> Value:
    result = base
    for bit in bin(n)[3:]:
        result = multiply(result, result)
        if bit == "1":
            result = multiply(result, base)
    return result


def _positive_power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, Form) or exponent.height_bits() > MAX_EXPONENT_BITS // 2:
        return exp(multiply(exponent, ln(base)))
    if abs(exponent) > 1 and exceeds(multiply(exponent, applied("log", base)), _MAX_LOGARITHM):
        raise out_of_range()
    return monomial(ONE, [(each, times * exponent) for each, times in _split(base)])


def _exponential(term: Product) -> Atom:
    if term == UNIT:
        return atom("e")
    (each, exponent), *others = term
    if not others and each.name == "log" and exponent == 1:
        whole = isinstance(each.argument, fmpq)
        return atom("factor" if whole else "base", each.argument)
    return atom("exp", Form({term: ONE}))


def _logarithm(each: Atom) -> Value:
    if each.name == "e":
        return ONE
    if each.name == "exp":
        return each.argument
    return applied("log", PI if each.name == "pi" else each.argument)


def _split(x: Value) -> list[tuple[Atom, fmpq]]:
    """A positive value as powers of positive atoms."""
    (product, coefficient), *others = terms_of(x).items()
    if others or not all(each.name in _POSITIVE_ATOMS for each, _ in product):
        return [(atom("base", x), ONE)]
    return [
        *product,
        *((atom("factor", fmpq(n)), fmpq(times)) for n, times in _factors(coefficient.p)),
        *((atom("factor", fmpq(n)), fmpq(-times)) for n, times in _factors(coefficient.q)),
    ]


def _factors(n: fmpz) -> list[tuple[fmpz, int]]:
    """The factors that are quick to find. A large one may be composite."""
    check_time()
    if n.bit_length() <= _EASY_BITS:
        return n.factor()
    # flint's own trial division goes on to test the rest for primality, which can take minutes.
    found = []
    for prime, _ in n.gcd(fmpz.primorial_ui(fmpz(_TRIAL_LIMIT))).factor():
        n, times = _divided_out(n, prime)
        found.append((prime, times))
    base, degree = _as_power(n)
    parts = base.factor() if base.bit_length() <= _EASY_BITS else [(base, 1)]
    return found + [(part, times * degree) for part, times in parts]


def _divided_out(n: fmpz, factor: fmpz) -> tuple[fmpz, int]:
    check_time()
    if n % factor:
        return n, 0
    n, pairs = _divided_out(n // factor, factor * factor)
    return (n, 2 * pairs + 1) if n % factor else (n // factor, 2 * pairs + 2)


def _as_power(n: fmpz) -> tuple[fmpz, int]:
    """Only low roots are tried: flint's full test for a perfect power can take seconds."""
    degree = 1
    for trial in _ROOT_DEGREES:
        while n.bit_length() > _EASY_BITS and (base := n.root(trial)) ** trial == n:
            n, degree = base, degree * trial
        check_time()
    return n, degree
