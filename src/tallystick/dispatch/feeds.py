"""Telling the readers in this process that a run has moved on.

Stored events are never queued: a reader is woken, and reads the journal at its own pace.
"""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from tallystick.core.model import Live, Notice, TextDelta

MAX_UNREAD_LIVE_EVENTS = 512

_JOIN_FROM = 64
_JOINED_CHARS = 2048


class Publisher(Protocol):
    """Passes on a run's events while it is being driven. Neither method blocks."""

    def stored(self, run_id: str) -> None: ...

    def live(self, run_id: str, after: int, event: Live) -> None:
        """`after` is the `seq` of the last event that was stored before this one happened."""


class Feed:
    """One reader's unread updates of one run.

    If the reader lags, text deltas are merged. If it lags far, the oldest live events are dropped.
    """

    def __init__(self) -> None:
        self.live: deque[tuple[int, Live]] = deque(maxlen=MAX_UNREAD_LIVE_EVENTS)
        self._changed = asyncio.Event()
        self._journal_moved = False

    def wake(self) -> None:
        self._journal_moved = True
        self._changed.set()

    def add(self, after: int, event: Live) -> None:
        if len(self.live) >= _JOIN_FROM and isinstance(event, TextDelta):
            at, last = self.live[-1]
            if at == after and isinstance(last, TextDelta) and len(last.text) < _JOINED_CHARS:
                self.live.pop()
                event = TextDelta(last.text + event.text)
        self.live.append((after, event))
        self._changed.set()

    async def wait(self, timeout: float) -> bool:
        """Wait for an update. True if the journal should be read: it grew, or time ran out."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._changed.wait()
        should_read = self._journal_moved or not self._changed.is_set()
        self._journal_moved = False
        self._changed.clear()
        return should_read


class Feeds:
    """Implements `Publisher`. A reader that joins late still gets the run's current notice."""

    def __init__(self) -> None:
        self._by_run: dict[str, set[Feed]] = {}
        self._current_notice: dict[str, tuple[int, Notice]] = {}

    @contextmanager
    def follow(self, run_id: str) -> Iterator[Feed]:
        feed, feeds = Feed(), self._by_run.setdefault(run_id, set())
        feeds.add(feed)
        if notice := self._current_notice.get(run_id):
            feed.add(*notice)
        try:
            yield feed
        finally:
            feeds.remove(feed)
            if not feeds:
                del self._by_run[run_id]

    def stored(self, run_id: str) -> None:
        self._current_notice.pop(run_id, None)
        for feed in self._by_run.get(run_id, ()):
            feed.wake()

    def live(self, run_id: str, after: int, event: Live) -> None:
        if isinstance(event, Notice):
            self._current_notice[run_id] = after, event
        else:
            self._current_notice.pop(run_id, None)
        for feed in self._by_run.get(run_id, ()):
            feed.add(after, event)

    def wake_all(self) -> None:
        for run_id in self._by_run:
            self.stored(run_id)
