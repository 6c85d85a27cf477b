"""Group commit: rows that several runs add in one turn of the event loop share a transaction.

A commit costs several times as much as an insert, so this matters once many runs are in flight.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tallystick.core.errors import JournalError

_Row = TypeVar("_Row")


@dataclass(slots=True)
class _Group(Generic[_Row]):
    rows: list[_Row] = field(default_factory=list)
    is_stored: bool = False


class GroupCommit(Generic[_Row]):
    """`store` writes all of its rows, or none."""

    def __init__(self, store: Callable[[Sequence[_Row]], None]) -> None:
        self._store = store
        self._open: _Group[_Row] = _Group()

    async def add(self, row: _Row, on_stored: Callable[[], None]) -> None:
        """The row is stored before this returns, and also before a cancellation is passed on."""
        group = self._open
        group.rows.append(row)
        try:
            await asyncio.sleep(0)
        finally:
            if group is self._open:
                self._open = _Group()
                with suppress(JournalError):
                    self._store(group.rows)
                    group.is_stored = True
            if not group.is_stored:
                # One run's row, too large for the room that is left, must not fail the others.
                self._store([row])
            on_stored()
