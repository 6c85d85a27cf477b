"""The contract between the loop and the store of runs."""

from contextlib import AbstractAsyncContextManager, suppress
from typing import Literal, Protocol, TypedDict, Unpack

from msgspec import Struct

from tallystick.core.errors import RunBusy, RunNotFound
from tallystick.core.events import Event, RunStarted, Status

Driver = Literal["alive", "dead", "none"]
"""`dead` means that a process claimed the run and died without releasing it."""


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
    """None matches anything. `prefix` is an id prefix; `before` is the previous page's last id."""

    prefix: str
    workspace: str | None
    owner: str | None
    status: Status | None
    idempotency_key: str | None
    before: str | None


class Lease(Protocol):
    """The exclusive right to append to one run. Both methods raise `RunBusy` once it is lost."""

    async def append(self, event: Event) -> Entry:
        """Returns once killing the process can no longer lose the event."""

    async def check(self) -> None: ...


class Journal(Protocol):
    async def create(self, started: RunStarted, *, idempotency_key: str | None = None) -> str:
        """Store a new run and return its id. If the owner used the key before, return that id."""

    def claim(self, run_id: str, *, until_stop: bool = False) -> AbstractAsyncContextManager[Lease]:
        """Raises `RunBusy` while a live process holds the run.

        With `until_stop`, nothing is added after a stop, so whoever sees the stop can claim next.
        """

    async def driver(self, run_id: str) -> Driver:
        """Whether a live process has the run, or will take it from a queue."""

    async def entries(self, run_id: str, *, after: int = 0) -> list[Entry]: ...

    async def runs(self, *, limit: int | None = None, **wanted: Unpack[RunFilter]) -> list[RunRow]:
        """Newest first."""

    async def delete(self, run_id: str) -> None: ...

    async def shrink(self) -> None:
        """Free the disk space of deleted runs. This may delay other writers."""

    async def close(self) -> None: ...


async def wait_for_cancelled_worker(journal: Journal, run_id: str) -> None:
    """Gives a worker time to end its script, so that the run's last changes can be read.

    Only on PostgreSQL is a cancel stored before the driver has stopped, and there a claim waits
    briefly. A failed claim is ignored, since a frozen worker must not block a cancel.
    """
    with suppress(RunBusy, RunNotFound):
        async with journal.claim(run_id):
            pass
