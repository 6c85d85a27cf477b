"""Real numbers, held exactly, and the intervals that settle questions about them.

A value is a rational or a `Form`: a sum of rational multiples of products of powers of atoms,
such as 3·π·2^(1/2) + sin(1). Nothing is rounded on the way, so like terms cancel exactly. Two equal
values may still have different forms; that can make a result uncertain, but never wrong.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TypeAlias, TypeVar
from weakref import WeakValueDictionary

from flint import arb, ctx, fmpq

from tallystick.calc.errors import CalcError
from tallystick.calc.limits import MAX_PRECISION, check_time, too_deep

T = TypeVar("T")

_MAX_DEPTH = 200


class Atom:
    """A number that is not taken apart: a constant, or the Arb function `name` of `argument`.

    Three names stand for the argument itself: `factor` (an integer above 1, nearly always prime),
    `base` (a positive form) and `group` (anything too big to expand).
    """

    __slots__ = ("__weakref__", "argument", "cached", "depth", "name")

    def __init__(self, name: str, argument: Value) -> None:
        self.name = name
        self.argument = argument
        self.cached: tuple[int, arb] | None = None
        inner = argument.terms if isinstance(argument, Form) else ()
        self.depth: int = 1 + max((each.depth for term in inner for each, _ in term), default=0)
        if self.depth > _MAX_DEPTH:
            raise too_deep()


Product: TypeAlias = frozenset[tuple[Atom, fmpq]]
Terms: TypeAlias = dict[Product, fmpq]


class Form:
    """Maps each product of powers to its coefficient, which is never zero."""

    __slots__ = ("terms",)

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms))


Value: TypeAlias = fmpq | Form

ZERO, HALF, ONE, TWO = fmpq(0), fmpq(1, 2), fmpq(1), fmpq(2)
UNIT: Product = frozenset()

# Equal atoms are one object, so comparing forms never descends into their arguments.
_atoms: WeakValueDictionary[tuple[str, object], Atom] = WeakValueDictionary()
_atoms_lock = threading.Lock()
# Arb's precision is one setting for the whole process.
_precision_lock = threading.Lock()


def atom(name: str, argument: Value = ZERO) -> Atom:
    # Hashing an fmpq imports a module, which fails when an atom is dropped at shutdown.
    key = (int(argument.p), int(argument.q)) if isinstance(argument, fmpq) else argument
    with _atoms_lock:
        return _atoms.setdefault((name, key), Atom(name, argument))


def applied(name: str, argument: Value = ZERO, exponent: fmpq = ONE) -> Form:
    """`name(argument)^exponent`. The caller checks the domain, or Arb silently gives NaN."""
    check_time()
    return Form({frozenset({(atom(name, argument), exponent)}): ONE})


PI = Form({frozenset({(atom("pi"), ONE)}): ONE})
E = Form({frozenset({(atom("e"), ONE)}): ONE})


def terms_of(value: Value) -> Terms:
    if isinstance(value, Form):
        return value.terms
    return {UNIT: value} if value else {}


def refine(value: Value, decide: Callable[[arb], T | None], question: str, bits: int = 64) -> T:
    """Narrow an interval around the value until `decide` can answer from it."""
    with _precision_lock:
        outer = ctx.prec
        try:
            while True:
                ctx.prec = bits
                ball = _enclose(value, bits)
                if ball.is_finite() and (answer := decide(ball)) is not None:
                    return answer
                if bits >= MAX_PRECISION:
                    raise _uncertain(ball, question)
                bits = min(2 * bits, MAX_PRECISION)
        finally:
            ctx.prec = outer


def sign(value: Value) -> int:
    if isinstance(value, fmpq):
        return (value > 0) - (value < 0)
    return refine(value, lambda ball: 1 if ball > 0 else -1 if ball < 0 else None, "a sign")


def exceeds(value: Value, bound: int) -> bool:
    """Whether the value's size is above about `bound`: close calls go either way."""

    def decide(ball: arb) -> bool | None:
        return False if abs(ball) < 2 * bound else True if abs(ball) > bound else None

    return refine(value, decide, "a size")


def _uncertain(ball: arb, question: str) -> CalcError:
    if ball.contains(0) and abs(ball) < arb(10) ** -1000:
        hint = "the value is within 1e-1000 of 0, but can't be proved to be 0"
    else:
        hint = "4,900 digits of working precision don't settle it; simplify the expression"
    return CalcError(f"cannot certify {question}", hint)


def _enclose(value: Value, bits: int) -> arb:
    if isinstance(value, fmpq):
        return arb(value)
    total = arb(0)
    for product, coefficient in value.terms.items():
        term = arb(coefficient)
        for each, exponent in product:
            if each.cached is None or each.cached[0] != bits:
                each.cached = bits, _evaluate(each.name, _enclose(each.argument, bits))
            check_time()
            term *= each.cached[1] if exponent == 1 else each.cached[1] ** arb(exponent)
        total += term
    return total


def _evaluate(name: str, argument: arb) -> arb:
    if name == "pi":
        return arb.pi()
    if name == "e":
        return arb.const_e()
    if name in ("factor", "base", "group"):
        return argument
    result: arb = getattr(argument, name)()
    return result
