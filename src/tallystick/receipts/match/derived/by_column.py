"""One formula for a whole column of the answer's table, on the same operands of each row.

A short number fits some formula by chance, but a formula does not fit row after row by chance. So
this can safely try far more formulas than the search for a single number.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, permutations

from tallystick.receipts.extract.numbers.numerals import significant_digits
from tallystick.receipts.match.derived.operations import (
    RULE_OF_THREE,
    Operation,
    kind_of,
    operations_for,
    scaled,
)
from tallystick.receipts.match.derived.plausibility import cued_families, is_plausible
from tallystick.receipts.match.derived.source_cells import SourceCells
from tallystick.receipts.match.derived.trial_formula import TrialFormula
from tallystick.receipts.match.traced import Formula, Traced, blocks_of

_FEWEST_DIGITS = 6
"""The rows that fit a formula must have this many digits between them, to rule out chance."""

_SEED_ROWS = 2
_MOST_SHARED = 6
_MOST_OPERANDS = 24

Roles = dict[object, Traced]
"""A row's possible operands, under keys that mean the same place in every row."""


def by_column(numbers: Sequence[Traced], cells: SourceCells) -> Iterator[tuple[Traced, Formula]]:
    """Numbers with their column's formula. One that the caller applies can serve later columns."""
    blocks = [block for block, _ in blocks_of(numbers)]
    for at, block in enumerate(blocks):
        if block[0].claim.is_prose:
            continue
        rows = [list(each) for _, each in groupby(block, lambda n: n.claim.sentence)]
        before = blocks[at - 1][-_MOST_SHARED:] if at else []
        apart = [row for row in rows if row[0].claim.sentence.is_total or row[0].claim.is_heading]
        shared = [*(each for row in apart[-2:] for each in row), *before][:_MOST_SHARED]
        columns: dict[object, list[tuple[Traced, list[Traced]]]] = {}
        for row in (each for each in rows if each not in apart):
            for number in (each for each in row if not each.is_excused):
                columns.setdefault(_place(number), []).append((number, row))
        for column in columns.values():
            if len(column) > 1 and any(_is_open(number) for number, _ in column):
                yield from _explain({n: _roles(n, row, shared, cells) for n, row in column}, cells)


def _explain(column: dict[Traced, Roles], cells: SourceCells) -> Iterator[tuple[Traced, Formula]]:
    """Each row's formula. All rows must fit except one in three, which may be mistakes."""
    seeds = sorted(column, key=_digits, reverse=True)[:_SEED_ROWS]
    for seed in seeds:
        keys = {number: key for key, number in column[seed].items()}
        for trial in _trials(seed, list(keys), cells.scales):
            if not (trial.fits(seed) and is_plausible(seed, trial, cued_families(seed))):
                continue
            roles = [keys[each] for each in trial.operands]
            tried = {
                number: _trial(trial.operation, *(operands[role] for role in roles))
                for number, operands in column.items()
                if all(role in operands for role in roles)
            }
            fitting = {number: own for number, own in tried.items() if own.fits(number)}
            distinct = {each.value: _digits(each) for each in fitting if each.value}
            is_most = len(fitting) >= max(2, len(column) * 2 / 3)
            if is_most and len(distinct) > 1 and sum(distinct.values()) >= _FEWEST_DIGITS:
                for number, own in fitting.items():
                    if _is_open(number):
                        yield number, own.formula(number)
                return


def _trials(target: Traced, operands: list[Traced], scales: set[int]) -> Iterator[TrialFormula]:
    for a, b in permutations(operands, 2):
        for operation in operations_for(kind_of(target), kind_of(a), kind_of(b)):
            yield _trial(operation, a, b)
            if operation.is_additive and a.is_unquoted and b.is_unquoted:
                yield from (_trial(scaled(operation, 10**each), a, b) for each in scales)
    quoted = [each for each in operands if not each.is_unquoted][: _MOST_SHARED + 2]
    for three in permutations(quoted, 3) if not target.is_percent else ():
        yield _trial(RULE_OF_THREE, *three)


def _trial(operation: Operation, *operands: Traced) -> TrialFormula:
    return TrialFormula(operation, tuple((each,) for each in operands))


def _roles(target: Traced, row: list[Traced], shared: list[Traced], cells: SourceCells) -> Roles:
    def may_be_used(number: Traced) -> bool:
        return bool(number.number.source or number.is_excused) and not number.rests_on(target)

    own = list(filter(may_be_used, row))
    roles: Roles = {_place(each): each for each in own}
    roles |= {each: each for each in shared if may_be_used(each)}
    behind = cells.behind(target, own)
    roles |= {
        key: cell for key, cell in behind.items() if not target.quantity.fits(cell.quantity.numeral)
    }
    return dict(list(roles.items())[:_MOST_OPERANDS])


def _place(number: Traced) -> object:
    return number.claim.column_key, kind_of(number)


def _is_open(number: Traced) -> bool:
    return number.lacks_a_source and not number.number.is_contradicted


def _digits(number: Traced) -> int:
    return significant_digits(number.shown)
