"""The points that best tell honest numbers from slips, by gradient descent on two likelihoods.

One is that of the search's verdicts: an honest number should be explained, and a slip should not.
The other is that of the right guesses among all, which keeps the cited formula a sensible one.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks.clues.examples import Example

Floats = NDArray[np.float64]

_SLIP_COST = 3.0
_CHOICE_WEIGHT = 0.3
_SHRINKAGE = 0.3
_NOISE = 0.03
"""The share of verdicts that no clue could get right, as where the true formula is not tried."""

_STEPS = 400
_RATE = 0.08


class _Lists:
    """Lists of indexes, for adding up the values that each list picks."""

    def __init__(self, lists: Sequence[Sequence[int]], size: int) -> None:
        self._count, self._size = len(lists), size
        self._owners = np.repeat(np.arange(len(lists)), [len(each) for each in lists])
        self._items = np.array([item for each in lists for item in each], dtype=np.intp)

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self._owners, values[self._items], self._count).astype(float)

    def spread(self, values: Floats) -> Floats:
        """The transpose of `sums`: each index gets the values of the lists that have it."""
        return np.bincount(self._items, values[self._owners], self._size).astype(float)


class Problem:
    """A verdict is on an honest number that was worked out, or on a slip of any number."""

    def __init__(self, examples: Sequence[Example], clues: Sequence[str]) -> None:
        place = {clue: at for at, clue in enumerate(clues)}
        guesses = [[place[clue] for clue in each] for e in examples for each in e.guesses]
        starts = np.cumsum([0, *(len(each.guesses) for each in examples)])
        verdicts = [
            (at, [starts[at] + guess for guess in fitting], is_honest)
            for at, each in enumerate(examples)
            for fitting, is_honest in [(each.right, True)] * (not each.is_quoted)
            + [(slip, False) for slip in each.slips]
        ]
        size = len(guesses)
        self._clues = _Lists(guesses, len(clues))
        self._all = _Lists([range(*starts[at : at + 2]) for at in range(len(examples))], size)
        self._right = _Lists(
            [starts[at] + np.array(e.right, int) for at, e in enumerate(examples)], size
        )
        self._fitting = _Lists([fitting for _, fitting, _ in verdicts], size)
        self._example = np.array([at for at, _, _ in verdicts])
        self._elsewhere = starts[:-1]
        self._chance = np.array([each.chance for each in examples])
        is_unseen = [each.is_quoted and not each.right for each in examples]
        self._unexplained = np.where(is_unseen, 1.0, self._chance)
        self.is_honest = np.array([is_honest for _, _, is_honest in verdicts])
        self.is_quoted = np.array([each.is_quoted for each in examples])[self._example]
        slips = np.array([len(each.slips) or 1 for each in examples])[self._example]
        self._cost = np.where(self.is_honest, 1.0, _SLIP_COST / slips)

    def odds(self, points: Floats) -> Floats:
        """For each verdict, what the search would compare with its threshold."""
        weights = np.exp(self._clues.sums(points))
        return self._fitting.sums(weights) / (self._all.sums(weights) * self._chance)[self._example]

    def gradient(self, points: Floats, least_odds: float) -> Floats:
        weights = np.exp(self._clues.sums(points))
        wholes, fitting = self._all.sums(weights), self._fitting.sums(weights) + 1e-300
        odds = fitting / (wholes * self._chance)[self._example] / least_odds
        accepted = (1 - _NOISE) * odds / (1 + odds)
        likelihood = np.where(self.is_honest, _NOISE + accepted, 1 - accepted)
        slope = np.where(self.is_honest, -1, 1) * self._cost * accepted / (1 + odds) / likelihood
        by_example = np.bincount(self._example, slope, len(wholes))
        slopes = self._fitting.spread(slope / fitting) - self._all.spread(by_example / wholes)

        right = self._right.sums(weights) + weights[self._elsewhere] * self._unexplained
        choice = self._all.spread(1 / wholes) - self._right.spread(1 / right)
        choice[self._elsewhere] -= self._unexplained / right
        total: Floats = self._clues.spread(weights * (slopes + _CHOICE_WEIGHT * choice))
        return total + 2 * _SHRINKAGE * points


def fit(problem: Problem, start: Mapping[str, float], least_odds: float) -> Floats:
    """By Adam, from the points in `start`."""
    points = np.array(list(start.values()))
    mean, square = np.zeros_like(points), np.zeros_like(points)
    for step in range(1, _STEPS + 1):
        gradient = problem.gradient(points, least_odds)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        rate = _RATE * (1 - step / _STEPS)
        points -= rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return points.round(1)
