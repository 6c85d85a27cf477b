"""The figures that one wrong keystroke turns into a given one."""

from decimal import Decimal


def one_typo_away(value: Decimal) -> set[Decimal]:
    """One digit differs, or two neighbours have changed places. The sign is left out.

    A single digit has none, since any other digit would be one.
    """
    _, digits, exponent = value.as_tuple()
    places = range(len(digits) if 1 < len(digits) <= 15 else 0)
    changed = [(*digits[:at], other, *digits[at + 1 :]) for at in places for other in range(10)]
    changed += [
        (*digits[: at - 1], digits[at], digits[at - 1], *digits[at + 1 :]) for at in places[1:]
    ]
    return {Decimal((0, each, int(exponent))) for each in changed if each[0] and each != digits}
