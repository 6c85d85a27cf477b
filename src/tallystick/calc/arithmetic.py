"""The four operations, comparison and rounding, on exact values."""

from collections.abc import Iterable

from flint import arb, fmpq, fmpz

from tallystick.calc.errors import CalcError
from tallystick.calc.limits import MAX_BITS, MAX_PRECISION, check_time, out_of_range
from tallystick.calc.reals import (
    HALF,
    ONE,
    UNIT,
    ZERO,
    Atom,
    Form,
    Product,
    Terms,
    Value,
    applied,
    refine,
    sign,
    terms_of,
)

MAX_EXPONENT_BITS = 4096

_CHEAP_BITS = 2048
"""A rational this short is quick to work on, so the four operations don't read the clock for it."""

_MAX_TERMS = 48
_MAX_PAIRS = 256


def add(a: Value, b: Value) -> Value:
    if type(a) is fmpq and type(b) is fmpq:
        result = a + b
        return result if result.height_bits() < _CHEAP_BITS else bounded(result)
    return _collect([*terms_of(a).items(), *terms_of(b).items()])


def subtract(a: Value, b: Value) -> Value:
    if type(a) is fmpq and type(b) is fmpq:
        difference = a - b
        return difference if difference.height_bits() < _CHEAP_BITS else bounded(difference)
    return add(a, negate(b))


def negate(a: Value) -> Value:
    if isinstance(a, fmpq):
        return -a
    return Form({product: -coefficient for product, coefficient in a.terms.items()})


def multiply(a: Value, b: Value) -> Value:
    if type(a) is fmpq and type(b) is fmpq:
        product = a * b
        return product if product.height_bits() < _CHEAP_BITS else bounded(product)
    if len(terms_of(a)) * len(terms_of(b)) > _MAX_PAIRS:
        a, b = applied("group", a), applied("group", b)
    return _collect(
        _term(x * y, [*left, *right])
        for left, x in terms_of(a).items()
        for right, y in terms_of(b).items()
    )


def divide(a: Value, b: Value) -> Value:
    if type(a) is fmpq and type(b) is fmpq and b:
        quotient = a / b
        return quotient if quotient.height_bits() < _CHEAP_BITS else bounded(quotient)
    if sign(b) == 0:
        raise CalcError("division by zero", "the divisor is exactly 0")
    if isinstance(b, fmpq):
        return multiply(a, 1 / b)
    if (multiple := ratio(a, b)) is not None:
        return multiple
    return multiply(a, _reciprocal(b))


def total(*values: Value) -> Value:
    result: Value = ZERO
    for value in values:
        result = add(result, value)
    return result


def ratio(a: Value, b: Form) -> fmpq | None:
    """`a / b`, if the forms show that it is rational."""
    product, coefficient = next(iter(b.terms.items()))
    multiple = terms_of(a).get(product, ZERO) / coefficient
    return multiple if multiple.height_bits() <= MAX_BITS and multiply(b, multiple) == a else None


def monomial(coefficient: fmpq, powers: Iterable[tuple[Atom, fmpq]]) -> Value:
    return _collect([_term(coefficient, powers)])


def bounded(value: fmpq) -> Value:
    """A rational too long to keep working on becomes an atom, known only through intervals."""
    check_time()
    return value if value.height_bits() <= MAX_BITS else applied("group", value)


def compare(a: Value, b: Value) -> int:
    return sign(subtract(a, b))


def absolute(a: Value) -> Value:
    return negate(a) if sign(a) < 0 else a


def floor(a: Value) -> fmpq:
    if isinstance(a, fmpq):
        return fmpq(a.floor())
    return fmpq(refine(a, _whole_part, "which way to round"))


def ceil(a: Value) -> fmpq:
    return -floor(negate(a))


def truncate(a: Value) -> fmpq:
    return floor(a) if sign(a) >= 0 else ceil(a)


def away_from_zero(a: Value) -> fmpq:
    return ceil(a) if sign(a) >= 0 else floor(a)


