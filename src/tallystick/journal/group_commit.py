"""Group commit: what several runs write in one turn of the event loop shares a transaction.

A commit costs several times as much as a statement, so this matters once many runs are in flight.
"""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

_T = TypeVar("_T")


@dataclass(slots=True)
class _Group:
    writes: list[Callable[[], Any]] = field(default_factory=list)
    results: list[Any] | None = None
    """What each write returned, once all of them are committed."""


class GroupCommit:
    def __init__(self, transaction: Callable[[], AbstractContextManager[object]]) -> None:
        self._transaction = transaction
        self._open = _Group()

    async def add(self, write: Callable[[], _T], alone: Callable[[], _T]) -> _T:
        """Commit `write` with the others of this turn, and return its result.

        If any of them fails, all are rolled back and each calls its own `alone`, so that one run's
        fault can't fail another.
        """
        group, place = self._open, len(self._open.writes)
        group.writes.append(write)
        await _next_turn()
        if group is self._open:
            self._open = _Group()
            with suppress(Exception):
                with self._transaction():
                    results = [each() for each in group.writes]
                group.results = results
        return alone() if group.results is None else group.results[place]


async def raise_if_cancelled() -> None:
    """Raise a cancellation that `add` has deferred."""
    if (task := asyncio.current_task()) and task.cancelling():
        await asyncio.sleep(0)


async def _next_turn() -> None:
    """A cancellation is deferred to the task's next wait, so the task gets its write's result."""
    try:
        await asyncio.sleep(0)
    except asyncio.CancelledError as error:
        task = asyncio.current_task()
        assert task
        task.uncancel()
        task.cancel(*error.args)
