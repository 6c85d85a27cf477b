"""Parsing operands: brackets, names, calls, roots and LaTeX's forms."""

from abc import ABC, abstractmethod
from difflib import get_close_matches

from flint import fmpq

from tallystick.calc import arithmetic, decimals, integers, powers
from tallystick.calc.angles import CIRCULAR, INVERSE, converted_twice
from tallystick.calc.errors import CalcError, excerpt
from tallystick.calc.functions import CONSTANTS, FUNCTIONS, IN_RADIANS, canonical
from tallystick.calc.limits import MAX_LIST, check_time
from tallystick.calc.percent_and_angle import Degrees, Operand, Percent, number
from tallystick.calc.reader import Reader
from tallystick.calc.reals import Value
from tallystick.calc.tokens import CLOSERS, ROOTS, is_name, is_number, starts_operand

UNARY = 70
"""How tightly a sign binds: more than `*`, less than `^`."""

_ENCLOSING = {":abs": arithmetic.absolute, "⌊": arithmetic.floor, "⌈": arithmetic.ceil}
_WITHOUT_BRACKETS = {
    *CIRCULAR,
    *INVERSE,
    *("sqrt", "cbrt", "exp", "ln", "log", "log2", "log10", "sinh", "cosh", "tanh"),
}


class OperandParser(Reader, ABC):
    __slots__ = ("variables",)
    variables: dict[str, Operand]

    @abstractmethod
    def parse(self, above: int) -> Operand:
        """Read on while the operators bind more tightly than the precedence `above`."""

    def operand(self) -> Operand:
        at = self.at
        token = self.tokens[at]
        if is_number(token):
            self.at, self.error_at = at + 1, at
            return decimals.read(token)
        if is_name(token):
            return self._named()
        if not starts_operand(token):
            raise self.unexpected("a number, a name or '(' belongs here")
        if token in CLOSERS:
            return self._bracketed()
        self.at += 1
        if token in ROOTS:
            indexed = self.peek() == "[" and token == "√"
            degree = self.group() if indexed else fmpq(ROOTS[token])
            x = self._argument(at)
            self.error_at = at
            return powers.sqrt(x) if degree == 2 else powers.root(x, degree)
        if token == ":log":
            base = self._sub_or_superscript()
            x = self._argument(at)
            self.error_at = at
            return powers.log(x, base)
        above, below = self._pair()
        self.error_at = at
        return (arithmetic.divide if token == ":frac" else integers.comb)(above, below)

    def group(self) -> Value:
        """One expression in brackets of any kind."""
        opened = self.at
        self.at += 1
        value = number(self.parse(0))
        self.close(opened)
        function = _ENCLOSING.get(self.tokens[opened])
        return function(value) if function else value

    def _argument(self, start: int) -> Value:
        """The argument of a root or a logarithm, with brackets or without."""
        return self.group() if self.peek() in CLOSERS else self._unbracketed(start)

    def _sub_or_superscript(self) -> Value:
        """A subscript or superscript: one token, or anything in brackets."""
        return self.group() if self.peek() in CLOSERS else self._single_token()

    def _single_token(self) -> Value:
        """One token as a LaTeX argument, which is never a call."""
        if is_name(self.peek()):
            return number(self._value_of_name())
        return number(self.operand())

    def _pair(self) -> tuple[Value, Value]:
        """The two parts of a fraction or a binomial. LaTeX reads `12` there as 1 and 2."""
        token = self.peek()
        if len(token) == 2 and token.isdigit():
            self.at += 1
            return fmpq(int(token[0])), fmpq(int(token[1]))
        return self._latex_argument(), self._latex_argument()

    def _latex_argument(self) -> Value:
        if self.peek() in ("{", "("):
            return self.group()
        if is_number(self.peek()) and len(self.peek()) > 1:
            raise self.unexpected("put each part in braces, as in \\frac{1}{20}")
        return self._single_token()

    def _bracketed(self) -> Operand:
        opened = self.at
        if self.tokens[opened] in _ENCLOSING:
            return self.group()
        items = self._items()
        # `[1 + 2]` groups, but `[2] * 3` must not pass for 6.
        is_list = self.tokens[opened] == "[" and self.at - opened <= 3
        if len(items) == 1 and not is_list and self.tokens[self.at - 2] != ",":
            return items[0]
        self.error_at = opened
        return [number(item) for item in items]

    def _items(self) -> list[Operand]:
        opened = self.at
        closer = CLOSERS[self.tokens[opened]]
        self.at += 1
        items = []
        while self.tokens[self.at] != closer:
            items.append(self.parse(0))
            if self.tokens[self.at] != ",":
                break
            self.at += 1
        if not items and self.tokens[opened] != "[" and not is_name(self.tokens[opened - 1]):
            raise self.unexpected("the brackets are empty")
        self.close(opened)
        return items

    def _named(self) -> Operand:
        at = self.at
        typed = self.tokens[at]
        name = canonical(typed)
        following = self.peek(1)
        called = following in ("(", "{", "[")
        if typed in self.variables and called and name in FUNCTIONS and len(name) > 1:
            raise self.error(at, f"'{typed}' is a variable and a function", "rename the variable")
        if typed in self.variables or name not in FUNCTIONS:
            return self._value_of_name()
        if called:
            self.at += 1
            items = self._items()
            if name == "log" and self.at == at + 4 and self.peek() in ("(", "{"):
                base = self.tokens[at + 2]
                raise self.ambiguous(at, self.at + 1, f"log(…, {base})", f"ln({base}) * (…)")
            # Mathematica's `Log[2, 8]` and `Round[17, 5]` mean other things by their arguments.
            if following == "[" and len(items) > 1 and name in ("log", "round"):
                hint = "write log(x, base) or round(x, places)"
                raise self.error(at, f"square brackets after {name}", hint)
            return self._call(at, name, items)
        if name in _WITHOUT_BRACKETS and following in ("^", ":sup"):
            return self._power_of_call(at, name)
        if name in _WITHOUT_BRACKETS and starts_operand(following):
            self.at += 1
            return self._call(at, name, [self._unbracketed(at)])
        hint = f"put its value in, or call the function as {excerpt(typed)}(…)"
        raise self.error(at, f"unknown name '{excerpt(typed)}'", hint)

    def _value_of_name(self) -> Operand:
        name = self.tokens[self.at]
        value = self.variables.get(name)
        if value is None:
            value = CONSTANTS.get(canonical(name))
            if value is None:
                raise self._unknown(name)
            if (self.peek(1), self.peek(2)) == ("(", ")"):
                self.at += 2
        elif isinstance(value, list):
            check_time()
        self.at += 1
        return Percent(value.value, written=False) if isinstance(value, Percent) else value

    def _unknown(self, name: str) -> CalcError:
        shown = excerpt(name)
        if (typed := self.typed(self.at)).startswith("\\"):
            hint = "put its value in, and leave out units"
            return self.error(self.at, f"unknown name '{excerpt(typed)}'", hint)
        if self.peek(1) == "(":
            close = get_close_matches(canonical(shown), FUNCTIONS, n=1, cutoff=0.7)
            hint = f"did you mean {close[0]}?" if close else "if it is a number, put its value in"
            return self.error(self.at, f"unknown function '{shown}'", hint)
        if self.peek(1) == "=" and self.tokens[self.at - 1] in ("(", ","):
            hint = "give arguments in order without names, and put ; between assignments"
        elif self.at and is_number(self.tokens[self.at - 1]):
            hint = "leave out units and words; if it is a variable, put its value in"
        else:
            hint = f"put its value in, or define it first: {shown} = VALUE; …"
        return self.error(self.at, f"unknown name '{shown}'", hint)

    def _unbracketed(self, start: int) -> Value:
        """An argument without brackets, as in `sin 30°`. Raises if it is unclear where it ends."""
        first = self.at
        is_root = self.tokens[start] in ROOTS
        value = number(self.parse(UNARY))
        stop = self.at
        is_operator = self.peek() in ("*", "/")
        following = self.peek(1) if is_operator else self.peek()
        is_call = following in (*ROOTS, ":log") or canonical(following) in _WITHOUT_BRACKETS
        if not is_call and starts_operand(following) and not (is_operator and is_root):
            head, x = self.typed(start, first), self.typed(first, stop)
            end = stop + 1 + is_operator
            rest = self.typed(stop, end) + ("…" if following in CLOSERS else "")
            raise self.ambiguous(start, end, f"{head}({x}){rest}", f"{head}({x}{rest})")
        return value

    def _power_of_call(self, at: int, name: str) -> Value:
        """A power written on a function's name, as in `sin^2(x)`."""
        self.at += 2 if self.peek(1) == "^" else 1
        signed = self.peek() == "-"
        exponent = None if signed else self._sub_or_superscript()
        if not isinstance(exponent, fmpq) or exponent < 1:
            inverse = f"a{name}(x)" if f"a{name}" in FUNCTIONS else "the inverse function"
            stop = min(self.at + 2, len(self.tokens) - 1) if signed else self.at
            raise self.ambiguous(at, stop, inverse, f"{name}(x)^-1")
        bracketed = self.peek() in ("(", "{")
        arguments: list[Operand] = self._items() if bracketed else [self._unbracketed(at)]
        return powers.power(number(self._call(at, name, arguments)), exponent)

    def _call(self, at: int, name: str, items: list[Operand]) -> Operand:
        function = FUNCTIONS[name]
        self.error_at = at
        check_time()
        lists = [item for item in items if isinstance(item, list)]
        if name == "len" and len(items) == 1 and not lists:
            raise CalcError("len takes a list", "for the digits of n use floor(log10(n)) + 1")
        if lists and function.takes_lists:
            # In NumPy and Python a second argument is an axis, weights or a start, not an item.
            if len(items) > (2 if name.endswith("npv") else 1) and name != "sum":
                raise CalcError(f"{name} takes one list", "put all the numbers in it")
            if sum(map(len, lists)) > MAX_LIST:
                raise CalcError("list too long", f"the limit is {MAX_LIST:,} numbers")
            items = [x for item in items for x in (item if isinstance(item, list) else [item])]
        arguments = [number(item) for item in items]
        if not function.fewest <= len(arguments) <= function.most:
            wanted = str(function.fewest)
            if function.most > function.fewest:
                wanted += " or more" if function.takes_lists else f" to {function.most}"
            problem = f"wrong number of arguments for {name}"
            raise CalcError(problem, f"it takes {wanted}, and got {len(arguments)}")
        if function is FUNCTIONS["radians"] and isinstance(items[0], Degrees):
            raise converted_twice()
        result = function.compute(*arguments)
        if function.note and (note := function.note(*arguments)):
            self.notes.append(note)
        if function is FUNCTIONS["degrees"] and self.notes[-1:] == [IN_RADIANS]:
            self.notes.pop()
        return result
