"""Today's version of a source, and the result of checking one number against it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from tallystick.core.facts import Queried
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.origin import Origin
from tallystick.tables.unseen import Unseen


@dataclass(frozen=True)
class CurrentSource:
    """Today's version of a source, and the `cause` of any difference. With no grid, it is gone.

    `remarks` are what a query says of its tables: their currencies, and how they were read. `query`
    is set only if its files or its result have changed. `new_warning` is a warning that the query
    didn't give before, and `unseen` is the new data that it skips.
    """

    grid: Grid | None = None
    cause: str = ""
    is_same: bool = False
    is_checked: bool = True
    remarks: tuple[str, ...] = ()
    query: Queried | None = None
    new_warning: str = ""
    unseen: Unseen | None = None


class ChangedCell(NamedTuple):
    """A cell as the run saw it, the words that quote it, and all of its source as it is `now`."""

    claim: Claim
    origin: Origin
    cell: Cell
    now: Grid
    cause: str


@dataclass(frozen=True)
class Finding:
    """The result of rechecking a number. `cause` says what changed, or why it went unchecked.

    `value` is its new value, if it has one, and `is_lost` means that none can be determined. A
    `problem` is for a person to review. `one_value` is set if the number matched several cells and
    only one has changed, as in `North and South both total 450`.
    """

    value: Decimal | None = None
    cause: str = ""
    problem: str = ""
    is_lost: bool = False
    is_checked: bool = True
    one_value: Decimal | None = None


SAME = Finding()


def lost(cause: str, problem: str) -> Finding:
    return Finding(None, cause, problem, is_lost=True)


def unchecked(cause: str) -> Finding:
    return Finding(None, cause, is_checked=False)


def doubted(cause: str, problem: str) -> Finding:
    """The finding for a number whose source has changed in a way that may or may not affect it."""
    return Finding(None, f"{cause}, and {problem}", problem, is_checked=False)


def worst_of(findings: Sequence[Finding]) -> Finding:
    """The most serious finding, since a number is only as reliable as its weakest source."""

    def badness(each: Finding) -> tuple[bool, ...]:
        problems = bool(each.problem) and each.is_checked, bool(each.problem)
        return each.is_lost, *problems, each.value is not None, not each.is_checked

    return max(findings, key=badness, default=SAME)


def common_finding(findings: Sequence[Finding]) -> Finding:
    """One finding for a number that its source has in several places. Lost if they now differ."""
    checked = [e for at, e in enumerate(findings) if e.is_checked or e.problem or at == 0]
    worst = worst_of(checked)
    if not worst.is_lost and len({each.value for each in checked}) > 1:
        return lost(worst.cause, "it stood in several places, which now differ")
    return worst