def nearest(a: Value) -> fmpq:
    """Halves go away from zero."""
    return floor(add(a, HALF)) if compare(a, fmpq(-1, 4)) >= 0 else ceil(subtract(a, HALF))


def floor_divide(a: Value, b: Value) -> Value:
    return floor(divide(a, b))


def modulo(a: Value, b: Value) -> Value:
    if sign(b) == 0:
        raise modulo_by_zero()
    if isinstance(a, Form) and isinstance(b, fmpq) and b.q == 1:
        a = _congruent(a, abs(b.p))
    if isinstance(a, fmpq) and isinstance(b, fmpq):
        return bounded(a - b * (a / b).floor())
    return subtract(a, multiply(b, floor_divide(a, b)))


def modulo_by_zero() -> CalcError:
    return CalcError("modulo by zero", "a remainder after division by zero is undefined")


def _congruent(a: Form, modulus: fmpz) -> Value:
    """Reduce a sum of huge whole powers by modular exponentiation. Any other form stays as is."""
    residue = fmpz(0)
    for product, coefficient in a.terms.items():
        if coefficient.q != 1 or modulus.bit_length() > _CHEAP_BITS:
            return a
        term = coefficient.p
        for each, exponent in product:
            base = each.argument
            if each.name != "factor" or isinstance(base, Form) or exponent.q != 1 or exponent < 0:
                return a
            check_time()
            term = term * pow(base.p, exponent.p, modulus) % modulus
        residue += term
    return fmpq(residue)


def _whole_part(ball: arb) -> fmpz | None:
    if abs(ball) > arb(2) ** MAX_PRECISION:
        raise CalcError("number too large to round", "its last digits are not known")
    whole: fmpz | None = ball.floor().unique_fmpz() if ball.rad() < 1 else None
    return whole


def _reciprocal(b: Form) -> Value:
    (product, coefficient), *others = b.terms.items()
    if not others:
        return monomial(1 / coefficient, [(each, -exponent) for each, exponent in product])
    if len(others) == 1:
        conjugate = Form(b.terms | {product: -coefficient})
        norm = multiply(b, conjugate)
        if isinstance(norm, fmpq) and norm:
            return multiply(conjugate, 1 / norm)
    if sign(b) < 0:
        return negate(applied("base", negate(b), -ONE))
    return applied("base", b, -ONE)


def _term(coefficient: fmpq, powers: Iterable[tuple[Atom, fmpq]]) -> tuple[Product, fmpq]:
    """Merge like atoms, and move whole powers of integers into the coefficient if they fit."""
    check_time()
    merged: dict[Atom, fmpq] = {}
    for each, exponent in powers:
        merged[each] = merged.get(each, ZERO) + exponent
        if merged[each].height_bits() > MAX_EXPONENT_BITS:
            raise out_of_range()
    wholes = [
        (each, each.argument, exponent.floor())
        for each, exponent in merged.items()
        if each.name == "factor" and isinstance(each.argument, fmpq)
    ]
    if sum(base.height_bits() * abs(int(whole)) for _, base, whole in wholes) <= MAX_BITS:
        for each, base, whole in wholes:
            coefficient *= base ** int(whole)
            merged[each] -= whole
    return frozenset(power for power in merged.items() if power[1]), coefficient


def _collect(pairs: Iterable[tuple[Product, fmpq]]) -> Value:
    summed: Terms = {}
    for product, coefficient in pairs:
        check_time()
        summed[product] = summed[product] + coefficient if product in summed else coefficient
    terms: Terms = {product: coefficient for product, coefficient in summed.items() if coefficient}
    if not terms:
        return ZERO
    if len(terms) == 1:
        ((product, coefficient),) = terms.items()
        if product == UNIT:
            return bounded(coefficient)
        (each, exponent), *others = product
        if not others and each.name == "base" and exponent == 1:
            return multiply(each.argument, bounded(coefficient))
    if len(terms) > _MAX_TERMS or any(
        len(product) > _MAX_TERMS or coefficient.height_bits() > MAX_BITS
        for product, coefficient in terms.items()
    ):
        return applied("group", Form(terms))
    return Form(terms)
