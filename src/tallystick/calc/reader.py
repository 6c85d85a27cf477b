"""A cursor over an expression's tokens, and the errors that point at a token."""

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
    """`at` is the next token. An error without a position of its own is reported at `error_at`."""

    __slots__ = ("_positioned", "at", "error_at", "expression", "notes", "tokens")

    def __init__(self, expression: str) -> None:
        self.expression = expression
        self.at = self.error_at = 0
        self.notes: list[str] = []
        self._positioned: list[Token] | None = None
        shallow = len(expression) <= MAX_NESTING or expression.count("(") <= MAX_NESTING
        if shallow and _is_plain(expression) and not _needs_scan(expression):
            self.tokens: list[str] = _cut(expression)
            self.tokens.append(END)
        else:
            self._positioned = scan(expression, self.notes)
            self.tokens = [token.text for token in self._positioned]

    @property
    def was_scanned(self) -> bool:
        """False on the fast path for plain expressions, where checks of spelling can be skipped."""
        return self._positioned is not None

    def token_at(self, at: int) -> Token:
        if self._positioned is None:
            self._positioned = scan(self.expression, [])
        return self._positioned[at]

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    def touching(self, at: int) -> bool:
        """Whether there is no gap between this token and the one before."""
        return self.token_at(at - 1).end == self.token_at(at).start

    def typed(self, first: int, stop: int | None = None) -> str:
        """The text of one token, or of those from `first` up to `stop`."""
        last = first if stop is None else stop - 1
        return self.expression[self.token_at(first).start : self.token_at(last).end]

    def sides(self, start: int, at: int) -> tuple[str, str]:
        """The operands of the operator `at`, as typed. The right one has just been read."""
        return self.typed(start, at), self.typed(at + 1, self.at)

    def error(self, at: int, problem: str, hint: str) -> CalcError:
        return CalcError(problem, hint, self.token_at(at).start + 1)

    def ambiguous(self, first: int, stop: int, one: str, other: str) -> CalcError:
        return ambiguous(self.typed(first, stop), one, other, self.token_at(first).start + 1)

    def unexpected(self, hint: str) -> CalcError:
        token = self.tokens[self.at]
        if token == END:
            return self.error(self.at, "unexpected end of expression", hint)
        typed = excerpt(self.typed(self.at)) or "\\n"
        kind = "number" if is_number(token) else "name" if is_name(token) else "character"
        return self.error(self.at, f"unexpected {kind} '{typed}'", hint)

    def unexpected_trailing(self) -> CalcError:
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
                raise self.unexpected_trailing()
            where = self.token_at(opened).start + 1
            hint = f"close the '{self.typed(opened)}' from position {where}"
            raise self.error(self.at, "expected closing parenthesis", hint)
        self.at += 1
