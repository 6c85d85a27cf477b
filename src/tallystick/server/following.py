"""Following a run from its journal: each stored event once, in order, with live ones between."""

import logging
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from typing import NamedTuple

from tallystick.core.errors import JournalError, TallyError
from tallystick.core.events import RunResumed, RunStopped
from tallystick.core.journal import Entry
from tallystick.core.messages import Json
from tallystick.core.state import RunState
from tallystick.dispatch.feeds import Feed
from tallystick.runtime.loading import fold
from tallystick.server.limits import HEARTBEAT_SECONDS, JOURNAL_OUTAGE_SECONDS
from tallystick.server.service import Service
from tallystick.views.payloads import payload_of

_RETRY_SECONDS = 0.5

_log = logging.getLogger(__name__)


class Frame(NamedTuple):
    """`id` is a stored event's `seq`. A live event has none."""

    id: int | None
    payload: Json


class CutShort(TallyError):
    """The run can't be followed any further, though it has not stopped."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Follower:
    """`state` is the run as far as it has been read. Events up to `after` are read but not sent."""

    def __init__(self, service: Service, run_id: str, after: int = 0) -> None:
        self.run_id = run_id
        self.state: RunState | None = None
        self._service = service
        self._after = after
        self._seq = 0

    async def frames(self) -> AsyncGenerator[Frame, None]:
        """Yields frames until the run ends. A pause is not an ending. Raises `CutShort`."""
        with self._service.dispatch.feeds.follow(self.run_id) as feed:
            async with aclosing(self._batches(feed)) as batches:
                async for entries in batches:
                    ending = _ending(entries)
                    for entry in entries:
                        for frame in self._live(feed):
                            yield frame
                        state = self._apply(entry)
                        if self._after < entry.seq and not (ending and entry.seq >= ending.seq):
                            yield Frame(entry.seq, payload_of(state, entry, last=False))
                    if ending:
                        # The ending is sent last, so that its result reflects any later undo.
                        if self._after < ending.seq:
                            state = await self._service.as_it_ended(state)
                            yield Frame(ending.seq, payload_of(state, ending))
                        return
                    for frame in self._live(feed):
                        yield frame

    async def until_stopped(self) -> RunState:
        """Waits until the run stops or pauses, and returns its state. Raises `CutShort`."""
        with self._service.dispatch.feeds.follow(self.run_id) as feed:
            async with aclosing(self._batches(feed)) as batches:
                while not (self.state and self.state.stopped):
                    for entry in await anext(batches):
                        self._apply(entry)
                    feed.live.clear()
        return await self._service.as_it_ended(self.state)

    async def _batches(self, feed: Feed) -> AsyncGenerator[list[Entry], None]:
        """The journal's new entries, each time that the feed wakes."""
        should_read, failing_since = True, None
        while True:
            is_last = self._service.has_drained
            try:
                entries = await self._read() if should_read or is_last else []
                failing_since = None
            except JournalError as error:
                entries, failing_since = [], failing_since or time.monotonic()
                if time.monotonic() - failing_since > JOURNAL_OUTAGE_SECONDS:
                    _log.error("%s", error)
                    raise CutShort("journal_unavailable", "The run can't be read now.") from error
            yield entries
            if is_last:
                message = "The service is stopping. The run goes on when it is back."
                raise CutShort("service_stopping", message)
            has_moved = await feed.wait(_RETRY_SECONDS if failing_since else HEARTBEAT_SECONDS)
            should_read = has_moved or failing_since is not None

    async def _read(self) -> list[Entry]:
        journal = self._service.journal
        entries = await journal.entries(self.run_id, after=self._seq)
        if not entries and not await journal.runs(prefix=self.run_id, limit=1):
            raise CutShort("run_deleted", "The run has been deleted.")
        return entries

    def _apply(self, entry: Entry) -> RunState:
        self._seq = entry.seq
        if self.state is None:
            self.state = fold(self.run_id, [entry])
        else:
            self.state.apply(entry.event)
        return self.state

    def _live(self, feed: Feed) -> Iterator[Frame]:
        """The live events since the last stored one. Earlier ones are out of date, and dropped."""
        while self.state and feed.live and feed.live[0][0] <= self._seq:
            after, event = feed.live.popleft()
            if after == self._seq >= self._after:
                yield Frame(None, payload_of(self.state, event))


def _ending(entries: list[Entry]) -> Entry | None:
    for entry in reversed(entries):
        if isinstance(entry.event, RunResumed):
            return None
        if isinstance(entry.event, RunStopped):
            return None if entry.event.status == "paused" else entry
    return None
