"""Code shared by the checks on prose and JSON, whose figures have no rows or columns."""

from pathlib import PurePath

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.json_fields import is_json
from tallystick.receipts.extract.statements import Statement, statements_in
from tallystick.receipts.extract.words import CONTRAST_WORDS
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.rows import SEPARATOR
from tallystick.receipts.match.traced import Traced

_AFTER_A_COMPARISON = lazy_pattern(r"\bfrom[ *]+\Z|\bthan\b[^.\n]*\Z")
_SAMPLE = 2000


def is_a_document(origin: Origin) -> bool:
    """Whether the source is prose or JSON, rather than a table or output of the run's code."""
    is_printed = origin.kind == "script" and not origin.is_command
    if is_printed or origin.kind in ("calculation", "query"):
        return False
    lines = origin.index.cells[:_SAMPLE].split("\n")
    is_table = sum(bool(SEPARATOR.search(each)) for each in lines) > len(lines) / 2
    return is_json(origin.index.text) or not is_table


def statements_of(document: Origin) -> list[Statement]:
    title = PurePath(document.detail).stem if document.kind == "file" else ""
    return statements_in(document.index.text, title)


def is_plainly_named(number: Traced) -> bool:
    """Whether the number has a currency, a unit or a `%`, and nearby words say what it is.

    After a word such as `not`, `than` or `from`, a name may say what the figure is not about.
    """
    is_compared = _AFTER_A_COMPARISON.search(number.quantity.before)
    is_denied = number.claim.near & CONTRAST_WORDS
    return bool(number.quantity.measure) and not (is_compared or is_denied)
