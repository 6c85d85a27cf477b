"""A query or a script that gives the same figure only because it passes over what is new.

The model chose `status = 'open'` to mean "outstanding" when there was no row `overdue`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property, partial

from tallystick.core.evidence import FileVersion
from tallystick.core.files import is_code
from tallystick.core.wording import listed, quoted
from tallystick.receipts.extract.dates import YEAR, is_named_in
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import FILLER_WORDS, FUNCTION_WORDS
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.relocate_cell import CellRelocator
from tallystick.receipts.match.rows import Row
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.findings import SAME, CurrentSource, Finding, doubted
from tallystick.receipts.replay.sources.file_versions import InputFiles, is_all_rows, opened_for
from tallystick.receipts.replay.sources.source_files import changed_text, is_current
from tallystick.receipts.tracer import Tracer
from tallystick.tables.results import TextFilter

_STRING = re.compile(r"""'([^'"\n]+)'|"([^'"\n]+)\"""")


class LeftOutRows:
    """The run's `own` files are skipped."""

    def __init__(
        self,
        tracer: Tracer,
        inputs: InputFiles,
        own: Collection[str],
        now_of: Callable[[Origin], CurrentSource],
    ) -> None:
        self._goal = terms(tracer.goal)
        self._inputs = inputs
        self._now_of = now_of
        self._opened_for = cache(partial(opened_for, origins=tracer.origins, own=own))
        self._has_changed = cache(lambda file: not is_current(file, inputs.workspace))
        self._rows_of = cache(self._rows_then_and_now)

    def check(self, traced: Traced, *, is_extreme: bool) -> Finding:
        """A highest or lowest figure, which `is_extreme`, is not changed by most new rows."""
        for claim, origin in traced.uses():
            said = claim.around | terms(claim.sentence.block.lead) | self._goal
            now = self._now_of(origin) if origin.kind == "query" else None
            if now and (problem := _newly_left_out(now.filters, said)):
                return doubted(now.cause, f"its query {problem}")
            for file in self._opened_for(origin):
                if is_code(file.path) or not self._has_changed(file):
                    continue
                if problem := self._passed_over(origin, file, said, is_extreme):
                    return doubted(changed_text([file.path]), f"its script {problem}")
        return SAME

    def _passed_over(self, origin: Origin, file: FileVersion, said: Terms, is_extreme: bool) -> str:
        if (rows := self._rows_of(file)) is None:
            is_same = self._now_of(origin).is_same
            return "prints the same, which may be right or not" if is_same else ""
        if problem := _newly_left_out(rows.filters(origin.code), said):
            return problem
        added = rows.added_about(said)
        line = min(added & rows.odd_lines if is_extreme else added, default=None)
        return "" if line is None else f"may have passed over the new line {line + 1}"

    def _rows_then_and_now(self, file: FileVersion) -> "_Rows | None":
        both = self._inputs.then_and_now(file)
        return _Rows(*both) if both and all(is_all_rows(each, file.path) for each in both) else None


def _newly_left_out(filters: Iterable[TextFilter], said: Terms) -> str:
    """If the words name all that a filter asks for, only a value such as `Acme Ltd` is in doubt."""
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


class _Rows:
    """Both versions of a file that a script opened."""

    def __init__(self, then: Grid, now: Grid) -> None:
        relocator = CellRelocator(then, now)
        self._grid = now
        self._then, self._now = relocator.rows_then, relocator.rows_now
        known = {then.lines[row.line].strip() for row in self._then}
        self._new = [row for row in self._now if now.lines[row.line].strip() not in known]
        self.filters = cache(self._filters)
        self._with_any = cache(self._new_lines_with_any)

    def added_about(self, said: Terms) -> frozenset[int]:
        """The new lines, less those that are about another shop or month than the one named."""
        if len(self._now) <= len(self._then):
            return frozenset()
        return self._with_any(tuple(said & words for words in self._telling_words.values()))

    @cached_property
    def odd_lines(self) -> set[int]:
        """New lines that have text where the other rows have figures, or the other way round."""
        shapes = {tuple(map(bool, row.figures)) for row in self._then}
        return {row.line for row in self._new if tuple(map(bool, row.figures)) not in shapes}

    def _filters(self, code: str) -> list[TextFilter]:
        """A script is taken to filter on each column that has one of its strings as a value."""
        strings = {"".join(each) for each in _STRING.findall(code)}
        then, now = (
            _labels_by_column(row for row in rows if row.is_table and any(row.figures))
            for rows in (self._then, self._now)
        )
        return [
            TextFilter(self._grid.heading(self._now[-1], column), texts, tuple(sorted(new)))
            for column, values in then.items()
            if (texts := tuple(sorted(strings & values)))
            and (new := now[column] - values - strings)
        ]

    def _new_lines_with_any(self, named: tuple[Terms, ...]) -> frozenset[int]:
        """`named` has the words that were said of each column's values."""
        found = [
            {line for word in words for line in self._new_lines_with.get((column, word), ())}
            for column, words in zip(self._telling_words, named, strict=True)
            if words
        ]
        return frozenset(set.intersection(*found) if found else (row.line for row in self._new))

    @cached_property
    def _new_lines_with(self) -> dict[tuple[int, str], list[int]]:
        found = defaultdict(list)
        for row in self._new:
            for column, label in enumerate(_labels(row)):
                for word in terms(label):
                    found[column, word].append(row.line)
        return found

    @cached_property
    def _telling_words(self) -> dict[int, Terms]:
        """Those of each column's old values, less any that all its values have by now."""
        then, now = (
            _labels_by_column(row for row in rows if any(row.figures))
            for rows in (self._then, self._now)
        )
        found = {}
        for column, values in then.items():
            words = frozenset[str]().union(*map(terms, values)) - FILLER_WORDS - FUNCTION_WORDS
            everywhere = words.intersection(*map(terms, now[column]))
            found[column] = frozenset(
                each for each in words - everywhere if YEAR.fullmatch(each) or not each.isdigit()
            )
        return found


def _labels(row: Row) -> tuple[str, ...]:
    """A line of a log has no columns, so all its words count as one."""
    return row.labels if row.is_table else (" ".join(row.labels),)


def _labels_by_column(rows: Iterable[Row]) -> defaultdict[int, set[str]]:
    found = defaultdict(set)
    for row in rows:
        for column, label in enumerate(_labels(row)):
            found[column].add(label)
    return found
