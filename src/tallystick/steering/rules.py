"""Applying rules, and keeping a record of those that fired.

A rule is a function that returns None when it doesn't apply. Its name is stored in the journal,
and its docstring describes the small model's mistake that it prevents.
"""

from collections.abc import Callable, Iterable, Set
from typing import ParamSpec, TypeVar

_Given = ParamSpec("_Given")
_Verdict = TypeVar("_Verdict")


class Rules:
    """Applies rules for one reply. Rules in `left_out` never fire, so evals can measure them."""

    def __init__(self, left_out: Set[str] = frozenset()) -> None:
        self._left_out = left_out
        self.fired: list[str] = []

    def first(
        self,
        rules: Iterable[Callable[_Given, _Verdict | None]],
        *args: _Given.args,
        **kwargs: _Given.kwargs,
    ) -> _Verdict | None:
        for rule in rules:
            if rule.__name__ not in self._left_out and (verdict := rule(*args, **kwargs)):
                self.fired.append(rule.__name__)
                return verdict
        return None
