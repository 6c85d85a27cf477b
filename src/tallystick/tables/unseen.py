"""What a query's tables hold besides what its result shows.

A run stores only checksums of it, so that `tally verify` can later tell what is new.
"""

import zlib
from collections.abc import Container

from msgspec import Struct
from msgspec.structs import replace


class TextFilter(Struct, frozen=True):
    """A condition that compares a column with `texts`, and the values that fail it.

    In `left_out` an empty cell is "". If there are too many values to list, `is_complete` is false.
    """

    column: str
    texts: tuple[str, ...]
    left_out: tuple[str, ...]
    is_complete: bool = True


class Unseen(Struct, frozen=True):
    """`parts` are the unused columns and sheets, such as `column "note"`.

    `cells` has a hash for each table, of the unused cells in the rows that went into the result.
    The hash is None if the table is too long.
    """

    filters: tuple[TextFilter, ...] = ()
    parts: tuple[str, ...] = ()
    cells: tuple[int | None, ...] = ()

    def checksums(self) -> tuple[int, ...]:
        values = ((each.column, value) for each in self.filters for value in each.left_out)
        hashes = (each for each in self.cells if each is not None)
        return tuple(dict.fromkeys(map(_checksum, (*values, *self.parts, *hashes))))

    def without(self, known: Container[int]) -> "Unseen":
        """Only what is new since the `known` checksums were taken."""
        filters = (
            replace(
                each,
                left_out=tuple(
                    v for v in each.left_out if _checksum((each.column, v)) not in known
                ),
            )
            for each in self.filters
        )
        parts = (each for each in self.parts if _checksum(each) not in known)
        cells = (each for each in self.cells if _checksum(each) not in known)
        return Unseen(tuple(filters), tuple(parts), tuple(cells))


UNKNOWN = Unseen(cells=(None,))
"""Stands for what is new where there are no checksums to compare with."""


def _checksum(value: object) -> int:
    return zlib.crc32(ascii(value).encode())
