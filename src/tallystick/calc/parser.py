"""A Pratt parser that computes as it reads: statements, operators and their conventions."""

from collections.abc import Callable

from flint import fmpq

from tallystick.calc import integers
from tallystick.calc.arithmetic import add, divide, floor_divide, modulo, multiply, negate, subtract
from tallystick.calc.errors import CalcError
from tallystick.calc.functions import modulo_note, power_note
from tallystick.calc.operands import UNARY, OperandParser
from tallystick.calc.percentages import Operand, Percent, number
from tallystick.calc.powers import power
from tallystick.calc.reals import ONE, Form, Value, sign
from tallystick.calc.tokens import CLOSERS, CLOSING, END, SCALES, is_name, is_number, starts_operand
from tallystick.calc.trigonometry import radians

_SUM, _PRODUCT, _POWER, _SUFFIX = 50, 60, 80, 90
_BINARY: dict[str, tuple[int, Callable[[Value, Value], Value]]] = {
    "|": (10, integers.bit_or),
    ":xor": (20, integers.bit_xor),
    "&": (30, integers.bit_and),
    "<<": (40, integers.shift_left),
    ">>": (40, integers.shift_right),
    "+": (_SUM, add),
    "-": (_SUM, subtract),
    "*": (_PRODUCT, multiply),
    "/": (_PRODUCT, divide),
    "//": (_PRODUCT, floor_divide),
    ":mod": (_PRODUCT, modulo),
    ":of": (_PRODUCT, multiply),
}
_WITHOUT_CONVENTIONS = frozenset("+-*/")
_SUFFIXES = frozenset({"!", "!!", "%", "°", ":sup", *SCALES})
_STOPS = frozenset({END, ",", ";", "=", "?", *CLOSING})
_DIVIDING = ("/", "//", ":mod")


