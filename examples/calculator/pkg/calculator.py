"""Arithmetic on numbers and operators that are separated by spaces."""

import operator


class Calculator:
    def __init__(self) -> None:
        self.operators = {
            "+": operator.add,
            "-": operator.sub,
            "*": operator.mul,
            "/": operator.truediv,
        }
        self.precedence = {
            "+": 1,
            "-": 1,
            "*": 2,
            "/": 2,
        }

    def evaluate(self, expression: str) -> float | None:
        tokens = expression.split()
        if not tokens:
            return None
        values: list[float] = []
        waiting: list[str] = []
        for token in tokens:
            if token in self.operators:
                while waiting and self.precedence[waiting[-1]] >= self.precedence[token]:
                    self._apply(waiting.pop(), values)
                waiting.append(token)
            else:
                values.append(self._number(token))
        while waiting:
            self._apply(waiting.pop(), values)
        if len(values) != 1:
            raise ValueError("invalid expression")
        return values[0]

    def _number(self, token: str) -> float:
        try:
            return float(token)
        except ValueError:
            raise ValueError(f"invalid token: {token}") from None

    def _apply(self, symbol: str, values: list[float]) -> None:
        if len(values) < 2:
            raise ValueError(f"not enough operands for operator {symbol}")
        right, left = values.pop(), values.pop()
        values.append(self.operators[symbol](left, right))
