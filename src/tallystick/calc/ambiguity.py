"""Refusing what has two common readings, and noting the convention where one of them prevails.

Each check gets token indexes: `start` for the left operand, `at` for the operator, and `previous`
for the operator before it at the same level, or 0. The reader is just past the right operand.
"""

from collections.abc import Container

from flint import fmpq

from tallystick.calc.arithmetic import absolute, compare
from tallystick.calc.errors import CalcError
from tallystick.calc.percent_and_angle import Operand, Percent
from tallystick.calc.reader import Reader
from tallystick.calc.reals import ONE, Value
from tallystick.calc.tokens import CLOSERS, follows_currency, is_name, is_number, starts_operand

DIVIDING = ("/", "//", ":mod")
_LARGEST_RATE = fmpq(10)


def check_power(reader: Reader, start: int, at: int) -> None:
    tokens, stop = reader.tokens, reader.at
    if reader.was_scanned and reader.typed(at) == "^":
        _check_xor(reader, start, at)
    if is_name(tokens[stop]) and tokens[stop - 1] not in ("}", ")") and reader.touching(stop):
        (x, y), z = reader.sides(start, at), tokens[stop]
        raise reader.ambiguous(start, stop + 1, f"{x}^({y}*{z})", f"{x}^{y}*{z}")
    if tokens[at + 1 : at + 3] == ["1", "/"]:
        reader.notes.append("a power comes before a division; for a root write x^(1/3)")


def _check_xor(reader: Reader, start: int, at: int) -> None:
    """Among bit masks, a programmer's `^` is exclusive or."""
    masks = [reader.typed(side)[:2].lower() in ("0x", "0b") for side in (at - 1, at + 1)]
    if all(masks) or (masks[0] and not reader.touching(at)):
        pair = ", ".join(reader.sides(start, at))
        raise reader.ambiguous(start, reader.at, f"pow({pair})", f"xor({pair})")
    if any(masks) or "&" in reader.expression or "<<" in reader.expression:
        reader.notes.append("^ is a power; for exclusive or write xor(a, b)")


def check_power_of_ten(reader: Reader, start: int, at: int) -> None:
    """`6×10⁸ / 3×10²` is written to divide by the whole of the second number."""
    tokens = reader.tokens
    if start < 3 or tokens[start - 3] != "/" or tokens[start - 1 : at] != ["*", "10"]:
        return
    # A typed `*` follows programming precedence, and `3/4 × 10²` starts with a fraction.
    fraction = start == 4 and tokens[2].isdigit() and reader.touching(2)
    if not fraction and is_number(tokens[start - 2]) and reader.typed(start - 1) != "*":
        b, ten = reader.typed(start - 2), reader.typed(start, reader.at)
        raise reader.ambiguous(start - 3, reader.at, f"/ ({b} * {ten})", f"/ {b} * {ten}")
    reader.notes.append("a / b * 10^n divides by b alone; write a / (b * 10^n) for the other")


def check_modulo(reader: Reader, left: Value, right: Value, start: int, at: int) -> None:
    """`15% (200)` and `15% $200` look like percentages, and as modulo would just return 15."""
    x = reader.tokens[start]
    if at != start + 1 or not (is_number(x) and reader.touching(at)):
        return
    bare = reader.touching(at + 1) and reader.typed(at) == "%"
    bracketed = reader.tokens[at + 1] in CLOSERS and not bare
    is_money = follows_currency(reader.expression, reader.token_at(at + 1))
    if (bracketed or is_money) and compare(left, right) < 0:
        y = reader.typed(at + 1, reader.at)
        raise reader.ambiguous(start, reader.at, f"{x}% * {y}", f"{x} mod {y}")


def note_fraction_of_percent(reader: Reader, start: int, at: int) -> None:
    digits = start > 1 and all(len(token) == 1 for token in reader.tokens[start - 2 : at])
    if digits and reader.tokens[start - 1] == "/" and reader.touching(start):
        reader.notes.append("1/2% divides by 2%; for half a percent write (1/2)%")


def check_unit(reader: Reader, start: int, at: int) -> None:
    """In `1/2 million` and `90/2°` the unit may belong to the whole fraction."""
    tokens = reader.tokens
    if start < 2 or tokens[start - 1] not in ("/", "^") or not is_number(tokens[start - 2]):
        return
    op = tokens[start - 1]
    if tokens[at] == "°" or op == "^" or reader.touching(start):
        x, y, unit = tokens[start - 2], reader.typed(start, at), reader.typed(at)
        raise reader.ambiguous(start - 2, at + 1, f"({x}{op}{y}) {unit}", f"{x}{op}({y} {unit})")


def is_relative_change(
    reader: Reader, left: Value, right: Percent, start: int, previous: int, at: int
) -> bool:
    """Whether `left + right` adds a share of `left`, as `200 + 10%` does."""
    tokens = reader.tokens
    if left == 1:
        return False
    chained = previous > 0 and tokens[previous] in ("+", "-")
    if chained and tokens[start] == "1" and tokens[start + 1] in ("+", "-"):
        # A growth factor: `1 + rate - fee` is a plain sum, but `1 + 5% + 3%` might compound.
        if not right.written:
            return False
        doubtful = True
    else:
        # `price + tax` may mean either.
        doubtful = not right.written or (not chained and _is_rate(reader, left, right, start, at))
    if doubtful:
        (x, y), op = reader.sides(start, at), tokens[at]
        raise reader.ambiguous(start, reader.at, f"({x}) * (1 {op} {y})", f"{x} {op} float({y})")
    reader.notes.append("a percentage after + or - is a share of what precedes: 200 + 10% is 220")
    return True


