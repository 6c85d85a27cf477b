"""Which sources are worth searching for a quantity.

A run may have a calculation for each of its numbers. Searching every one for every number would
take quadratic time, so the numbers of all short sources are kept in one sorted list.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.match.origin import Origin


class OriginIndex:
    """`origins` are oldest first."""

    def __init__(self, origins: Sequence[Origin]) -> None:
        self.origins = origins
        self._order = {origin: at for at, origin in enumerate(origins)}
        self._long = {at for at, each in enumerate(origins) if not each.index.is_short}

    def candidates(self, quantity: Quantity, *, before: Origin | None = None) -> list[Origin]:
        """Each long source, and each short one with a number of this size, oldest first."""
        sizes, positions = self._by_size
        found = set(self._long)
        for low, high in quantity.size_ranges:
            found.update(positions[bisect_left(sizes, low) : bisect_right(sizes, high)])
        end = self._order[before] if before else len(self.origins)
        return [self.origins[at] for at in sorted(found) if at < end]

    @cached_property
    def _by_size(self) -> tuple[list[float], list[int]]:
        short = (each for each in enumerate(self.origins) if each[0] not in self._long)
        sized = sorted((size, at) for at, origin in short for size in origin.index.sizes)
        return [size for size, _ in sized], [at for _, at in sized]
