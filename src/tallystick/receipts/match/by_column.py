"""One formula for a whole column of the answer's table, on the same operands of each row.

A short number fits some formula by chance, but a formula does not fit row after row by chance. So
this tries far more formulas than a single number could bear.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, permutations

from tallystick.receipts.extract.numerals import significant_digits
from tallystick.receipts.match import formulas
from tallystick.receipts.match.formulas import Candidate, kind_of
from tallystick.receipts.match.neighbours import Neighbours
from tallystick.receipts.match.traced import Formula, Traced

_FEWEST_DIGITS = 6
"""The rows that fit a formula must have this many digits between them, to rule out chance."""

_SEED_ROWS = 2
_MOST_SHARED = 6
_MOST_OPERANDS = 24

Roles = dict[object, Traced]
"""A row's possible operands, under keys that mean the same place in every row."""


def by_column(
    numbers: Sequence[Traced], neighbours: Neighbours
) -> Iterator[tuple[Traced, Formula]]:
    """A formula that is used on the way is at hand for the columns that follow."""
    blocks = [list(each) for _, each in groupby(numbers, lambda n: n.claim.sentence.block)]
    for at, block in enumerate(blocks):
        if block[0].claim.sentence.block.kind == "prose":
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
                yield from _explain(
                    {n: _roles(n, row, shared, neighbours) for n, row in column}, neighbours
                )


def _explain(
    column: dict[Traced, Roles], neighbours: Neighbours
) -> Iterator[tuple[Traced, Formula]]:
    """All of its rows must fit, but for one in three: that is where a slip would be."""
    seeds = sorted(column, key=_digits, reverse=True)[:_SEED_ROWS]
    for seed in seeds:
        keys = {number: key for key, number in column[seed].items()}
        for candidate in _candidates(seed, list(keys), neighbours.scales):
            if not candidate.fits(seed):
                continue
            roles = [keys[each] for each in candidate.operands]
            fitting = {
                number: own
                for number, operands in column.items()
                if all(role in operands for role in roles)
                if (own := replace(candidate, operands=tuple(operands[r] for r in roles))).fits(
                    number
                )
            }
            distinct = {each.value: _digits(each) for each in fitting if each.value}
            is_most = len(fitting) >= max(2, len(column) * 2 / 3)
            if is_most and len(distinct) > 1 and sum(distinct.values()) >= _FEWEST_DIGITS:
                for number, own in fitting.items():
                    if _is_open(number):
                        yield number, own.formula
                return


def _candidates(target: Traced, operands: list[Traced], scales: set[int]) -> Iterator[Candidate]:
    yield from formulas.at_scales(formulas.pairs(target, operands), scales)
    yield from formulas.margins(target, operands)
    quoted = [each for each in operands if not each.is_unquoted]
    if kind_of(target) == "percent":
        for part, rest in permutations(operands, 2):
            yield from formulas.share(target, part, (part, rest))
    else:
        for three in permutations(quoted[: _MOST_SHARED + 2], 3):
            yield Candidate("product", "{0} / {1} * {2}", three, lambda a, b, c: a / b * c)


def _roles(
    target: Traced, row: list[Traced], shared: list[Traced], neighbours: Neighbours
) -> Roles:
    def may_be_used(number: Traced) -> bool:
        return bool(number.number.source or number.is_excused) and not number.rests_on(target)

    own = list(filter(may_be_used, row))
    roles: Roles = {_place(each): each for each in own}
    roles |= {each: each for each in shared if may_be_used(each)}
    cells = neighbours.of_a_row(target, own)
    roles |= {
        key: cell for key, cell in cells.items() if not target.quantity.fits(cell.quantity.numeral)
    }
    return dict(list(roles.items())[:_MOST_OPERANDS])


def _place(number: Traced) -> tuple[int, str]:
    return number.claim.column, kind_of(number)


def _is_open(number: Traced) -> bool:
    has_source = number.formula or (number.match and not number.number.weak)
    return not (has_source or number.number.is_contradicted)


def _digits(number: Traced) -> int:
    return significant_digits(number.quantity.numeral.value)
