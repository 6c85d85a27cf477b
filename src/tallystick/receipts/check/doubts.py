"""Reasons to doubt a figure that has a source. Each check gives a warning, or None."""

import re
from collections.abc import Sequence

from tallystick.receipts.extract.layout import Claim
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import EARLIER, FILLER_WORDS, MONTHS
from tallystick.receipts.match.following import follow
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.search import Match

_EARLIER = re.compile(rf"(?i)\b(?:{EARLIER})\b")
_PICKS_DATES = re.compile(r"(?i)[12][0-9]{3}|month|date|day|time|strf|period|quarter|week")
_MONTH_OF_A_DATE = re.compile(r"\b[12][0-9]{3}-(0[1-9]|1[0-2])-[0-3][0-9]")
_WHOLE_WORDS = {"total", "all", "overall"}


class Doubts:
    def __init__(self, goal: str, origins: Sequence[Origin]) -> None:
        self._goal = terms(goal)
        self._origins = origins

    def of(self, claim: Claim, match: Match, claims: Sequence[Claim]) -> list[str]:
        found = (
            match.origin.pitfall(match.numeral, is_certain=False),
            self._run_again(claim, match, claims),
            self._no_filter_on_dates(claim, match),
            self._part_for_the_whole(claim, match),
        )
        return [each for each in found if each]

    def _run_again(self, claim: Claim, match: Match, claims: Sequence[Claim]) -> str | None:
        """It is from a script's earlier output, which a repair has since overtaken."""
        origin = match.origin
        if not (origin.kind == "script" and match.cell and origin.evidence):
            return None
        words = f"{claim.sentence.text} {claim.quantity.heading} {claim.sentence.block.lead}"
        later = [
            each
            for each in self._origins
            if (each.kind, each.detail) == ("script", origin.detail)
            and each.position > origin.position
            and each.evidence
            and each.evidence.literals == origin.evidence.literals
        ]
        now = follow(match.cell, later[-1].grid) if later and not _EARLIER.search(words) else None
        if now and now.numeral and not any(each.quantity.fits(now.numeral) for each in claims):
            return f"a later run of {origin.detail} printed {now.text} in its place"
        return None

    def _no_filter_on_dates(self, claim: Claim, match: Match) -> str | None:
        """It is given for one month, by a query that takes in all of a file's months."""
        origin = match.origin
        named = [month for month in MONTHS if month in self._goal]
        is_query = origin.kind == "query" and origin.detail.lstrip("( \n")[:1].upper() in "SWF"
        if not (is_query and len(named) == 1 and named[0] in claim.around and origin.evidence):
            return None
        query = re.sub(r"'[^']*\.[a-z]{2,7}(?:#[^']*)?'", "", origin.detail)
        if _PICKS_DATES.search(query) or named[0] in terms(origin.detail):
            return None
        same_files = (
            e for e in self._origins if e.evidence and e.evidence.files == origin.evidence.files
        )
        months = {
            MONTHS[int(m) - 1] for e in same_files for m in _MONTH_OF_A_DATE.findall(e.index.text)
        }
        if others := [month.title() for month in MONTHS if month in months - {named[0]}]:
            return f"the query picks no dates, and the table also has rows from {others[0]}"
        return None

    def _part_for_the_whole(self, claim: Claim, match: Match) -> str | None:
        """It is from `Men 2020`, which nobody named, beside a column `Total 2020`."""
        cell = match.cell
        if cell is None or not (own := terms(cell.heading)):
            return None
        for column in range(min(len(cell.row.figures), 40)):
            other = Cell(cell.grid, cell.row, column)
            theirs = terms(other.heading)
            part = own - theirs - FILLER_WORDS
            is_whole = theirs - own and theirs - own <= _WHOLE_WORDS and len(own & theirs) > 1
            named = claim.around | self._goal | terms(claim.sentence.block.lead)
            if is_whole and part and other.text and not resemble(part, named):
                return f'it is from the column "{cell.heading}"; "{other.heading}" has {other.text}'
        return None