class Parser(OperandParser):
    """`_power` is the last power read: where its base starts, and its exponent."""

    __slots__ = ("_power",)
    _power: tuple[int, Value] | None

    def evaluate(self) -> Value:
        self.variables = {}
        tokens = self.tokens
        if tokens[0] == END:
            raise CalcError("expression cannot be empty", "give one such as 2 + 3")
        try:
            while True:
                start = self.at
                assigns = (
                    tokens[start] != END and tokens[start + 1] == "=" and is_name(tokens[start])
                )
                if assigns:
                    self.at += 2
                value = self.parse(0)
                if tokens[self.at] == END:
                    self.blame = start
                    return value if type(value) is fmpq else number(value)
                if tokens[self.at] != ";":
                    raise self.leftover()
                if not assigns:
                    hint = "name it, as in a = 1 + 2; a * 3, or calculate each one separately"
                    raise self.error(start, "more than one expression", hint)
                self.variables[tokens[start]] = value
                self.at += 1
        except CalcError as error:
            if error.position is None:
                error.position = self.place(self.blame).start + 1
            raise

    def parse(self, floor: int) -> Operand:
        tokens = self.tokens
        start = self.at
        token = tokens[start]
        left: Operand
        if token.isdigit() and len(token) < 19:
            left = fmpq(int(token))
            self.at = start + 1
        else:
            left = self._signed() if token == "-" or token == "+" else self.operand()
        previous = 0  # The last binary operator at this level; token 0 is never one.
        while (token := tokens[at := self.at]) not in _STOPS:
            if token in _BINARY:
                strength, operation = _BINARY[token]
                if strength <= floor:
                    break
                self.at = at + 1
                right = self.parse(strength)
                self.blame = at
                simple = token in _WITHOUT_CONVENTIONS
                if simple and type(left) is fmpq and type(right) is fmpq:
                    left = operation(left, right)
                else:
                    left = self._combine(left, right, start, previous, at)
                previous = at
            elif token in _SUFFIXES:
                left = self._suffixed(left, start)
            elif token == "^":
                left = self._raised(left, start)
            elif floor < _PRODUCT:
                left = self._juxtaposed(left, start, previous)
            elif floor == _PRODUCT and tokens[start - 1] not in _DIVIDING:
                left = self._juxtaposed(left, start, 0)
            else:
                break
        return left

    def _signed(self) -> Operand:
        at = self.at
        self.at += 1
        self._power = None
        operand = self.parse(UNARY)
        self.blame = at
        value = number(operand)
        if self.tokens[at] == "-":
            value = negate(value)
            self._note_negated_power(at)
        return Percent(value, operand.written) if isinstance(operand, Percent) else value

    def _note_negated_power(self, at: int) -> None:
        if self._power and self._power[0] == at + 1 and is_number(self.tokens[at + 1]):
            exponent = self._power[1]
            if isinstance(exponent, Form) or exponent.q != 1 or exponent.p % 2 == 0:
                self.notes.append("a power comes before a sign: -2^2 is -(2^2); (-2)^2 is 4")

    def _raised(self, base: Operand, start: int) -> Value:
        at = self.at
        self.at += 1
        exponent = self.parse(_POWER)
        sides = (at - 1, at + 1)
        if is_number(self.tokens[at - 1]) and self.expression.count("0", 0, 200) > 1:
            typed = [self.typed(side, side + 1) for side in sides]
            masks = all(each[:2].lower() in ("0x", "0b") for each in typed)
            if masks and self.typed(at, at + 1) == "^":
                pair = ", ".join(typed)
                raise self.ambiguous(at - 1, at + 2, f"pow({pair})", f"xor({pair})")
        if self.at == at + 2 and is_name(self.peek()) and self.touching(self.at):
            x, y, z = self.typed(start, at), self.typed(at + 1, self.at), self.peek()
            raise self.ambiguous(start, self.at + 1, f"{x}^({y}*{z})", f"{x}^{y}*{z}")
        if self.tokens[at + 1 : at + 3] == ["1", "/"]:
            self.notes.append("a power comes before a division; for a root write x^(1/3)")
        return self._to_the(base, exponent, start, at)

    def _to_the(self, base: Operand, exponent: Operand, start: int, at: int) -> Value:
        self.blame = at
        x, y = number(base), number(exponent)
        result = power(x, y)
        self._power = start, y
        if note := power_note((x, y)):
            self.notes.append(note)
        return result

    def _suffixed(self, left: Operand, start: int) -> Operand:
        at = self.blame = self.at
        token, before = self.tokens[at], self.tokens[at - 1]
        if token == ":sup":
            return self._to_the(left, self.group(), start, at)
        if token[0] == before[0] and token[0] in "!%°":
            raise self.unexpected("it is repeated; use brackets if that is meant")
        self.at += 1
        value = number(left)
        if token == "!":
            return integers.factorial(value)
        if token == "!!":
            self.notes.append("n!! is the double factorial, n(n - 2)(n - 4)…")
            return integers.double_factorial(value)
        if token == "%":
            return Percent(divide(value, fmpq(100)))
        self._refuse_divided_unit(start, at)
        if token in SCALES:
            return multiply(value, fmpq(10 ** SCALES[token]))
        if not any(name in self.expression.lower() for name in ("sin", "cos", "tan", "degrees(")):
            self.notes.append("degrees were converted to radians")
        return radians(value)

    def _refuse_divided_unit(self, start: int, at: int) -> None:
        """In `1/2 million` and `90/2°` the unit may belong to the whole fraction."""
        if start < 2 or self.tokens[start - 1] != "/" or not is_number(self.tokens[start - 2]):
            return
        if self.tokens[at] == "°" or self.touching(start):
            x, y = self.typed(start - 2, start - 1), self.typed(start, at)
            unit = self.typed(at, at + 1)
            raise self.ambiguous(start - 2, at + 1, f"({x}/{y}) {unit}", f"{x}/({y} {unit})")

    def _combine(
        self, left: Operand, right: Operand, start: int, previous: int, at: int
    ) -> Operand:
        token = self.tokens[at]
        strength, operation = _BINARY[token]
        a, b = number(left), number(right)
        if strength == _SUM and isinstance(right, Percent):
            if isinstance(left, Percent):
                return Percent(operation(a, b), left.written and right.written)
            if a != ONE:
                self._allow_relative_change(right, start, previous, at)
                return multiply(a, operation(ONE, b))
        if token == ":of":
            self._allow_share(left, start, previous, at)
        result = operation(a, b)
        if token == ":mod" and (note := modulo_note((a, b))):
            self.notes.append(note)
        if token == "//" and sign(a) * sign(b) < 0:
            self.notes.append("// rounds down, away from zero for a negative result")
        if token == "/" and isinstance(left, Percent) and not isinstance(right, Percent):
            return Percent(result, written=False)
        return result

    def _allow_relative_change(self, right: Percent, start: int, previous: int, at: int) -> None:
        """`200 + 10%` is 220, but `1 + 5% + 3%` and `price + rate` have two common readings."""
        from_one = self.tokens[start] == "1" and self.tokens[start + 1] in ("+", "-")
        if not right.written or (from_one and previous and self.tokens[at - 1] == "%"):
            x, op, y = self.typed(start, at), self.tokens[at], self.typed(at + 1, self.at)
            raise self.ambiguous(start, self.at, f"({x}) * (1 {op} {y})", f"{x} {op} float({y})")
        self.notes.append("a percentage after + or - is a share of what precedes: 200 + 10% is 220")

    def _allow_share(self, left: Operand, start: int, previous: int, at: int) -> None:
        x, y = self.typed(start, at), self.typed(at + 1, self.at)
        if self.tokens[at - 1] == "%":
            if previous and self.tokens[previous] in _DIVIDING:
                raise self._divided_product(start, previous, at, at + 1)
        elif isinstance(left, fmpq) and left.q == 1 and not previous:
            raise self.ambiguous(start, self.at, f"{x} * {y}", f"{x} / {y}")

    def _juxtaposed(self, left: Operand, start: int, previous: int) -> Value:
        """Multiplication without a sign, as in `2(3 + 4)` and `2π`."""
        at = self.at
        self._allow_juxtaposition()
        right = self.parse(UNARY)
        if previous and self.tokens[previous] in _DIVIDING:
            raise self._divided_product(start, previous, at, at)
        self.blame = at
        return multiply(number(left), number(right))

    def _divided_product(self, start: int, divided: int, stop: int, resume: int) -> CalcError:
        x, op = self.typed(start, divided), self.typed(divided, divided + 1)
        y, z = self.typed(divided + 1, stop), self.typed(resume, self.at)
        return self.ambiguous(start, self.at, f"({x} {op} {y}) * {z}", f"{x} {op} ({y} * {z})")

    def _allow_juxtaposition(self) -> None:
        at = self.at
        before, token = self.tokens[at - 1], self.tokens[at]
        if not starts_operand(token):
            raise self.unexpected("an operator belongs here")
        if is_number(token) and before not in (")", "]", "}"):
            if is_number(before) and self.peek(1) == "/" and is_number(self.peek(2)):
                part = self.typed(at, at + 3)
                raise self.ambiguous(at - 1, at + 3, f"({before} + {part})", f"{before} * {part}")
            raise self.unexpected("put an operator before it; a number has no spaces and one point")
        if not is_number(before):
            return
        if token == ":frac" and before.isdigit():
            parts = [each for each in self.tokens[at + 1 : at + 7] if each not in ("{", "}")]
            if self.peek(1).isdigit() or (len(parts) == 2 and "".join(parts).isdigit()):
                raise self.ambiguous(at - 1, at + 1, f"{before} + \\frac…", f"{before} * \\frac…")
        if token in CLOSERS and before.endswith("."):
            raise self.unexpected("write a repeating decimal as a fraction, such as 1/3")
        if (
            token in ("e", "E")
            and token not in self.variables
            and self.peek(1) not in ("^", ":sup")
        ):
            signed = self.peek(1) in ("+", "-") and self.touching(at + 1)
            if signed or before == "1" or token == "E":
                raise self.ambiguous(at - 1, at + 1, f"{before} * e", f"a number like {before}e-3")
            self.notes.append("e after a number is Euler's number")
