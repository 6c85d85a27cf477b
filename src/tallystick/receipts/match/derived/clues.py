"""A clue is a fact about a formula that makes it more or less likely to be the one that was used.

Each point makes the formula e times as likely. A new clue scores 0 until the points are refitted.
"""

from collections.abc import Iterable
from itertools import repeat

from tallystick.receipts.match.derived.clue_points import POINTS


def points(clues: Iterable[str]) -> float:
    return sum(map(POINTS.get, clues, repeat(0.0)))


def holding(clues: dict[str, bool]) -> list[str]:
    return [clue for clue, holds in clues.items() if holds]
