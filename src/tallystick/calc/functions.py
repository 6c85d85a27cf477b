"""The names that an expression may use, and the notes on the conventions that they follow."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from flint import fmpq

from tallystick.calc import aggregates, arithmetic, finance, integers, powers
from tallystick.calc import trigonometry as trig
from tallystick.calc.limits import MAX_LIST
from tallystick.calc.reals import ONE, PI, TWO, ZERO, E, Value, applied, sign


class Function(NamedTuple):
    """`compute` takes from `fewest` to `most` arguments.

    `note` takes the same arguments, and returns the convention that decided the result, if any.
    """

    compute: Callable[..., Value | list[Value]]
    fewest: int = 1
    most: int = 1
    note: Callable[..., str | None] | None = None

    @property
    def takes_lists(self) -> bool:
        return self.most == MAX_LIST


IN_RADIANS = "the angle is in radians; degrees(x) converts it"


def _radians_note(angle: Value) -> str | None:
    plain = arithmetic.ratio(angle, PI) is None
    return "angles are in radians; for degrees write 30°" if plain else None


def _log_note(x: Value, base: Value | None = None) -> str | None:
    natural = base is None and x != ONE
    return "log is the natural logarithm; log10 is base 10" if natural else None


def _round_note(x: Value, places: Value = ZERO) -> str | None:
    tie = isinstance(x, fmpq) and isinstance(places, fmpq) and (x * fmpq(10) ** places.p).q == 2
    return "round takes halves away from zero" if tie else None


def _int_note(x: Value) -> str | None:
    differs = sign(x) < 0 and arithmetic.floor(x) != x
    return "int drops the fraction, towards zero; floor rounds down" if differs else None


def modulo_note(a: Value, b: Value) -> str | None:
    differs = sign(a) * sign(b) < 0
    return "modulo is floored: the result has the divisor's sign" if differs else None


def power_note(base: Value, exponent: Value, modulus: Value | None = None) -> str | None:
    if base == ZERO and exponent == ZERO:
        return "0^0 is taken as 1"
    if isinstance(exponent, fmpq) and exponent.q != 1 and sign(base) < 0:
        return "the real root of a negative number was taken"
    return None


def _always(note: str) -> Callable[..., str]:
    return lambda *_: note


_ANGLE = _always(IN_RADIANS)
_SAMPLE = _always("this is the sample's spread (n - 1); pstdev and pvariance divide by n")
_SIGNS = _always("as in a spreadsheet: the rate is per period, and money paid out is negative")
_LATER = _always("as in a spreadsheet, npv discounts the first flow by one period")
_Y_FIRST = _always("atan2 takes y, then x, and gives radians")

_BY_NAMES = {
    "sqrt": Function(powers.sqrt),
    "cbrt": Function(lambda x: powers.root(x, fmpq(3))),
    "root nthroot": Function(powers.root, 2, 2, _always("root(x, n) is the nth root of x")),
    "isqrt": Function(integers.isqrt),
    "pow power": Function(integers.modular_power, 2, 3, power_note),
    "square": Function(lambda x: arithmetic.multiply(x, x)),
    "exp": Function(powers.exp),
    "expm1": Function(lambda x: arithmetic.subtract(powers.exp(x), ONE)),
    "ln": Function(powers.ln),
    "log": Function(powers.log, 1, 2, _log_note),
    "log2": Function(lambda x: powers.log(x, TWO)),
    "log10": Function(lambda x: powers.log(x, fmpq(10))),
    "log1p": Function(lambda x: powers.ln(arithmetic.add(x, ONE))),
    "sin": Function(trig.sin, note=_radians_note),
    "cos": Function(trig.cos, note=_radians_note),
    "tan": Function(trig.tan, note=_radians_note),
    "cot": Function(trig.cot, note=_radians_note),
    "sec": Function(trig.sec, note=_radians_note),
    "csc": Function(trig.csc, note=_radians_note),
    "asin arcsin": Function(trig.asin, note=_ANGLE),
    "acos arccos": Function(trig.acos, note=_ANGLE),
    "atan arctan": Function(trig.atan, note=_ANGLE),
    "atan2 arctan2": Function(trig.atan2, 2, 2, _Y_FIRST),
    "sinh": Function(trig.sinh),
    "cosh": Function(trig.cosh),
    "tanh": Function(trig.tanh),
    "asinh arcsinh arsinh": Function(trig.asinh),
    "acosh arccosh arcosh": Function(trig.acosh),
    "atanh arctanh artanh": Function(trig.atanh),
    "degrees rad2deg": Function(trig.degrees),
    "radians deg2rad": Function(trig.radians),
    "abs fabs absolute": Function(arithmetic.absolute),
    "sign sgn": Function(lambda x: fmpq(sign(x))),
    "round": Function(integers.to_places, 1, 2, _round_note),
    "roundup": Function(partial(integers.to_places, rounding=arithmetic.away_from_zero), 1, 2),
    "trunc rounddown": Function(partial(integers.to_places, rounding=arithmetic.truncate), 1, 2),
    "floor": Function(arithmetic.floor),
    "ceil ceiling": Function(arithmetic.ceil),
    "int": Function(arithmetic.truncate, note=_int_note),
    "float print": Function(lambda x: x),
    "mod": Function(arithmetic.modulo, 2, 2, modulo_note),
    "factorial fact": Function(integers.factorial),
    "gamma": Function(integers.gamma),
    "erf": Function(lambda x: ZERO if x == ZERO else applied("erf", x)),
    "comb combin binomial binom choose ncr C": Function(integers.comb, 2, 2),
    "perm permut npr": Function(integers.perm, 1, 2),
    "P": Function(integers.perm, 2, 2),
    "gcd gcf hcf": Function(integers.gcd, 1, MAX_LIST),
    "lcm": Function(integers.lcm, 1, MAX_LIST),
    "bitand bit_and bitwise_and": Function(integers.bit_and, 2, 2),
    "bitor bit_or bitwise_or": Function(integers.bit_or, 2, 2),
    "bitxor bit_xor bitwise_xor xor": Function(integers.bit_xor, 2, 2),
    "bitnot bit_not bitwise_not": Function(integers.bit_not),
    "shl lshift bitlshift left_shift": Function(integers.shift_left, 2, 2),
    "shr rshift bitrshift right_shift": Function(integers.shift_right, 2, 2),
    "min minimum": Function(aggregates.smallest, 1, MAX_LIST),
    "max maximum": Function(aggregates.largest, 1, MAX_LIST),
    "sum fsum": Function(arithmetic.total, 0, MAX_LIST),
    "prod product": Function(aggregates.product, 0, MAX_LIST),
    "len count": Function(aggregates.count, 0, MAX_LIST),
    "mean average avg fmean": Function(aggregates.mean, 1, MAX_LIST),
    "median": Function(aggregates.median, 1, MAX_LIST),
    "variance var var.s": Function(aggregates.variance, 1, MAX_LIST, _SAMPLE),
    "stdev stddev std stdev.s": Function(aggregates.stdev, 1, MAX_LIST, _SAMPLE),
    "pvariance varp var.p np.var": Function(aggregates.pvariance, 1, MAX_LIST),
    "pstdev stdevp stdev.p np.std": Function(aggregates.pstdev, 1, MAX_LIST),
    "hypot": Function(aggregates.hypot, 1, MAX_LIST),
    "array list": Function(lambda *values: list(values), 0, MAX_LIST),
    "range arange": Function(integers.whole_range, 1, 3, _always("range stops before its end")),
    "pmt": Function(finance.pmt, 3, 5, _SIGNS),
    "pv": Function(finance.pv, 3, 5, _SIGNS),
    "fv": Function(finance.fv, 3, 5, _SIGNS),
    "npv": Function(finance.npv, 2, MAX_LIST, _LATER),
    "np.npv": Function(finance.npv_from_now, 2, MAX_LIST),
}
FUNCTIONS = {name: function for names, function in _BY_NAMES.items() for name in names.split()}
CONSTANTS: dict[str, Value] = {"pi": PI, "tau": arithmetic.multiply(PI, TWO), "e": E}

_NUMPY = re.compile(r"^(?:numpy|npf|numpy_financial)\.")
_MODULE = re.compile(r"^(?:math|np|statistics|sympy|mpmath|scipy\.special)\.")


def canonical(name: str) -> str:
    """The name without case or module, except where NumPy means something else by it."""
    if name in FUNCTIONS:  # `C(5, 2)` counts choices, but R's `c(5, 2)` is a list.
        return name
    name = _NUMPY.sub("np.", name.lower())
    return name if name in FUNCTIONS else _MODULE.sub("", name)
