"""A figure that its row still gives, but that is no longer the highest or the latest."""

import re
from functools import cache

from tallystick.receipts.extract.words import LATEST
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.current_value import CurrentValues
from tallystick.receipts.replay.rankings import RANK, Rankings, claiming_words
from tallystick.receipts.replay.readings import SAME, Reading, lost

_LATEST = re.compile(rf"(?i)\b(?:{LATEST})\b")


class Overtaken:
    """The word may stand in the goal alone, as when "Who sold most?" gets "North, with 450"."""

    def __init__(self, present: CurrentValues, goal: str) -> None:
        self._present = present
        self._goal = claiming_words(goal)
        self._rankings = cache(self._rankings_of)

    def reading(self, traced: Traced) -> Reading:
        """Lost if it has given up its place, and unchecked if the order changed in another way."""
        sentence = traced.claim.sentence
        own = claiming_words(f"{sentence.text} {traced.quantity.heading}")
        # A list or a table goes through many rows, and the goal's word is not about each.
        said = f"{own} {self._goal}" if sentence.block.kind == "prose" else own
        for leaf in traced.leaves if RANK.search(said) or _LATEST.search(said) else ():
            assert leaf.match
            origin, cell = leaf.match.origin, leaf.match.cell
            if cell and cell.numeral and (reading := self._of(origin, cell, own, said)) != SAME:
                return reading
        return SAME

    def _of(self, origin: Origin, cell: Cell, own: str, said: str) -> Reading:
        if (rankings := self._rankings(origin)) is None:
            return SAME
        # Rows that the run never saw can't be told from new ones.
        is_whole = not (origin.evidence and origin.evidence.is_partial)
        for pattern, is_overtaken in (
            (_LATEST, rankings.is_no_longer_at_an_end),
            (RANK, rankings.has_lost_the_lead),
        ):
            if (word := pattern.search(said)) and is_overtaken(cell):
                cause = f'another row may be the one that "{word[0]}" means by now'
                return lost(cause, cause) if is_whole else Reading(None, cause, is_checked=False)
        if (word := RANK.search(own)) and rankings.has_moved(cell.row, set()):
            return Reading(None, f'the order behind "{word[0]}" has changed', is_checked=False)
        return SAME

    def _rankings_of(self, origin: Origin) -> Rankings | None:
        relocator = self._present.relocator(origin)
        return Rankings(relocator) if relocator else None
