"""Updates of runs, from the workers to every service, by NOTIFY.

For a stored event a notification carries only the run's id, so losing one delays a stream but
drops nothing from it. Live text is never stored, so it travels in the payload.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import get_args

import msgspec
import psycopg
from psycopg.sql import SQL, Identifier

from tallystick.core.errors import JournalError
from tallystick.core.model import Live
from tallystick.dispatch.feeds import Feeds
from tallystick.journal.postgres_pool import RETRY_SECONDS, Pool

_CHANNEL = "tally_news"
_PIECE_CHARS = 1900
"""A notification holds under 8,000 bytes. Those sent by one statement arrive together, in order."""

_KINDS = {kind.__name__: kind for kind in get_args(Live)}
_Item = tuple[str, int, str, object]
"""The run's id and, for a live event, the `seq` that it follows, its kind and its fields."""


class Outbox:
    """Implements `Publisher`. Items added during one NOTIFY are batched into the next."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._items: list[_Item] = []
        self._sending: asyncio.Task[None] | None = None

    def stored(self, run_id: str) -> None:
        self._add((run_id, 0, "", None))

    def live(self, run_id: str, after: int, event: Live) -> None:
        self._add((run_id, after, type(event).__name__, event))

    async def flush(self) -> None:
        if self._sending:
            await asyncio.wait([self._sending])

    def _add(self, item: _Item) -> None:
        self._items.append(item)
        if not self._sending or self._sending.done():
            self._sending = asyncio.create_task(self._send())

    async def _send(self) -> None:
        while self._items:
            items, self._items = self._items, []
            with suppress(JournalError, UnicodeError):
                text = msgspec.json.encode(items).decode()
                starts = range(0, len(text), _PIECE_CHARS)
                # Numbered, since PostgreSQL drops a notification that repeats another.
                pieces = [f"{starts[-1] - at} {text[at : at + _PIECE_CHARS]}" for at in starts]
                query = "SELECT pg_notify(%s, piece) FROM unnest(%s::text[]) piece"
                await self._pool.rows(query, _CHANNEL, pieces, retry_for=0)


async def relay(pool: Pool, feeds: Feeds) -> None:
    """Pass the workers' notifications on to this process's readers, until cancelled."""
    pieces: list[str] = []

    async def on_notification(*, channel: str, payload: str) -> None:
        remaining, _, piece = payload.partition(" ")
        pieces.append(piece)
        if remaining != "0":
            return
        # A later version may send what this one can't read.
        with suppress(msgspec.MsgspecError, KeyError):
            for run_id, after, kind, fields in msgspec.json.decode(
                "".join(pieces), type=list[_Item]
            ):
                if kind:
                    feeds.live(run_id, after, msgspec.convert(fields, _KINDS[kind]))
                else:
                    feeds.stored(run_id)
        pieces.clear()

    def catch_up() -> None:
        pieces.clear()
        feeds.wake_all()

    await listen(pool, [_CHANNEL], on_notification, catch_up)


async def listen(
    pool: Pool,
    channels: Iterable[str],
    on_notification: Callable[..., Awaitable[None]],
    on_connect: Callable[[], None] = lambda: None,
) -> None:
    """Listens until cancelled, on a dedicated connection that is reopened whenever it breaks."""
    statement = SQL(";").join(SQL("LISTEN {}").format(Identifier(each)) for each in channels)
    while True:
        with suppress(psycopg.Error):
            async with await pool.connect() as db:
                await db.execute(statement)
                on_connect()
                async for notice in db.notifies():
                    await on_notification(channel=notice.channel, payload=notice.payload)
        await asyncio.sleep(RETRY_SECONDS)
