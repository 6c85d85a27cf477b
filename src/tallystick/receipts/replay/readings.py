"""What a source gives today, and what that means for one number."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from tallystick.core.facts import Queried
from tallystick.receipts.match.grid import Cell, Grid


@dataclass(frozen=True)
class CurrentSource:
    """What a source gives today, and the `cause` of any difference. With no grid, it is gone.

    `remarks` are what a query says of its tables: their currencies, and how they were read.
    `query` is set only if it read other files today, or other versions of them.
    """

    grid: Grid | None = None
    cause: str = ""
    is_same: bool = False
    is_checked: bool = True
    remarks: tuple[str, ...] = ()
    query: Queried | None = None


@dataclass(frozen=True)
class Reading:
    """`value` is a number's new one, if it has changed. A `problem` is for a person to look at.

    One that `is_lost` has no value that can be told. `cause` says what changed, or why the
    number could not be checked. `one_value` is the new value in one of several places that the
    number stood for, as in `North and South both total 450`.
    """

    value: Decimal | None = None
    cause: str = ""
    problem: str = ""
    is_lost: bool = False
    is_checked: bool = True
    one_value: Decimal | None = None


SAME = Reading()


def lost(cause: str, problem: str) -> Reading:
    return Reading(None, cause, problem, is_lost=True)


def in_doubt(cause: str) -> Reading:
    return Reading(None, cause, is_checked=False)


def renamed(old: Cell, new: Cell, cause: str) -> Reading:
    """A problem if the cell was found again under another label or heading."""
    names = [(", ".join(old.row.name), ", ".join(new.row.name)), (old.heading, new.heading)]
    is_reordered = not old.row.is_table and old.key == new.key and len(old.row.figures) > 1
    has_gained_a_column = len(new.row.labels) > len(old.row.labels) and old.row.is_table
    is_same_row = is_reordered or (has_gained_a_column and {*old.row.name} <= {*new.row.name})
    for before, after in names[1:] if is_same_row else names:
        if before and before != after:
            return Reading(None, cause, f'its source now says "{after}" for "{before}"')
    return SAME


def worst_of(readings: Sequence[Reading]) -> Reading:
    """The most serious of these, since a number is no better than anything that it rests on."""

    def badness(each: Reading) -> tuple[bool, ...]:
        return each.is_lost, bool(each.problem), each.value is not None, not each.is_checked

    return max(readings, key=badness, default=SAME)


def agreed(readings: Sequence[Reading]) -> Reading:
    """Where a number stands in several places, it may mean any or all of them."""
    checked = [each for at, each in enumerate(readings) if each.is_checked or at == 0]
    worst = worst_of(checked)
    if not worst.is_lost and len({each.value for each in checked}) > 1:
        return lost(worst.cause, "it stood in several places, which now differ")
    return worst
