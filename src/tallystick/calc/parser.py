"""A Pratt parser that computes as it reads: statements, operators and their conventions."""

from collections.abc import Callable

from flint import fmpq

from tallystick.calc import ambiguity, angles, integers
from tallystick.calc.arithmetic import add, divide, floor_divide, modulo, multiply, negate, subtract
from tallystick.calc.errors import CalcError
from tallystick.calc.functions import modulo_note, power_note
from tallystick.calc.operand_parser import UNARY, OperandParser
from tallystick.calc.percent_and_angle import Degrees, Operand, Percent, number
from tallystick.calc.powers import power
from tallystick.calc.reals import ONE, Form, Value, sign
from tallystick.calc.tokens import CLOSING, END, SCALES, is_name, is_number

_SUM, _PRODUCT, _POWER = 50, 60, 80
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
                assigns = is_name(tokens[start]) and tokens[start + 1] == "="
                if assigns:
                    self.at += 2
                value = self.parse(0)
                if tokens[self.at] == END:
                    self.error_at = start
                    return value if type(value) is fmpq else number(value)
                if tokens[self.at] != ";":
                    raise self.unexpected_trailing()
                if not assigns:
                    hint = "name it, as in a = 1 + 2; a * 3, or calculate each one separately"
                    raise self.error(start, "more than one expression", hint)
                self.variables[tokens[start]] = value
                self.at += 1
        except CalcError as error:
            if error.position is None:
                error.position = self.token_at(self.error_at).start + 1
            raise

    def parse(self, above: int) -> Operand:
        tokens = self.tokens
        start = self.at
        token = tokens[start]
        left: Operand
        if token.isdigit() and len(token) < 19:  # The commonest operand, read here for speed.
            left = fmpq(int(token))
            self.at = start + 1
        else:
            left = self._signed() if token == "-" or token == "+" else self.operand()
        previous = 0  # The last binary operator at this level; token 0 is never one.
        while (token := tokens[at := self.at]) not in _STOPS:
            if token in _BINARY:
                precedence, operation = _BINARY[token]
                if precedence <= above:
                    break
                self.at = at + 1
                right = self.parse(precedence)
                self.error_at = at
                if previous and token == "/" == tokens[previous]:
                    ambiguity.check_second_division(self, start, previous, at)
                simple = token in _WITHOUT_CONVENTIONS
                if simple and type(left) is fmpq and type(right) is fmpq:
                    left = operation(left, right)
                else:
                    left = self._combine(left, right, start, previous, at)
                previous = at
            elif token in _SUFFIXES:
                left = self._suffixed(left, start)
            elif token == "^":
                left = self._caret_power(left, start)
            elif above < _PRODUCT:
                left = self._juxtaposed(left, start, previous)
            elif above == _PRODUCT and tokens[start - 1] not in ambiguity.DIVIDING:
                left = self._juxtaposed(left, start, 0)
            else:
                break
        return left

    def _signed(self) -> Operand:
        at = self.at
        self.at += 1
        self._power = None
        operand = self.parse(UNARY)
        self.error_at = at
        value = number(operand)
        if self.tokens[at] == "-":
            value = negate(value)
            self._note_negated_power(at)
        return operand._replace(value=value) if isinstance(operand, (Percent, Degrees)) else value

    def _note_negated_power(self, at: int) -> None:
        if self._power and self._power[0] == at + 1 and is_number(self.tokens[at + 1]):
            exponent = self._power[1]
            if isinstance(exponent, Form) or exponent.q != 1 or exponent.p % 2 == 0:
                self.notes.append("a power comes before a sign: -2^2 is -(2^2); (-2)^2 is 4")

    def _caret_power(self, base: Operand, start: int) -> Value:
        at = self.at
        self.at += 1
        exponent = self.parse(_POWER)
        ambiguity.check_power(self, start, at)
        return self._exponentiate(base, exponent, start, at)

    def _exponentiate(self, base: Operand, exponent: Operand, start: int, at: int) -> Value:
        self.error_at = at
        ambiguity.check_power_of_ten(self, start, at)
        x, y = number(base), number(exponent)
        result = power(x, y)
        self._power = start, y
        if note := power_note(x, y):
            self.notes.append(note)
        return result

    def _suffixed(self, left: Operand, start: int) -> Operand:
        at = self.error_at = self.at
        token, before = self.tokens[at], self.tokens[at - 1]
        if token == ":sup":
            return self._exponentiate(left, self.group(), start, at)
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
            ambiguity.note_fraction_of_percent(self, start, at)
            return Percent(divide(value, fmpq(100)))
        ambiguity.check_unit(self, start, at)
        if token in SCALES:
            return multiply(value, fmpq(10 ** SCALES[token]))
        return angles.in_degrees(self, left, start, at)

    def _combine(
        self, left: Operand, right: Operand, start: int, previous: int, at: int
    ) -> Operand:
        token = self.tokens[at]
        precedence, operation = _BINARY[token]
        a, b = number(left), number(right)
        if precedence == _SUM and isinstance(right, Percent):
            if isinstance(left, Percent):
                return Percent(operation(a, b), left.written and right.written)
            if ambiguity.is_relative_change(self, a, right, start, previous, at):
                return multiply(a, operation(ONE, b))
        if token == ":of":
            ambiguity.check_of(self, left, start, previous, at)
        if token == ":mod":
            ambiguity.check_modulo(self, a, b, start, at)
        result = operation(a, b)
        if token == ":mod" and (note := modulo_note(a, b)):
            self.notes.append(note)
        if token == "//" and sign(a) * sign(b) < 0:
            self.notes.append("// rounds down, away from zero for a negative result")
        if token == "/" and isinstance(left, Percent) and not isinstance(right, Percent):
            return Percent(result, written=False)
        if isinstance(left, Degrees) or isinstance(right, Degrees):
            return angles.combine(self, result, left, right, start, at)
        return result

    def _juxtaposed(self, left: Operand, start: int, previous: int) -> Value:
        """Multiplication without a sign, as in `2(3 + 4)` and `2π`."""
        at = self.at
        ambiguity.check_juxtaposition(self, self.variables)
        right = self.parse(UNARY)
        if previous and self.tokens[previous] in ambiguity.DIVIDING:
            raise ambiguity.divided_product(self, start, previous, at, at)
        self.error_at = at
        return multiply(number(left), number(right))
