"""A number that was worked out from a file's figures, which stand while the file has changed.

The model chose those figures, and today it might choose others.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache

from tallystick.receipts.extract.quantities import Quantity
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.operand_sources import PLAIN_SUM
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.current_value import CurrentValues, places_of
from tallystick.receipts.replay.findings import (
    SAME,
    CurrentSource,
    Finding,
    doubted,
    lost,
    worst_of,
)
from tallystick.receipts.replay.hardcoded import may_be_a_copy
from tallystick.receipts.replay.overtaken import Overtaken
from tallystick.receipts.tracer import Tracer
from tallystick.tables.names import is_table_file

_SEVERAL_TERMS = re.compile(r"[+]|,(?! ?[0-9]\))|-.*-")


class FileOperands:
    """`changed` gives today's version of a source, if that is a file that has changed."""

    def __init__(
        self,
        tracer: Tracer,
        values: CurrentValues,
        overtaken: Overtaken,
        changed: Callable[[Origin], CurrentSource | None],
    ) -> None:
        self._tracer = tracer
        self._values = values
        self._overtaken = overtaken
        self._changed = changed
        self._contents = cache(_contents)
        self._short_operands = cache(self._changed_short_operand)

    def check(self, traced: Traced) -> Finding:
        """A sum needs all that was read of its file, and any other result the rows it names."""
        leaves = traced.leaves
        operands = [each for leaf in leaves for each in leaf.basis.operands]
        read = [(source, literal) for source, literal in operands if source.kind == "file"]
        changed = [(s, each, now) for s, each in read if (now := self._other_contents(s))]
        if not changed:
            return SAME
        cause = changed[0][2].cause
        steps = [each for each in traced.origins if each.operands]
        texts = [each.code for each in steps]
        texts += (each.formula.template for each in traced.steps() if each.formula)
        has_terms = len(read) > 1 and any(map(_SEVERAL_TERMS.search, texts))
        if has_terms or any(map(PLAIN_SUM.fullmatch, texts)):
            return lost(cause, "a sum needs all that was read of its file")
        # An operand with no source may have been worked out from the file, as a count of rows is.
        is_resized = any(self._has_other_rows(source) for source, _, _ in changed)
        for basis in (leaf.basis for leaf in leaves):
            if guessed := basis.unsourced if is_resized else basis.assumptions:
                return doubted(cause, f"{guessed[0]} may have been worked out from it")
        findings = list(map(self._short_operands, steps))
        findings += (self._by_rows(traced, s, literal, now.cause) for s, literal, now in changed)
        return worst_of(findings)

    def _other_contents(self, source: Origin) -> CurrentSource | None:
        """Sorting a file's rows changes no sum of them."""
        now = self._changed(source)
        if now and now.grid and self._contents(source.grid) == self._contents(now.grid):
            return None
        return now

    def _changed_short_operand(self, step: Origin) -> Finding:
        """A short figure stands in several places, and the one that was meant may have changed."""
        for literal, source in self._tracer.operands.sources(step):
            now = source and self._changed(source)
            if source and now and any(e != SAME for e in self._values.literal(source, literal)):
                return may_be_a_copy(literal.text, now.cause)
        return SAME

    def _by_rows(self, traced: Traced, source: Origin, literal: Quantity, cause: str) -> Finding:
        """A row that the words don't name was picked by some rule, which may now pick another."""
        cells = list(filter(None, map(source.grid.cell_of, places_of(literal, source))))
        said = traced.claim.sentence.terms | terms(self._tracer.goal)
        is_named = any(each.row.terms & said or not each.row.is_table for each in cells)
        if not is_named or self._overtaken.has_superlative(traced):
            return doubted(cause, f"the row that gave {literal.text} may not be the one meant now")
        return SAME

    def _has_other_rows(self, source: Origin) -> bool:
        rankings = self._values.rankings(source) if is_table_file(source.detail) else None
        return rankings is not None and not rankings.has_same_rows


def _contents(grid: Grid) -> Counter[object]:
    """Its lines in any order, each with the title or the header that it stands under."""
    rows = map(grid.row, range(len(grid.lines)))
    return Counter(
        (grid.section(row), grid.title(row), grid.lines[row.line].strip())
        for row in rows
        if grid.lines[row.line].strip()
    )
