"""Noticing that a source has the same digits, but now under another unit, heading or name."""

from collections.abc import Callable, Collection
from functools import cache, partial

from tallystick.core.evidence import FileVersion
from tallystick.core.facts import Queried
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.code.query_text import picks_dates
from tallystick.receipts.extract.dates import PERIOD
from tallystick.receipts.extract.numbers.currencies import currency_codes
from tallystick.receipts.extract.numbers.units import unit_named
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import MONTHS
from tallystick.receipts.match.operand_sources import FIRM
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.context.positional_queries import (
    QueryToday,
    filters_on_row_number,
    picks_columns_by_number,
)
from tallystick.receipts.replay.context.source_wording import NAME, Wording
from tallystick.receipts.replay.findings import (
    SAME,
    CurrentSource,
    Finding,
    doubted,
    lost,
    unchecked,
    worst_of,
)
from tallystick.receipts.replay.sources.file_versions import InputFiles, opened_for
from tallystick.receipts.replay.sources.source_files import changed_text
from tallystick.receipts.tracer import Tracer

_SPACING = lazy_pattern(r"[\s_()\[\]-]")
_UNIT_AFTER = lazy_pattern(r"\** ?(°?[^\W\d]+(?:/\w+)?)")
_OTHER_UNITS = "its source is in another currency or scale by now"


def remarks_of(origin: Origin) -> tuple[str, ...]:
    """What a query said of its tables: their currencies, and how they were read."""
    declared = origin.evidence.currencies if origin.kind == "query" else ()
    queries = origin.facts(Queried)
    return (*declared, *(note for each in queries for note in each.notes))


class ChangedMeaning:
    """Compares the words of a number's sources, then and now. The run's `own` files are skipped."""

    def __init__(
        self,
        tracer: Tracer,
        inputs: InputFiles,
        own: Collection[str],
        now_of: Callable[[Origin], CurrentSource],
    ) -> None:
        self._goal = tracer.goal
        self._inputs = inputs
        self._own = own
        self._now_of = now_of
        # Many searches or pages may share one version of a file.
        self._wording = cache(Wording)
        self._of_source = cache(self._source_then_and_now)
        self._if_changed = cache(self._wording_if_changed)
        self._of_file = cache(self._file_then_and_now)
        self._is_another_document = cache(self._has_other_names)
        self._files_behind = cache(partial(opened_for, origins=tracer.origins, own=own))
        self._query_today = cache(partial(QueryToday, workspace=inputs.workspace))

    def by_structure(self, traced: Traced) -> Finding:
        """Checks whether the columns or rows behind the number have changed their meaning."""
        findings = []
        for claim, origin in traced.uses():
            if (both := self._of_source(origin)) and _has_other_units(claim, *both):
                findings.append(lost(self._now_of(origin).cause, _OTHER_UNITS))
            findings += (self._by_headings(claim, each) for each in self._files_behind(origin))
            findings.append(self._by_position(claim, origin))
        return worst_of(findings)

    def by_wording(self, traced: Traced) -> Finding:
        """Whether a source lost a name, a unit or a period, as when another bill has the same sum.

        A refresh doesn't ask this, since each month's file has other payees and notes.
        """
        for claim, origin in traced.uses():
            if (both := self._of_source(origin)) and _has_lost_its_meaning(claim, *both):
                return lost(self._now_of(origin).cause, "its source is worded differently")
            if both and origin.kind == "query" and (problem := _change_in_tables(claim, *both)):
                return doubted(self._now_of(origin).cause, problem)
            if problem := self._other_unit(claim, origin) or self._other_month(claim, origin):
                return unchecked(problem)
            for file in self._files_behind(origin):
                if (both := self._of_file(file)) and (period := _lost_period(claim, *both)):
                    return unchecked(f'{file.path} no longer has "{period}" over its figures')
        return SAME

    def by_names(self, traced: Traced) -> Finding:
        """Checks whether the file was replaced: another firm's bill may have the same line."""
        for _, origin in traced.uses():
            if origin.kind == "file" and self._is_another_document(origin):
                problem = "most of the names in it were replaced, so it may be another document"
                return doubted(self._now_of(origin).cause, problem)
        return SAME

    def _other_unit(self, claim: Claim, origin: Origin) -> str:
        """A query or a script may never read the column that holds the unit of its figures."""
        said = _UNIT_AFTER.match(claim.quantity.after)
        if not (
            said and origin.kind in ("query", "script") and ("/" in said[1] or unit_named(said[1]))
        ):
            return ""
        for file in (each for each in origin.evidence.files if each.path not in self._own):
            units = now.units if (now := self._if_changed(file)) else set()
            if units and (unit_named(said[1]) or said[1]) not in {
                unit_named(e) or e for e in units
            }:
                return f"{file.path} has changed, and gives {min(units)} as its unit"
        return ""

    def _other_month(self, claim: Claim, origin: Origin) -> str:
        """A query with no filter gives one month's figure only while its file has no other."""
        said = terms(" ".join(PERIOD.findall(claim.sentence.text))).intersection(MONTHS)
        if len(said) != 1 or origin.kind != "query" or picks_dates(origin.detail):
            return ""
        for file in origin.evidence.files:
            if (now := self._if_changed(file)) and (others := now.months - said):
                return f"{file.path} has rows from {min(others).title()}, which the query takes in"
        return ""

    def _wording_if_changed(self, file: FileVersion) -> Wording | None:
        return Wording(now) if (now := self._inputs.if_changed(file)) else None

    def _has_other_names(self, origin: Origin) -> bool:
        if (both := self._of_source(origin)) is None:
            return False
        then, now = both
        is_mostly_gone = len(then.names - now.terms) > max(1, len(then.names) / 2)
        return is_mostly_gone and bool(now.names - then.terms)

    def _by_position(self, claim: Claim, origin: Origin) -> Finding:
        """Doubts a query that picks by position. Its new value may be another row's or column's."""
        by_row, by_column = filters_on_row_number(origin), picks_columns_by_number(origin)
        now = self._now_of(origin) if by_row or by_column else None
        if not (now and now.query and now.grid):
            return SAME
        today = self._query_today(now.query, now.grid)
        if by_row and not today.picks_rows_named([f"{claim.opening} {claim.right}", self._goal]):
            problem = "its query names rows by their place, where others may stand by now"
        elif by_column and any(_contradicts(claim, Wording(each)) for each in today.tables):
            problem = "its query names a column by its place, and the table has another currency"
        else:
            return SAME
        return doubted(now.cause, problem)

    def _by_headings(self, claim: Claim, file: FileVersion) -> Finding:
        """Which columns a script used is not known, so most changes return `unchecked`."""
        if (both := self._of_file(file)) is None:
            return SAME
        then, now = both
        if _is_in_another_currency(claim, then, now):
            return lost(changed_text([file.path]), _OTHER_UNITS)
        for column, heading in then.headings.items():
            if _SPACING.sub("", now.headings.get(column, heading)) != _SPACING.sub("", heading):
                return unchecked(f'{file.path} now has "{now.headings[column]}" for "{heading}"')
        if then.main_currencies and now.main_currencies - then.main_currencies:
            return unchecked(f"{file.path} now has amounts in another currency")
        return SAME

    def _source_then_and_now(self, origin: Origin) -> tuple[Wording, Wording] | None:
        if origin.kind in FIRM or origin.detail in self._own:
            return None
        now = self._now_of(origin)
        if now.grid is None:
            return None
        return Wording(origin.grid, remarks_of(origin)), self._wording(now.grid, now.remarks)

    def _file_then_and_now(self, file: FileVersion) -> tuple[Wording, Wording] | None:
        both = self._inputs.then_and_now(file)
        return (Wording(both[0]), Wording(both[1])) if both else None


