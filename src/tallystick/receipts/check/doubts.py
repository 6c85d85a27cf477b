"""Reasons to doubt a figure that has a source. Each check gives a warning, or None."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from tallystick.core.evidence import Part
from tallystick.receipts.extract.layout import Claim
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import EARLIER, FILLER_WORDS, MONTHS
from tallystick.receipts.match.following import Following
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.operands import FIRM, PLAIN_SUM, Operands
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.search import Match

_EARLIER = re.compile(rf"(?i)\b(?:{EARLIER})\b")
_PICKS_DATES = re.compile(r"(?i)[12][0-9]{3}|month|date|day|time|strf|period|quarter|week")
_MONTH_OF_A_DATE = re.compile(r"\b[12][0-9]{3}-(0[1-9]|1[0-2])-[0-3][0-9]")
_FEW_VALUES = re.compile(r"(?:[0-9]+ empty; )?[2-6] values: ")
_AGGREGATE = re.compile(r"(?i)\b(?:sum|avg|count|median)\(")
_WHOLE_WORDS = {"total", "all", "overall"}


class Doubts:
    def __init__(self, goal: str, origins: Sequence[Origin], operands: Operands) -> None:
        self._operands = operands
        self._goal = terms(goal)
        self._origins = origins
        self._later_outputs: dict[Origin, Following] = {}

    def of(self, claim: Claim, match: Match, claims: Sequence[Claim]) -> list[str]:
        found = (
            match.origin.pitfall(match.numeral, is_certain=False),
            self._run_again(claim, match, claims),
            self._no_filter_on_dates(claim, match),
            self._no_filter_on_a_value(claim, match),
            self._part_for_the_whole(claim, match),
            self._row_left_out(claim, match),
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
        if not later or _EARLIER.search(words):
            return None
        if origin not in self._later_outputs:
            self._later_outputs[origin] = Following(origin.grid, later[-1].grid)
        now = self._later_outputs[origin].cell(match.cell)
        if now and now.numeral and not any(each.quantity.fits(now.numeral) for each in claims):
            return f"a later run of {origin.detail} printed {now.text} in its place"
        return None

    def _no_filter_on_dates(self, claim: Claim, match: Match) -> str | None:
        """It is given for one month, by a query that takes in all of a file's months."""
        origin = match.origin
        named = [month for month in MONTHS if month in self._goal]
        if not (_is_aggregate(origin) and len(named) == 1 and named[0] in claim.around):
            return None
        query = re.sub(r"'[^']*\.[a-z]{2,7}(?:#[^']*)?'", "", origin.detail)
        if _PICKS_DATES.search(query) or named[0] in terms(origin.detail):
            return None
        texts = (each.index.text for each in self._on_same_files(origin))
        months = {MONTHS[int(n) - 1] for text in texts for n in _MONTH_OF_A_DATE.findall(text)}
        if others := [month.title() for month in MONTHS if month in months - {named[0]}]:
            return f"the query picks no dates, and the table also has rows from {others[0]}"
        return None

    def _no_filter_on_a_value(self, claim: Claim, match: Match) -> str | None:
        """It is given for the `active` rows, by a query that never looks at the status."""
        origin = match.origin
        words = self._goal & claim.around - terms(origin.detail) - FILLER_WORDS
        for source in self._on_same_files(origin) if words and _is_aggregate(origin) else ():
            for start, place in source.grid.places:
                line = source.index.text[start:].partition("\n")[0]
                if not (isinstance(place, Part) and _FEW_VALUES.match(line)):
                    continue
                values = re.findall("'([^']+)'", line)
                named = [each for each in values if (own := terms(each)) and own <= words]
                if len(named) == 1 and place.name.lower() not in origin.detail.lower():
                    other = next(each for each in values if each not in named)
                    return f'the query does not look at "{place.name}", so it counts "{other}" too'
        return None

    def _on_same_files(self, origin: Origin) -> Iterator[Origin]:
        files = origin.evidence.files if origin.evidence else ()
        return (each for each in self._origins if each.evidence and each.evidence.files == files)

    def _row_left_out(self, claim: Claim, match: Match) -> str | None:
        """A sum typed into the calculator has all of a column's rows but one that is like them."""
        origin = match.origin
        if not (
            origin.calculated and PLAIN_SUM.fullmatch(origin.detail) and len(origin.operands) > 3
        ):
            return None
        cells = [
            source.grid.cell_of(next(source.find(literal)))
            for literal, source in self._operands.sources(origin)
            if source and source.kind not in FIRM
        ]
        found = list(filter(None, cells))
        if len(found) < len(set(origin.operands)) or len({(c.grid, c.column) for c in found}) > 1:
            return None
        first = found[0]
        added = set(map(Decimal, origin.operands))
        rows = (first.grid.row(line) for line in range(len(first.grid.lines)))
        column = [
            Cell(first.grid, r, first.column)
            for r in rows
            if len(r.figures) == len(first.row.figures)
        ]
        missing = [
            each
            for each in column
            if each.numeral
            and abs(each.numeral.value) not in {*added, sum(added), 0}
            and (each.key, each.numeral.value < 0) == (first.key, first.text.startswith("-"))
            and each.row.labels[each.column] != each.text
        ]
        if len(missing) != 1:
            return None
        row = missing[0].row
        shared = frozenset.intersection(*(each.row.terms for each in found))
        is_named = (row.terms - shared) & (claim.around | self._goal) or "total" in row.terms
        if shared <= row.terms and len(row.name) == len(first.row.name) and not is_named:
            return f"the sum leaves out {missing[0].text} ({', '.join(row.name[:2])})"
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


def _is_aggregate(origin: Origin) -> bool:
    return origin.kind == "query" and bool(_AGGREGATE.search(origin.detail))
