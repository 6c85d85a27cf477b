"""Resolving the tokens that depend on their neighbours: `%`, `x`, `|`, words and line ends."""

import re

from tallystick.calc.commas import join_thousands
from tallystick.calc.errors import CalcError, ambiguous
from tallystick.calc.lexer import tokenize
from tallystick.calc.limits import MAX_NESTING, too_deep
from tallystick.calc.tokens import (
    CLOSERS,
    CLOSING,
    END,
    SCALES,
    Token,
    ends_operand,
    has_space_after,
    has_space_before,
    is_name,
    is_number,
    starts_operand,
)

_WORDS = {
    "plus": ("+",),
    "minus": ("-",),
    "times": ("*",),
    **dict.fromkeys(("mod", "modulo"), (":mod",)),
    **dict.fromkeys(("degrees", "degree", "deg"), ("°",)),
    **{scale[1:]: (scale,) for scale in SCALES},
    **dict.fromkeys(("radians", "radian", "rad"), ()),
    "of": (":of",),
    "xor": (":xor",),
    "percent": ("%",),
    "squared": (":sup", "2", ":/sup"),
    "cubed": (":sup", "3", ":/sup"),
}
_ALSO_FUNCTIONS = frozenset({"degrees", "radians"})
_DATE = (
    r"(?<![\w.])(?:(?:19|20)\d\d([-/])(?:0[1-9]|1[0-2])\1(?:0[1-9]|[12]\d|3[01])"
    r"|[0-3]?\d([-/])[0-3]?\d\2(?:19|20)\d\d)(?![\w.])"
)


def scan(expression: str, notes: list[str]) -> list[Token]:
    """The expression's tokens, then `END`."""
    _check_dates(expression, notes)
    tokens = tokenize(expression, notes)
    if any(token.text == "," for token in tokens):
        tokens = join_thousands(tokens, expression, notes)
    return _Resolver(_trimmed(tokens), expression, notes).resolve()


def _check_dates(expression: str, notes: list[str]) -> None:
    """`2000-10-20` may be a subtraction, but not with a leading zero or beside a second date."""
    dates = list(re.finditer(_DATE, expression.partition("#")[0]))
    if len(dates) > 1 or (dates and re.search(r"\b0", dates[0][0])):
        hint = "dates are not supported; if this is arithmetic, put spaces around the signs"
        raise CalcError(f"'{dates[0][0]}' looks like a date", hint, dates[0].start() + 1)
    if dates:
        notes.append(f"{dates[0][0]} was read as arithmetic, not as a date")


def _check_bars(tokens: list[Token]) -> None:
    """In `2|-3| + 1` the bars may enclose an absolute value, or each be a bitwise or."""
    ors = [at for at, token in enumerate(tokens) if token.text == "|"]
    signed = len(ors) > 1 and any(tokens[at + 1].text in ("+", "-", END, ")") for at in ors)
    if signed or (ors and any(token.text == ":abs" for token in tokens)):
        raise ambiguous("|", "a * abs(b)", "bitor(a, b)", tokens[ors[0]].start + 1)


def _trimmed(tokens: list[Token]) -> list[Token]:
    """The tokens without a spreadsheet's leading `=`, or a question's trailing `= ?`."""
    for trailing in (("\n", ";"), ("?",), ("=",)):
        while tokens and tokens[-1].text in trailing:
            tokens.pop()
    start = next((at for at, token in enumerate(tokens) if token.text != "\n"), 0)
    return tokens[start + 1 :] if tokens and tokens[start].text == "=" else tokens[start:]


class _Resolver:
    def __init__(self, tokens: list[Token], expression: str, notes: list[str]) -> None:
        self.tokens = tokens
        self.expression = expression
        self.notes = notes
        self.end = Token(END, len(expression), len(expression))
        self.variables = {
            token.text for at, token in enumerate(tokens) if self._peek(at + 1).text == "="
        }
        self.open: list[str] = []

    def resolve(self) -> list[Token]:
        resolved: list[Token] = []
        for at, token in enumerate(self.tokens):
            after_operand = bool(resolved) and ends_operand(resolved[-1].text)
            for text in self._meaning(at, after_operand):
                resolved.append(Token(text, token.start, token.end))
                if text in CLOSERS:
                    self.open.append(text)
                elif text in CLOSING and self.open:
                    self.open.pop()
            if len(self.open) > MAX_NESTING:
                raise too_deep()
        resolved.append(self.end)
        _check_bars(resolved)
        return resolved

    def _peek(self, at: int) -> Token:
        return self.tokens[at] if at < len(self.tokens) else self.end

    def _meaning(self, at: int, after_operand: bool) -> tuple[str, ...]:
        text = self.tokens[at].text
        if text == "\n":
            return (";",) if after_operand and not self.open and self._starts_line(at + 1) else ()
        if text == "sqrt" and (self._peek(at + 1).text, self._peek(at + 3).text) == ("[", "]"):
            return ("√",) if starts_operand(self._peek(at + 4).text) else (text,)
        if not after_operand:
            return (":abs",) if text == "|" else (text,)
        if text == "|" and self.open[-1:] == [":abs"]:
            return (":/abs",)
        if text == "%" and self._is_modulo(at):
            self.notes.append("% before a number is modulo, at the precedence of *")
            return (":mod",)
        word = self._word(at)
        return (text,) if word is None else word

    def _starts_line(self, at: int) -> bool:
        """False for a line that carries on the one before it, as `+ 5` does."""
        token = self._peek(at)
        return starts_operand(token.text) or token.text == "|" or self._is_sign(at, ("-",))

    def _is_sign(self, at: int, signs: tuple[str, ...] = ("+", "-")) -> bool:
        """Whether a sign has a space before it and none after it: `a -b`."""
        token = self._peek(at)
        detached = token.text in signs and has_space_before(self.expression, token)
        return detached and not has_space_after(self.expression, token)

    def _word(self, at: int) -> tuple[str, ...] | None:
        """What a name means after an operand, if it is an operator there."""
        token, following = self._peek(at), self._peek(at + 1)
        word = token.text.lower()
        if not is_name(word) or token.text in self.variables:
            return None
        if word == "x":
            spaced = has_space_before(self.expression, token)
            times = starts_operand(following.text) or (spaced and self._is_sign(at + 1))
            return ("*",) if times else None
        if word in _ALSO_FUNCTIONS and following.text == "(":
            return None
        return _WORDS.get(word)

    def _is_modulo(self, at: int) -> bool:
        """True in `7 % 3` and `7 % -3`, and false in `7% - 3` and `7% -3%`. `7%-3` is refused."""
        before, percent, following = self.tokens[at - 1], self.tokens[at], self._peek(at + 1)
        if following.text not in ("+", "-"):
            return starts_operand(following.text) and self._word(at + 1) is None
        operand = self._peek(at + 2)
        if self._peek(at + 3).text == "%" and not starts_operand(self._peek(at + 4).text):
            return False
        detached = before.end < percent.start and has_space_before(self.expression, percent)
        if detached and self._is_sign(at + 1):
            return True
        spaced = has_space_after(self.expression, following)
        if following.text == "+" or (spaced and not detached):
            return False
        left = before.text if is_number(before.text) or is_name(before.text) else "…"
        right = operand.text if is_number(operand.text) or is_name(operand.text) else "…"
        typed = self.expression[before.start : operand.end]
        raise ambiguous(typed, f"{left} mod -{right}", f"({left}%) - {right}", percent.start + 1)
