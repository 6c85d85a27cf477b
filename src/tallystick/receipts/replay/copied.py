"""What the model copied from a source into a query or a script, other than as an operand.

A threshold, an argument or a label doesn't come back in the result, so tracing has no use for it.
But the result holds only while its source still gives it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from tallystick.receipts.extract.numerals import significant_digits
from tallystick.receipts.extract.quantities import operand
from tallystick.receipts.extract.query_text import without_file_names
from tallystick.receipts.match.operands import Operands, Support, is_constant
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.rows import YEAR

_MOST_FIGURES = 200
_FIGURE = re.compile(r"(?<![\w.:/-])[0-9]++(?:\.[0-9]++)?(?![\w.:/-])")


def copied_figures(origin: Origin, operands: Operands) -> Iterator[Support]:
    """A round figure may be in a source by chance, so it counts only if it is there once."""
    if origin.kind not in ("query", "script"):
        return
    typed = [without_file_names(origin.detail), *(new for new, _ in origin.own_words)]
    figures = dict.fromkeys(_FIGURE.findall("\n".join(typed)))
    for text in islice((each for each in figures if _may_be_data(each)), _MOST_FIGURES):
        literal = operand(text)
        source = operands.source_of(literal, origin)
        if source is None or source.is_description:
            continue
        is_once = len({each.start for each in islice(source.find(literal), 9)}) == 1
        if significant_digits(literal.numeral.value) > 2 or (is_once and source.kind == "file"):
            yield source, literal


def copied_labels(origin: Origin, origins: Sequence[Origin]) -> Iterator[tuple[Origin, str]]:
    """As when one query finds the best region, and the next asks for that region by its name."""
    texts = set(re.findall(r"'([^']+)'", origin.detail)) if origin.kind == "query" else set()
    for source in origins if texts else ():
        if source.position < origin.position and source.grid.result_rows == 1:
            for label in sorted(texts.intersection(source.grid.row(0).name)):
                yield source, label


def may_be_asked_for(label: str, sql: str, goal: str) -> bool:
    """The user may have named it, or the range of dates that it ends."""
    is_limit = re.search(rf"(?i)(?:[<>]=|between|and) ?(?:date )?'{re.escape(label)}'", sql)
    return bool(is_limit or re.search(rf"(?i)\b{re.escape(label)}\b", goal))


def _may_be_data(text: str) -> bool:
    return len(text) > 2 and text != "100" and not (is_constant(text) or YEAR.fullmatch(text))
