"""Figures and labels that the model copied from a source into a query or a script.

Running it again doesn't update them, so its result holds only while their source still has them.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.code.query_text import without_file_names
from tallystick.receipts.extract.dates import YEAR
from tallystick.receipts.extract.numbers.numerals import significant_digits
from tallystick.receipts.extract.numbers.quantities import Quantity, operand
from tallystick.receipts.extract.numbers.true_constants import is_constant
from tallystick.receipts.match.operand_sources import OperandSources, Support
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.replay.findings import (
    CurrentSource,
    Finding,
    common_finding,
    lost,
    unchecked,
)
from tallystick.receipts.tracer import Tracer

_MOST_FIGURES = 200
_FIGURE = lazy_pattern(r"(?<![\w.:/-])[0-9]++(?:\.[0-9]++)?(?![\w.:/-])")


LiteralToday = Callable[[Origin, Quantity], list[Finding]]
"""Returns a finding for each place where a source had a figure."""


def changed_figures(
    origin: Origin, operands: OperandSources, today: LiteralToday
) -> Iterator[Finding]:
    traced = operands.of(origin).operands
    others = [each for each in _hardcoded_figures(origin, operands) if each not in traced]
    for source, literal in (*traced, *others):
        finding = common_finding(today(source, literal))
        if finding.value is None and not (finding.problem and finding.is_checked):
            yield finding
        elif (source, literal) in others and _is_short(literal):
            yield may_be_a_copy(literal.text, finding.cause)
        else:
            yield _outdated(origin, literal.text, finding.cause)


def changed_labels(
    origin: Origin, tracer: Tracer, now_of: Callable[[Origin], CurrentSource]
) -> Iterator[Finding]:
    """Checks copied labels, as when a query finds the best region and the next filters on it."""
    texts = set(re.findall(r"'([^']+)'", origin.detail)) if origin.kind == "query" else set()
    for source in tracer.origins if texts else ():
        if source.position >= origin.position or source.grid.result_rows != 1:
            continue
        for label in sorted(texts.intersection(source.grid.row(0).name)):
            now = now_of(source)
            if not now.is_checked or now.is_same or (now.grid and label in now.grid.index.text):
                continue
            if _may_be_asked_for(label, origin.detail, tracer.goal):
                yield may_be_a_copy(label, now.cause)
            else:
                yield _outdated(origin, label, now.cause)


def may_be_a_copy(text: str, cause: str) -> Finding:
    """A 12 or a 500 is as likely the model's own choice as a copy of the cell that has changed."""
    return unchecked(f"{cause}, and {text} may have been taken from there")


def _is_short(literal: Quantity) -> bool:
    return len(literal.text) == 2 or significant_digits(literal.numeral.value) == 1


def _outdated(origin: Origin, text: str, cause: str) -> Finding:
    return lost(cause, f"its {origin.kind} has {text} typed in, which may have changed")


def _may_be_asked_for(label: str, sql: str, goal: str) -> bool:
    """Whether the user named the label, or it ends a range that the user may have named."""
    is_limit = re.search(rf"(?i)(?:[<>]=|between|and) ?(?:date )?'{re.escape(label)}'", sql)
    return bool(is_limit or re.search(rf"(?i)\b{re.escape(label)}\b", goal))


def _hardcoded_figures(origin: Origin, operands: OperandSources) -> Iterator[Support]:
    """A round figure may be in a source by chance, so it counts only if it is there once."""
    if origin.kind not in ("query", "script"):
        return
    typed = [without_file_names(origin.detail), *origin.own_texts]
    figures = dict.fromkeys(_FIGURE.findall("\n".join(typed)))
    for text in islice(filter(_may_be_data, figures), _MOST_FIGURES):
        literal = operand(text)
        source = operands.source_of(literal, origin)
        if source is None or source.is_description:
            continue
        is_once = len({each.start for each in islice(source.find(literal), 9)}) == 1
        if significant_digits(literal.numeral.value) > 2 or (is_once and source.kind == "file"):
            yield source, literal


def _may_be_data(text: str) -> bool:
    return len(text) > 1 and text != "100" and not (is_constant(text) or YEAR.fullmatch(text))