def _is_rate(reader: Reader, left: Value, right: Percent, start: int, at: int) -> bool:
    """Whether `left` looks like a rate itself: `0.05 + 2%`, `1.2 * 5% + 3%`, `150/120 - 100%`."""
    if follows_currency(reader.expression, reader.token_at(start)):
        return False
    all_of_it = right.value == ONE and reader.tokens[at] == "-"
    beside_rates = all_of_it or "%" in reader.tokens[start:at]
    return compare(absolute(left), _LARGEST_RATE if beside_rates else ONE) < 0


def check_second_division(reader: Reader, start: int, previous: int, at: int) -> None:
    """`6 ÷ 3/4` and `3/4 / 1/2` mean to divide by a fraction, but `/` goes left to right."""
    tokens = reader.tokens
    if at != previous + 2 or not (tokens[at - 1].isdigit() and tokens[at + 1].isdigit()):
        return
    if not (reader.was_scanned or " " in reader.expression):
        return
    first, second = reader.typed(previous), reader.typed(at)
    tight = reader.touching(at) and reader.touching(at + 1) and second in ("/", "⁄")
    spaced = not reader.touching(previous + 1) and previous > 2 and tokens[previous - 2] == "/"
    if tight and (first != second or spaced):
        x, y, z = reader.typed(start, previous), tokens[at - 1], reader.typed(at + 1, reader.at)
        raise reader.ambiguous(start, reader.at, f"({x}) / ({y}/{z})", f"({x}) / {y} / {z}")
    if tight and not reader.touching(previous + 1):
        reader.notes.append("divisions go from left to right; to divide by a fraction, bracket it")


def check_of(reader: Reader, left: Operand, start: int, previous: int, at: int) -> None:
    """`15% of 200` and `1/2 of 10` multiply, but `3 of 4` may be a ratio."""
    if reader.tokens[at - 1] == "%":
        if previous and reader.tokens[previous] in DIVIDING:
            raise divided_product(reader, start, previous, at, at + 1)
    elif isinstance(left, fmpq) and left.q == 1 and reader.tokens[previous] != "/":
        x, y = reader.sides(start, at)
        raise reader.ambiguous(start, reader.at, f"{x} * {y}", f"{x} / {y}")


def divided_product(reader: Reader, start: int, divided: int, stop: int, resume: int) -> CalcError:
    """The refusal of `6/2(1+2)`. The divisor ends at `stop`, and the factor starts at `resume`."""
    x, op = reader.typed(start, divided), reader.typed(divided)
    y, z = reader.typed(divided + 1, stop), reader.typed(resume, reader.at)
    return reader.ambiguous(start, reader.at, f"({x} {op} {y}) * {z}", f"{x} {op} ({y} * {z})")


def check_juxtaposition(reader: Reader, variables: Container[str]) -> None:
    """Raises unless the current token may multiply the previous one with no operator between."""
    at = reader.at
    before, token = reader.tokens[at - 1], reader.tokens[at]
    if not starts_operand(token):
        raise reader.unexpected("an operator belongs here")
    factorials = before == "!" == reader.peek(1)
    if is_number(token) and before not in (")", "]", "}") and not factorials:
        if is_number(before) and reader.peek(1) == "/" and is_number(reader.peek(2)):
            raise _mixed_number(reader, at + 3)
        raise reader.unexpected("put an operator before it; a number has no spaces and one point")
    if not is_number(before):
        return
    if token == ":frac" and before.isdigit():
        if reader.peek(1).isdigit():  # 2\frac12
            raise _mixed_number(reader, at + 2)
        if reader.peek(2).isdigit() and reader.peek(5).isdigit() and reader.peek(6) == "}":
            raise _mixed_number(reader, at + 7)
    if token in CLOSERS and before.endswith("."):
        raise reader.unexpected("write a repeating decimal as a fraction, such as 1/3")
    if token == "(" and "." in before and set(reader.peek(1)) == {before[-1]}:
        reader.notes.append("0.3(3) is a product; write a repeating decimal as a fraction")
    if token in ("e", "E") and token not in variables and reader.peek(1) not in ("^", ":sup"):
        signed = reader.peek(1) in ("+", "-") and reader.touching(at + 1)
        if signed or reader.peek(1) == "{" or before == "1" or token == "E":
            raise reader.ambiguous(at - 1, at + 1, f"{before} * e", f"a number like {before}e-3")
        reader.notes.append("e after a number is Euler's number")


def _mixed_number(reader: Reader, stop: int) -> CalcError:
    """The refusal of `2 1/2`. The fraction runs from the reader's token up to `stop`."""
    at = reader.at
    whole, part = reader.tokens[at - 1], reader.typed(at, stop)
    return reader.ambiguous(at - 1, stop, f"({whole} + {part})", f"{whole} * {part}")
