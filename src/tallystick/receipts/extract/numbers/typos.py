"""The figures that one wrong keystroke turns into a given one."""

from decimal import Decimal


def one_typo_away(value: Decimal) -> set[Decimal]:
    """The values with one digit changed, or two neighbouring digits swapped, ignoring the sign.

    A single digit has no typos, since every other digit would count as one.
    """
    _, digits, exponent = value.as_tuple()
    places = range(len(digits) if 1 < len(digits) <= 15 else 0)
    changed = [(*digits[:at], other, *digits[at + 1 :]) for at in places for other in range(10)]
    changed += [
        (*digits[: at - 1], digits[at], digits[at - 1], *digits[at + 1 :]) for at in places[1:]
    ]
    return {Decimal((0, each, int(exponent))) for each in changed if each[0] and each != digits}
