"""A figure that its row still gives, but that is no longer the highest or the latest."""

import re
from collections.abc import Sequence
from functools import cache

from tallystick.receipts.extract.layout import Claim, Sentence
from tallystick.receipts.extract.words import BEST_OR_WORST, HIGHEST, LATEST, LOWEST
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.current_value import CurrentValues
from tallystick.receipts.replay.rankings import Rankings, has_a_date
from tallystick.receipts.replay.readings import SAME, Reading, in_doubt, lost, worst_of

_SUPERLATIVE = re.compile(
    rf"(?i)(?<!\bat )\b(?:(?P<latest>(?:most )?(?:{LATEST}))|(?P<high>{HIGHEST})"
    rf"|(?P<low>{LOWEST})|(?P<either>{BEST_OR_WORST}))\b"
)
_REACH = 300


class Overtaken:
    """`numbers` are in the order of their texts."""

    def __init__(self, present: CurrentValues, goal: str, numbers: Sequence[Traced]) -> None:
        self._present = present
        self._goal = goal
        self._numbers = numbers
        self._positions = {each: at for at, each in enumerate(numbers)}
        self._rankings = cache(self._rankings_of)

    def reading(self, traced: Traced) -> Reading:
        """Lost if it held the place that the word names and no longer does, or else in doubt."""
        match = traced.match
        if not (match and match.cell and match.cell.numeral):
            return SAME
        words = self._words_for(traced)
        return worst_of([self._of(word, match.origin, match.cell) for word in words])

    def _words_for(self, traced: Traced) -> list[re.Match[str]]:
        """A word goes with the next figure, or with the last one of its sentence if none follows.

        The goal's go with the answer's first, as when "Who sold most?" gets "North, with 450".
        """
        claim, numeral = traced.claim, traced.quantity.numeral
        sentence, block = claim.sentence, claim.sentence.block
        before, after = self._neighbour(traced, -1), self._neighbour(traced, 1)
        start = max(numeral.start - _REACH, block.document.rfind("\n\n", 0, numeral.start), 0)
        if before:
            is_beside = before.sentence is sentence
            start = max(start, before.quantity.numeral.end if is_beside else _end(before.sentence))
        is_last = not (after and after.sentence is sentence)
        end = _end(sentence) if is_last else numeral.end + len(claim.right)
        own = block.document[start : min(end, numeral.end + _REACH)]
        is_introduced = block.lead.startswith("#") or block.lead.rstrip("* ").endswith(":")
        if is_introduced and not (before and before.sentence.block is block):
            own = f"{block.lead}\n{own}"
        asked = self._goal if traced.number.where == "answer" and not before else ""
        return list(_SUPERLATIVE.finditer(own)) or list(_SUPERLATIVE.finditer(asked))

    def _neighbour(self, traced: Traced, step: int) -> Claim | None:
        at = self._positions[traced] + step
        claim = self._numbers[at].claim if 0 <= at < len(self._numbers) else None
        text = traced.claim.sentence.block.document
        return claim if claim and claim.sentence.block.document is text else None

    def _of(self, word: re.Match[str], origin: Origin, cell: Cell) -> Reading:
        if (rankings := self._rankings(origin)) is None:
            return SAME
        cause = f'another row may be the one that "{word[0]}" means by now'
        if origin.evidence and origin.evidence.is_partial:
            # Rows that the run never saw can't be told from new ones.
            return in_doubt(cause)
        if word["latest"]:
            if origin.kind == "query" and has_a_date(origin.detail):
                return in_doubt(cause)
            is_dated = has_a_date(" ".join([*cell.row.name, cell.heading]))
            return lost(cause, cause) if is_dated and rankings.new_dates else SAME
        if word["either"]:
            cells = (Cell(cell.grid, cell.row, at) for at in range(len(cell.row.figures)))
            figures = [each for each in cells if each.numeral and not each.is_key]
            ranks = (rankings.beaten_by(each, way) for each in figures for way in (1, -1))
            return in_doubt(cause) if any(then == 0 < now for then, now in ranks) else SAME
        then, now = rankings.beaten_by(cell, 1 if word["high"] else -1)
        if now <= then:
            return SAME
        # One that was not the highest of its column may have been that of its group.
        return lost(cause, cause) if then == 0 else in_doubt(cause)

    def _rankings_of(self, origin: Origin) -> Rankings | None:
        relocator = self._present.relocator(origin)
        return Rankings(relocator) if relocator else None


def _end(sentence: Sentence) -> int:
    return sentence.start + len(sentence.text)
