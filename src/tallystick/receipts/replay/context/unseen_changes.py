"""A query or a script that may return the same figure only because it skips new data.

The model chose `status = 'open'` to mean "outstanding" when there was no row `overdue`.
"""

from collections.abc import Callable, Collection, Iterable
from functools import cache, partial

from tallystick.core.evidence import FileVersion
from tallystick.core.files import is_code
from tallystick.core.wording import listed, quoted
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.dates import is_named_in
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.context.row_changes import RowChanges
from tallystick.receipts.replay.findings import SAME, CurrentSource, Finding, doubted
from tallystick.receipts.replay.sources.file_versions import InputFiles, is_all_rows, opened_for
from tallystick.receipts.replay.sources.source_files import changed_text, is_current
from tallystick.receipts.tracer import Tracer
from tallystick.tables.unseen import TextFilter, Unseen


class UnseenChanges:
    """`numbers` are all the run's numbers. The run's `own` files are skipped."""

    def __init__(
        self,
        tracer: Tracer,
        numbers: Iterable[Traced],
        inputs: InputFiles,
        own: Collection[str],
        now_of: Callable[[Origin], CurrentSource],
    ) -> None:
        self._goal = terms(tracer.goal)
        self._beside_a_number = frozenset[str]().union(*(each.claim.near for each in numbers))
        self._inputs = inputs
        self._now_of = now_of
        self._opened_for = cache(partial(opened_for, origins=tracer.origins, own=own))
        self._has_changed = cache(lambda file: not is_current(file, inputs.workspace))
        self._changes_in = cache(self._compare)

    def check(self, traced: Traced, *, is_extreme: bool) -> Finding:
        """`is_extreme` marks a highest or lowest figure, which most new rows don't change."""
        for claim, origin in traced.uses():
            said = claim.around | terms(claim.sentence.block.lead) | self._goal
            now = self._now_of(origin) if origin.kind == "query" else None
            if now and now.unseen and (problem := _unseen_by_query(now.unseen, said)):
                return doubted(now.cause, f"its query {problem}")
            for file in self._opened_for(origin):
                if is_code(file.path) or not self._has_changed(file):
                    continue
                if problem := self._unseen_by_script(claim, origin, file, said, is_extreme):
                    return doubted(changed_text([file.path]), f"its script {problem}")
        return SAME

    def _unseen_by_script(
        self, claim: Claim, origin: Origin, file: FileVersion, said: Terms, is_extreme: bool
    ) -> str:
        prints_the_same = self._now_of(origin).is_same
        if (changes := self._changes_in(file)) is None:
            return "prints the same, and what changed is not known" * prints_the_same
        if problem := _newly_left_out(changes.filters(origin.code), said):
            return problem
        if changes.new_part:
            return f"may not look at the new {changes.new_part}"
        if not (changes.has_more_rows or prints_the_same):
            return ""
        # In `500 in all, and 120 for North`, the first figure is not about North.
        own = claim.near | terms(claim.opening)
        lines = changes.about((said - self._beside_a_number) | own)
        if is_extreme and changes.has_more_rows:
            lines &= changes.odd_lines
        line = min(lines, default=None)
        return "" if line is None else f"may have passed over {changes.quoted_line(line)}"

    def _compare(self, file: FileVersion) -> RowChanges | None:
        both = self._inputs.then_and_now(file)
        is_known = both and all(is_all_rows(each, file.path) for each in both)
        return RowChanges(*both) if both and is_known else None


def _unseen_by_query(new: Unseen, said: Terms) -> str:
    if new.parts:
        return f"doesn't look at the new {new.parts[0]}"
    if None in new.cells:
        return "gives the same, and what changed is not known"
    other_cells = "doesn't look at the cells that changed in its rows" * bool(new.cells)
    return _newly_left_out(new.filters, said) or other_cells


def _newly_left_out(filters: Iterable[TextFilter], said: Terms) -> str:
    """Reports new values that a filter leaves out.

    If the words name all the filter's values, only a variant such as `Acme Ltd` is in doubt.
    """
    for each in filters:
        values = list(each.left_out)
        if all(is_named_in(text, [said]) for text in each.texts):
            values = [v for v in values if not v or any(terms(e) <= terms(v) for e in each.texts)]
        elif not (values or each.is_complete):
            return f"picks among too many values of {quoted(each.column)} to notice a new one"
        if values:
            names = [quoted(value) if value else "an empty cell" for value in values]
            return f"leaves out {listed(names, most=3)}, which is new under {quoted(each.column)}"
    return ""
