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


class Audience(Protocol):
    """Whoever passes on the news of a run that is being driven. Neither method blocks."""

    def stored(self, run_id: str) -> None: ...

    def live(self, run_id: str, after: int, event: Live) -> None:
        """`after` is the `seq` of the last event that was stored before this one happened."""


class Feed:
    """One reader's news of one run.

    For a reader that falls behind, text is joined; far behind, the oldest live events are lost.
    """

    def __init__(self) -> None:
        self.live: deque[tuple[int, Live]] = deque(maxlen=MAX_UNREAD_LIVE_EVENTS)
        self._news = asyncio.Event()
        self._journal_moved = False

    def wake(self) -> None:
        self._journal_moved = True
        self._news.set()

    def add(self, after: int, event: Live) -> None:
        if len(self.live) >= _JOIN_FROM and isinstance(event, TextDelta):
            at, last = self.live[-1]
            if at == after and isinstance(last, TextDelta) and len(last.text) < _JOINED_CHARS:
                self.live.pop()
                event = TextDelta(last.text + event.text)
        self.live.append((after, event))
        self._news.set()

    async def wait(self, timeout: float) -> bool:
        """Until there is news. Gives whether to read the journal, which a silence calls for too."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._news.wait()
        should_read = self._journal_moved or not self._news.is_set()
        self._journal_moved = False
        self._news.clear()
        return should_read


class Feeds:
    """Implements `Audience`. A reader that joins late still hears what the run is waiting for."""

    def __init__(self) -> None:
        self._by_run: dict[str, set[Feed]] = {}
        self._standing: dict[str, tuple[int, Notice]] = {}

    @contextmanager
    def follow(self, run_id: str) -> Iterator[Feed]:
        feed, feeds = Feed(), self._by_run.setdefault(run_id, set())
        feeds.add(feed)
        if standing := self._standing.get(run_id):
            feed.add(*standing)
        try:
            yield feed
        finally:
            feeds.remove(feed)
            if not feeds:
                del self._by_run[run_id]

    def stored(self, run_id: str) -> None:
        self._standing.pop(run_id, None)
        for feed in self._by_run.get(run_id, ()):
            feed.wake()

    def live(self, run_id: str, after: int, event: Live) -> None:
        if isinstance(event, Notice):
            self._standing[run_id] = after, event
        else:
            self._standing.pop(run_id, None)
        for feed in self._by_run.get(run_id, ()):
            feed.add(after, event)

    def wake_all(self) -> None:
        for run_id in self._by_run:
            self.stored(run_id)