def _has_other_units(claim: Claim, then: Wording, now: Wording) -> bool:
    is_rescaled = then.main_scales != now.main_scales and not claim.quantity.numeral.percent
    return is_rescaled or _is_in_another_currency(claim, then, now)


def _is_in_another_currency(claim: Claim, then: Wording, now: Wording) -> bool:
    return bool(now.main_currencies - then.main_currencies) and _contradicts(claim, now)


def _contradicts(claim: Claim, source: Wording) -> bool:
    """Whether the number and the source both name a currency, and not the same one."""
    said = currency_codes(claim.quantity.currencies)
    return bool(said and source.main_currencies) and said.isdisjoint(source.main_currencies)


def _lost_period(claim: Claim, then: Wording, now: Wording) -> str:
    """A month or year that the sentence names, and that another has replaced in the titles."""
    said = PERIOD.findall(claim.sentence.text) if now.periods - then.periods else ()
    return min((then.periods - now.periods).intersection(said), default="")


def _change_in_tables(claim: Claim, then: Wording, now: Wording) -> str:
    """A query's result leaves out its table's title, and often its rows' currencies."""
    if period := _lost_period(claim, then, now):
        return f'its table no longer has "{period}" over its figures'
    has_gained = then.main_currencies and now.main_currencies - then.main_currencies
    is_in_doubt = has_gained and claim.quantity.currencies
    return "its table now has amounts in another currency" if is_in_doubt else ""


def _has_lost_its_meaning(claim: Claim, then: Wording, now: Wording) -> bool:
    """Whether the source has changed currency or scale, or lost a name beside the number."""
    said = currency_codes(claim.quantity.currencies)
    was_right = not (then.currencies and said.isdisjoint(then.currencies))
    differs = then.currencies - now.currencies or now.stated_currencies - then.currencies
    if said and was_right and differs and said.isdisjoint(now.currencies):
        return True
    is_rescaled = then.scales - now.scales or (now.stated_scales and not then.scales)
    if is_rescaled and not claim.quantity.numeral.percent:
        return True
    named = terms(" ".join(NAME.findall(claim.sentence.text))) & claim.near
    return bool(named & then.names - now.terms)
