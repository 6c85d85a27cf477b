"""A few connections to PostgreSQL, made on demand and made again once the server is back.

psycopg's own pool hides why it can't connect, and makes callers wait out its back-off. Here an
outage is known at once, with its cause.
"""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tallystick.core.errors import JournalError, UsageError

STALL_SECONDS = 10
"""A process that is silent for this long loses its locks and open transactions."""

RETRY_SECONDS = 0.25

Connection = psycopg.AsyncConnection[tuple[Any, ...]]
_Prepare = Callable[[Connection], Awaitable[None]]
_T = TypeVar("_T")

_DEFAULTS = {
    "application_name": "tallystick",
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "tcp_user_timeout": STALL_SECONDS * 1000,
}
_SESSION = f"""
    SET idle_in_transaction_session_timeout = '{STALL_SECONDS}s';
    SET tcp_user_timeout = '{STALL_SECONDS}s';
    SET tcp_keepalives_idle = {STALL_SECONDS};
    SET default_transaction_isolation = 'read committed'"""


class DatabaseDown(JournalError):
    pass


def read_url(url: str) -> str:
    """Check the URL: libpq's errors quote it, and may show part of a password as the host."""
    try:
        if re.fullmatch(r"\w+://([^@/]*@)?[^@]*|(?!\w+://).*", url, re.DOTALL):
            given: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url)
            return make_conninfo(**given | {"client_encoding": "UTF8"})
    except (psycopg.Error, UnicodeError):
        pass
    raise UsageError(
        "TALLY_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any @, / or % in the password percent-encoded"
    )


class Pool:
    """`retry_for` is how many seconds a caller retries in an outage before `DatabaseDown`."""

    def __init__(self, conninfo: str, size: int, prepare: _Prepare | None = None) -> None:
        self.conninfo = conninfo
        self.retry_for = 0.0
        self._prepare = prepare
        self._slots = asyncio.Semaphore(size)
        self._idle: list[Connection] = []
        self._next_attempt = 0.0
        self._cause = ""

    async def connect(self) -> Connection:
        """A new connection, which the caller must close."""
        db = await psycopg.AsyncConnection.connect(self.conninfo, autocommit=True)
        try:
            await db.execute(_SESSION)
            if self._prepare:
                await self._prepare(db)
        except BaseException:
            await db.close()
            raise
        return db

    async def run(
        self, work: Callable[[Connection], Awaitable[_T]], retry_for: float | None = None
    ) -> _T:
        """`work` must be idempotent: a connection can break after a commit, before the reply."""
        began = time.monotonic()
        while True:
            async with self._slots:
                # While the server is down, all callers share one attempt per `RETRY_SECONDS`.
                while self._idle or time.monotonic() >= self._next_attempt:
                    db = reused = self._idle.pop() if self._idle else None
                    try:
                        db = db or await self.connect()
                        return await work(db)
                    except psycopg.Error as error:
                        self._cause = str(error).partition("\n")[0]
                        if db and not db.closed:
                            raise JournalError(f"PostgreSQL refused: {self._cause}") from error
                        if not reused:
                            self._next_attempt = time.monotonic() + RETRY_SECONDS
                    finally:
                        if db:
                            await self._release(db)
            if time.monotonic() - began >= (self.retry_for if retry_for is None else retry_for):
                raise DatabaseDown(f"can't connect to PostgreSQL: {self._cause}")
            await asyncio.sleep(RETRY_SECONDS)

    async def rows(
        self, query: str, *values: object, retry_for: float | None = None
    ) -> list[tuple[Any, ...]]:
        return await self.run(lambda db: fetch(db, query, *values), retry_for)

    async def transact(self, work: Callable[[Connection], Awaitable[_T]]) -> _T:
        async def whole(db: Connection) -> _T:
            async with db.transaction():
                return await work(db)

        return await self.run(whole)

    async def _release(self, db: Connection) -> None:
        if db.info.transaction_status == psycopg.pq.TransactionStatus.IDLE:
            self._idle.append(db)
        else:
            await db.close()

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().close()


async def fetch(db: Connection, query: str, *values: object) -> list[tuple[Any, ...]]:
    """PostgreSQL's text can't hold NUL. Events escape it, but an id or a key may have one."""
    values = tuple(v.replace("\0", "\ufffd") if isinstance(v, str) else v for v in values)
    cursor = await db.execute(query, values)
    return await cursor.fetchall() if cursor.description is not None else []
