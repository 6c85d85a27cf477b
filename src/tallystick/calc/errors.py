"""The calculator's one kind of failure."""

from tallystick.core.errors import TallyError


class CalcError(TallyError):
    """An expression that was refused. `position` counts its characters from 1."""

    def __init__(self, problem: str, hint: str = "", position: int | None = None) -> None:
        super().__init__(problem)
        self.problem = problem
        self.hint = hint
        self.position = position

    def __str__(self) -> str:
        where = "" if self.position is None else f" at position {self.position}"
        return f"{self.problem}{where}: {self.hint}" if self.hint else f"{self.problem}{where}"


def ambiguous(text: str, first: str, second: str, position: int) -> CalcError:
    hint = f"write either {excerpt(first)} or {excerpt(second)}"
    return CalcError(f"ambiguous '{excerpt(text)}'", hint, position)


def excerpt(text: str) -> str:
    """The text as a message may quote it: short, on one line, and harmless to a terminal."""
    text = " ".join(text.split())
    if len(text) > 80:
        text = f"{text[:40]}…{text[-39:]}"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
