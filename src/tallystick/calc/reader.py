"""A place in an expression's tokens, and the refusals that point at one."""

import re

from tallystick.calc.errors import CalcError, ambiguous, excerpt
from tallystick.calc.limits import MAX_NESTING
from tallystick.calc.scanner import scan
from tallystick.calc.tokens import CLOSERS, CLOSING, END, Token, is_name, is_number

# Most expressions are runs of digits and signs, which one pattern cuts up just as `scan`
# would. Anything with a doubled sign, a stray dot or the shape of a date is left to `scan`.
_is_plain = re.compile(r"[-+*/^(). 0-9]+").fullmatch
_needs_scan = re.compile(r"\*\*|//|\.(?![0-9])|[-/][0-9][0-9]?[-/](?:[0-3][0-9]\b|[0-9]{4})").search
_cut = re.compile(r"[0-9]*\.?[0-9]+|[^ ]").findall


class Reader:
    """`blame` is the token whose operation is under way."""

    __slots__ = ("_placed", "at", "blame", "expression", "notes", "tokens")

    def __init__(self, expression: str) -> None:
        self.expression = expression
        self.at = self.blame = 0
        self.notes: list[str] = []
        self._placed: list[Token] | None = None
        shallow = len(expression) <= MAX_NESTING or expression.count("(") <= MAX_NESTING
        if shallow and _is_plain(expression) and not _needs_scan(expression):
            self.tokens: list[str] = _cut(expression)
            self.tokens.append(END)
        else:
            self._placed = scan(expression, self.notes)
            self.tokens = [token.text for token in self._placed]

    @property
    def was_scanned(self) -> bool:
        """If not, the expression is plain, and a look at how it was typed would be wasted."""
        return self._placed is not None

    def place(self, at: int) -> Token:
        if self._placed is None:
            self._placed = scan(self.expression, [])
        return self._placed[at]

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    def touching(self, at: int) -> bool:
        """Whether nothing stands between this token and the one before."""
        return self.place(at - 1).end == self.place(at).start

    def typed(self, first: int, stop: int) -> str:
        return self.expression[self.place(first).start : self.place(stop - 1).end]

    def error(self, at: int, problem: str, hint: str) -> CalcError:
        return CalcError(problem, hint, self.place(at).start + 1)

    def ambiguous(self, first: int, stop: int, one: str, other: str) -> CalcError:
        return ambiguous(self.typed(first, stop), one, other, self.place(first).start + 1)

    def unexpected(self, hint: str) -> CalcError:
        token = self.tokens[self.at]
        if token == END:
            return self.error(self.at, "unexpected end of expression", hint)
        typed = excerpt(self.typed(self.at, self.at + 1)) or "\\n"
        kind = "number" if is_number(token) else "name" if is_name(token) else "character"
        return self.error(self.at, f"unexpected {kind} '{typed}'", hint)

    def leftover(self) -> CalcError:
        """The refusal for a token that can neither continue nor end the expression."""
        token = self.tokens[self.at]
        if token in CLOSING:
            return self.unexpected("it closes nothing")
        if token == "=":
            return self.unexpected("equations are not solved or checked; give one side alone")
        return self.unexpected("give one expression, with ; after each `name = value` before it")

    def close(self, opened: int) -> None:
        if self.tokens[self.at] != CLOSERS[self.tokens[opened]]:
            if self.tokens[self.at] == "=":
                raise self.leftover()
            where = self.place(opened).start + 1
            hint = f"close the '{self.typed(opened, opened + 1)}' from position {where}"
            raise self.error(self.at, "expected closing parenthesis", hint)
        self.at += 1
