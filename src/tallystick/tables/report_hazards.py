"""The doubled total that a script gets if it adds a text report's total line to its items."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Pitfall, is_long_enough
from tallystick.tables.words import TOTAL
from tallystick.workspace.paths import Workspace
from tallystick.workspace.text import read_text

_MOST_CHARS = 100_000
_LONGEST_LINE = 200
_FIGURE = re.compile(r"(?<![\w.,/-])[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?![\w%/-]|\.[0-9])")


def doubled_totals(path: str, workspace: Workspace) -> Iterator[Pitfall]:
    with suppress(ToolError, OSError), workspace.open(path) as file:
        lines = enumerate((read_text(file, _MOST_CHARS) or "").split("\n"), 1)
        totals = [e for e in lines if len(e[1]) <= _LONGEST_LINE and TOTAL.search(e[1])]
        # If several lines say "total", the word names a field of each record and not a sum.
        for at, line in totals if len(totals) == 1 else ():
            reason = f"it is twice a total in line {at} of {path}, which may be in the sum"
            doubled = (2 * Decimal(each.replace(",", "")) for each in _FIGURE.findall(line))
            for each in filter(is_long_enough, doubled):
                yield Pitfall(f"{each:f}", reason, is_certain=False)
