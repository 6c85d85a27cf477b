"""Decimal text: reading a literal, and writing the digits of a value that are certain."""

from flint import arb, fmpq, fmpz

from tallystick.calc.arithmetic import bounded, multiply
from tallystick.calc.limits import MAX_DIGITS, MAX_EXPONENT, MAX_PRECISION, out_of_range
from tallystick.calc.powers import power
from tallystick.calc.reals import Form, Value, refine

_TEN = fmpz(10)
_SHORT_BITS = 256
_SMALLEST_PLAIN_EXPONENT = -7


def read(literal: str) -> Value:
    """The value of an unsigned literal such as `12`, `.5` or `1.2e-3`."""
    if len(literal) < 19 and "e" not in literal:
        whole, _, decimals = literal.partition(".")
        return fmpq(int(whole + decimals), 10 ** len(decimals))
    figures, shift = _figures_and_shift(literal)
    return multiply(bounded(fmpq(fmpz(figures))), power(fmpq(10), fmpq(shift)))


def plain(literal: str) -> str:
    """A literal without an exponent or needless zeros, unless that would be very long."""
    figures, shift = _figures_and_shift(literal)
    figures = figures.lstrip("0")
    if not figures:
        return "0"
    leading = int(shift) + len(figures) - 1
    return _layout(figures.rstrip("0"), leading, abs(leading) < MAX_DIGITS)


def write(value: Value, digits: int) -> tuple[str, bool]:
    """The value's text, and whether that text is exact."""
    if isinstance(value, Form):
        bits = 64 + digits * 10 // 3
        return refine(value, lambda ball: _certified(ball, digits), "the result", bits), False
    minus = "-" if value < 0 else ""
    p, q = abs(value.p), value.q
    if not p:
        return "0", True
    # A denominator made of twos and fives has fewer of each than it has bits.
    height = value.height_bits()
    figures, exponent, whole = _rounded(p, q, 2 * height if height < _SHORT_BITS else MAX_DIGITS)
    if whole:
        figures = figures.rstrip("0")
        fits = max(exponent + 1, len(figures)) + max(-exponent - 1, 0) <= MAX_DIGITS
        return minus + _layout(figures, exponent, fits), True
    figures, exponent, _ = _rounded(p, q, digits)
    return minus + _approximate(figures, exponent), False


def _figures_and_shift(literal: str) -> tuple[str, fmpz]:
    """`1.2e-3` is the figures 12, times ten to the power of -4."""
    mantissa, _, exponent = literal.partition("e")
    whole, _, decimals = mantissa.partition(".")
    return whole + decimals, fmpz(exponent.removeprefix("+") or "0") - len(decimals)


def _certified(ball: arb, digits: int) -> str | None:
    if ball.contains(0):
        return None
    size = abs(ball)
    if abs(size.log()) > MAX_EXPONENT * arb(10).log():
        raise out_of_range()
    accurate = min(max(ball.rel_accuracy_bits(), 0), MAX_PRECISION) // 3
    middle, radius, shift = size.mid_rad_10exp(digits + accurate)
    if middle <= radius:
        return None
    low, high = (_rounded(end, fmpz(1), digits)[:2] for end in (middle - radius, middle + radius))
    if low != high:
        return None
    return ("-" if ball < 0 else "") + _approximate(low[0], low[1] + int(shift))


def _rounded(p: fmpz, q: fmpz, digits: int) -> tuple[str, int, bool]:
    """The leading digits of p/q, the first one's power of ten, and whether they are exact."""
    exponent = (p.bit_length() - q.bit_length() - 1) * 30103 // 100000 - 1
    shift = digits - exponent
    scaled, rest = divmod(p * _TEN**shift, q) if shift >= 0 else divmod(p, q * _TEN**-shift)
    text = str(scaled)
    exponent += len(text) - digits - 1
    figures, dropped = text[:digits], text[digits:]
    if dropped[0] >= "5":
        figures = str(fmpz(figures) + 1)
        exponent += len(figures) - digits
    return figures[:digits], exponent, not rest and not dropped.strip("0")


def _approximate(figures: str, exponent: int) -> str:
    """Formats a rounded value. It is never padded with zeros, which would pass for real digits."""
    return _layout(figures, exponent, _SMALLEST_PLAIN_EXPONENT <= exponent < len(figures))


def _layout(figures: str, exponent: int, in_full: bool) -> str:
    if not in_full:
        return f"{figures[0]}.{figures[1:]}".rstrip(".") + f"e{exponent}"
    if exponent < 0:
        return "0." + "0" * (-exponent - 1) + figures
    point = exponent + 1
    return f"{figures[:point].ljust(point, '0')}.{figures[point:]}".rstrip(".")
