"""The contract between the loop and the store of runs."""

from contextlib import AbstractAsyncContextManager, suppress
from typing import Literal, Protocol, TypedDict, Unpack

from msgspec import Struct

from tallystick.core.errors import RunBusy, RunNotFound
from tallystick.core.events import Event, RunStarted, Status

Driver = Literal["alive", "dead", "none"]
"""`dead` is a process that claimed a run and never let go of it."""


class Entry(Struct, frozen=True):
    """A stored event. `seq` counts from 1 in each run, without gaps; `at` is Unix time."""

    seq: int
    at: float
    event: Event


class RunRow(Struct, frozen=True):
    """What can be known of a run without reading its events."""

    id: str
    workspace: str
    owner: str | None
    parent: str | None
    status: Status
    created_at: float


class RunFilter(TypedDict, total=False):
    """None matches anything. `prefix` starts the id; `before` is the last id of a page."""

    prefix: str
    workspace: str | None
    owner: str | None
    status: Status | None
    idempotency_key: str | None
    before: str | None


class Lease(Protocol):
    """The sole right to add to one run. Both methods raise `RunBusy` once it is lost."""

    async def append(self, event: Event) -> Entry:
        """Returns once killing the process can no longer lose the event."""

    async def check(self) -> None: ...


class Journal(Protocol):
    async def create(self, started: RunStarted, *, idempotency_key: str | None = None) -> str:
        """Store a new run and give its id, or the id that its owner already used the key for."""

    def claim(self, run_id: str, *, until_stop: bool = False) -> AbstractAsyncContextManager[Lease]:
        """Raises `RunBusy` while a live process holds the run.

        A claim `until_stop` adds nothing after a stop, so whoever hears of the stop can claim next.
        """

    async def driver(self, run_id: str) -> Driver:
        """Whether a live process has the run, or will take it from a queue."""

    async def entries(self, run_id: str, *, after: int = 0) -> list[Entry]: ...

    async def runs(self, *, limit: int | None = None, **wanted: Unpack[RunFilter]) -> list[RunRow]:
        """Newest first."""

    async def delete(self, run_id: str) -> None: ...

    async def shrink(self) -> None:
        """Give the disk back the room of deleted runs. It may hold up other writers."""

    async def close(self) -> None: ...


async def wait_for_cancelled_worker(journal: Journal, run_id: str) -> None:
    """Gives a worker time to end its script, so that the run's last changes can be read.

    Only on PostgreSQL is a cancel stored before the driver has stopped, and there a claim waits a
    moment. It never fails, since a frozen worker must not hold up a cancel.
    """
    with suppress(RunBusy, RunNotFound):
        async with journal.claim(run_id):
            pass
