"""A total or a mean whose query covers other rows, or another column, than the text says."""

import re
from collections.abc import Iterator, Sequence

from tallystick.core.evidence import Part
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.code.query_text import (
    expression_of,
    picks_dates,
)
from tallystick.receipts.extract.dates import WHOLE_YEAR, YEAR, months_of_dates
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import FILLER_WORDS, MONTHS
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.search import Match

_YEAR = lazy_pattern(rf"(?<![0-9.,]){WHOLE_YEAR}")
_LISTED_YEARS = lazy_pattern(rf"(?i)\bin \((?: ?{YEAR.pattern},?){{2,}}\)")
_FEW_VALUES = lazy_pattern(r"(?:[0-9]+ empty; )?[2-6] values: ")
_RANGE = lazy_pattern(r"(?:[0-9]+ empty; )?(-?[0-9][0-9.:-]*) to (-?[0-9][0-9.:-]*)")
_AGGREGATE = lazy_pattern(r"(?i)\b(?:sum|avg|count|median)\(")


class QueryScope:
    """The rest of a table is known only from the run's other queries and descriptions of it."""

    def __init__(self, goal: str, origins: Sequence[Origin]) -> None:
        self._goal = terms(goal)
        self._origins = origins

    def doubt(self, claim: Claim, match: Match) -> str | None:
        if match.origin.kind != "query" or not _AGGREGATE.search(match.origin.detail):
            return None
        return (
            self._no_filter_on_dates(claim, match)
            or self._other_years(claim, match)
            or self._no_filter_on_a_value(claim, match)
            or self._other_column(claim, match)
        )

    def _other_years(self, claim: Claim, match: Match) -> str | None:
        """Warns if the figure is given for one year, but its query combines several."""
        named = {word for word in claim.around if _YEAR.fullmatch(word)}
        if claim.is_cell and not named:
            named = set(_YEAR.findall(claim.sentence.block.lead))
        if len(named) != 1 or not match.cell or not named <= self._goal:
            return None
        sql = match.origin.detail
        if _YEAR.search(" ".join([*match.cell.row.name, expression_of(sql, match.cell.heading)])):
            return None
        years = set(_YEAR.findall(" ".join(_LISTED_YEARS.findall(sql))))
        if not (_YEAR.search(sql) or re.search(r"(?i)\byear|\bmax\(", sql)):
            ranges = filter(None, (_RANGE.match(line) for _, line in self._columns(match.origin)))
            ends = ([_YEAR.match(end) for end in each.groups()] for each in ranges)
            years = {year[0] for pair in ends if all(pair) for year in pair if year}
        if len(years) > 1 and min(years) <= min(named) <= max(years):
            return f"the query does not pick {min(named)} alone: it has {min(years - named)} too"
        return None

    def _other_column(self, claim: Claim, match: Match) -> str | None:
        """Warns if the request and the answer name a numeric column that no query uses."""
        words = self._goal & claim.around - FILLER_WORDS
        queries = " ".join(each.detail for each in self._on_same_files(match.origin)).lower()
        figures = [
            name
            for name, line in self._columns(match.origin)
            if re.match(r"[^;]*;? ?-?[0-9.]+ to ", line)
        ]
        expression = expression_of(match.origin.detail, match.cell.heading if match.cell else "")
        used = [name for name in figures if re.search(rf"(?i)\b{re.escape(name)}\b", expression)]
        if len(used) != 1 or resemble(terms(used[0]), self._goal | claim.around):
            return None
        for name in figures:
            own = terms(name) - FILLER_WORDS
            if own and own <= words and name.lower() not in queries:
                return f'it is worked out from "{used[0]}", and the table also has "{name}"'
        return None

    def _columns(self, origin: Origin) -> Iterator[tuple[str, str]]:
        """The described columns of the query's tables, each with its range or its values."""
        for source in self._on_same_files(origin):
            for start, place in source.grid.places:
                if isinstance(place, Part):
                    yield place.name, source.index.text[start:].partition("\n")[0]

    def _no_filter_on_dates(self, claim: Claim, match: Match) -> str | None:
        """Warns if the figure is given for one month, but its query covers all the months."""
        origin = match.origin
        named = [month for month in MONTHS if month in self._goal]
        if not (len(named) == 1 and named[0] in claim.around):
            return None
        if picks_dates(origin.detail) or named[0] in terms(origin.detail):
            return None
        texts = (each.index.text for each in self._on_same_files(origin))
        months = months_of_dates("\n".join(texts))
        if others := [month.title() for month in MONTHS if month in months - {named[0]}]:
            return f"the query picks no dates, and the table also has rows from {others[0]}"
        return None

    def _no_filter_on_a_value(self, claim: Claim, match: Match) -> str | None:
        """Warns if the figure is given for `active` rows, but its query ignores the status."""
        origin = match.origin
        words = self._goal & claim.around - terms(origin.detail) - FILLER_WORDS
        # A separately labelled row is about something else, if another query uses the column.
        has_own_row = match.cell and match.cell.row.name and claim.sentence.label
        queries = self._on_same_files(origin) if has_own_row and words else [origin]
        used = " ".join(each.detail for each in queries).lower()
        for name, line in self._columns(origin) if words else ():
            values = re.findall("'([^']+)'", line) if _FEW_VALUES.match(line) else []
            named = [each for each in values if (own := terms(each)) and own <= words]
            if len(named) == 1 and name.lower() not in used:
                other = next(each for each in values if each not in named)
                return f'the query does not look at "{name}", so it counts "{other}" too'
        return None

    def _on_same_files(self, origin: Origin) -> Iterator[Origin]:
        return (each for each in self._origins if each.evidence.files == origin.evidence.files)
