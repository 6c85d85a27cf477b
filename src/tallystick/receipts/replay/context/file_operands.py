"""A number computed from a file's figures, which are the same although the file has changed.

The model chose those figures, and today it might choose others.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.layout import Sentence
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.operand_sources import PLAIN_SUM, Support
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.rows import Row
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.context.superlatives import Superlatives
from tallystick.receipts.replay.copied_values import may_be_a_copy
from tallystick.receipts.replay.current_value import CurrentValues, places_of
from tallystick.receipts.replay.findings import (
    SAME,
    CurrentSource,
    Finding,
    doubted,
    lost,
    worst_of,
)
from tallystick.receipts.replay.relocate_sentence import wording_of
from tallystick.receipts.tracer import Tracer
from tallystick.tables.names import is_table_file

_SEVERAL_TERMS = lazy_pattern(r"[+]|,(?! ?[0-9]\))|-.*-")
_BY_PLACE = lazy_pattern(r"(?i)\b(?:first|last|top|bottom)\b")


class FileOperands:
    """`changed` returns today's version of a source, if that is a file that has changed."""

    def __init__(
        self,
        tracer: Tracer,
        values: CurrentValues,
        superlatives: Superlatives,
        changed: Callable[[Origin], CurrentSource | None],
    ) -> None:
        self._tracer = tracer
        self._values = values
        self._superlatives = superlatives
        self._changed = changed
        self._contents = cache(_contents)
        self._is_only_sorted = cache(self._has_same_lines)
        self._has_same_words = cache(_has_same_words)
        self._short_operands = cache(self._changed_short_operand)

    def check(self, traced: Traced) -> Finding:
        """A sum depends on all that was read of its file, other results on the rows they name."""
        leaves = traced.leaves
        operands = [each for leaf in leaves for each in leaf.basis.operands]
        read = [(source, literal) for source, literal in operands if source.kind == "file"]
        changed = [(s, each, now) for s, each in read if (now := self._changed(s))]
        # Sorting a file changes no result, unless the rows were picked by their place.
        if changed and not _BY_PLACE.search(traced.claim.sentence.text):
            changed = [each for each in changed if not self._is_only_sorted(each[0])]
        if not changed:
            return SAME
        cause = changed[0][2].cause
        steps = [each for each in traced.origins if each.operands]
        texts = [each.code for each in steps]
        texts += (each.formula.template for each in traced.steps() if each.formula)
        has_terms = len(read) > 1 and any(map(_SEVERAL_TERMS.search, texts))
        is_sum = has_terms or any(map(PLAIN_SUM.fullmatch, texts))
        if is_sum and not _is_along_one_row(read):
            return lost(cause, "a sum needs all that was read of its file")
        # An operand with no source may have been worked out from the file, as a count of rows is.
        is_resized = any(self._has_other_rows(source) for source, _, _ in changed)
        for basis in (leaf.basis for leaf in leaves):
            if guessed := basis.unsourced if is_resized else basis.assumptions:
                return doubted(cause, f"{guessed[0]} may have been worked out from it")
        if any("-" in each and "/" not in each for each in texts) and _spans_rows(read):
            return doubted(cause, "there may be more to take away by now")
        findings = list(map(self._short_operands, steps))
        findings += (self._by_rows(traced, s, literal, now.cause) for s, literal, now in changed)
        return worst_of(findings)

    def _has_same_lines(self, source: Origin) -> bool:
        now = self._changed(source)
        return bool(now and now.grid and self._contents(source.grid) == self._contents(now.grid))

    def _changed_short_operand(self, step: Origin) -> Finding:
        """A short figure appears in several places, and the intended one may have changed."""
        for literal, source in self._tracer.operands.sources(step):
            now = source and self._changed(source)
            if source and now and any(e != SAME for e in self._values.literal(source, literal)):
                return may_be_a_copy(literal.text, now.cause)
        return SAME

    def _by_rows(self, traced: Traced, source: Origin, literal: Quantity, cause: str) -> Finding:
        """A row that the words don't name was picked by some rule, which may now pick another."""
        rows = _rows_of(source, literal)
        named = [row for row in rows if self._is_named(row, source, traced.claim.sentence)]
        if not named or self._superlatives.has_superlative(traced):
            return doubted(cause, f"the row that gave {literal.text} may not be the one meant now")
        # A discount beside a price, or a sentence that amends it, may belong in the calculation.
        if not all(self._stands(row, source) for row in named):
            return doubted(cause, f"what stands beside {literal.text} has changed")
        return SAME

    def _is_named(self, row: Row, source: Origin, sentence: Sentence) -> bool:
        if not row.is_table:
            return bool((row.terms & sentence.terms) - FILLER_WORDS)
        rankings = self._values.rankings(source)
        return rankings is not None and row in rankings.named_in(sentence.text)

    def _stands(self, row: Row, source: Origin) -> bool:
        """Whether a table's row is unchanged. In other text, only figures may have changed."""
        now = self._changed(source)
        if not (now and now.grid):
            return False
        if row.is_table:
            return _content(source.grid, row) in self._contents(now.grid)
        return self._has_same_words(source.grid, now.grid)

    def _has_other_rows(self, source: Origin) -> bool:
        rankings = self._values.rankings(source) if is_table_file(source.detail) else None
        return rankings is not None and not rankings.has_same_rows


def _rows_of(source: Origin, literal: Quantity) -> list[Row]:
    cells = map(source.grid.cell_of, places_of(literal, source))
    return [cell.row for cell in cells if cell]


def _spans_rows(operands: Iterable[Support]) -> bool:
    return len({row for each in operands for row in _rows_of(*each)}) > 1


def _is_along_one_row(operands: Sequence[Support]) -> bool:
    """Whether all operands are in one row, like an invoice's net and tax, so others don't count."""
    rows = [_rows_of(*each) for each in operands]
    is_in_a_table = all(each and each[0].is_table for each in rows)
    return len(rows) > 1 and is_in_a_table and not _spans_rows(operands)


def _has_same_words(then: Grid, now: Grid) -> bool:
    return wording_of(then.index.text) == wording_of(now.index.text)


def _contents(grid: Grid) -> Counter[object]:
    """The grid's lines, ignoring their order."""
    rows = (grid.row(at) for at, line in enumerate(grid.lines) if line.strip())
    return Counter(_content(grid, row) for row in rows)


def _content(grid: Grid, row: Row) -> object:
    """A line, with the title or the header above it."""
    return grid.section(row), grid.title(row), grid.lines[row.line].strip()
