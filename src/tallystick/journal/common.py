"""What both journals share: run ids, an event's text and status, and the filter of a listing."""

import os

import msgspec

from tallystick.core.errors import DamagedRun, RunBusy
from tallystick.core.events import Event, RunResumed, RunStopped, Status
from tallystick.core.journal import RunFilter

_COLUMNS = ("workspace", "owner", "status", "idempotency_key")
_encoder = msgspec.json.Encoder()
_decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


def new_run_id() -> str:
    return os.urandom(8).hex()


def encode_event(event: Event) -> str:
    return _encoder.encode(event).decode()


def decode_event(text: str) -> Event:
    try:
        return _decoder.decode(text)
    except msgspec.DecodeError as error:
        raise DamagedRun(f"the journal holds an event that can't be read: {error}") from error


def status_after(event: Event) -> Status | None:
    """None when the event leaves the run's status as it was."""
    if isinstance(event, RunStopped):
        return event.status
    return "running" if isinstance(event, RunResumed) else None


def runs_where(wanted: RunFilter, is_older: str) -> tuple[str, list[object]]:
    """An SQL condition with a `?` for each value, and the values. `is_older` tests `before`."""
    conditions = {f"{name} = ?": wanted.get(name) for name in _COLUMNS}
    conditions[is_older] = wanted.get("before")
    if prefix := wanted.get("prefix"):
        conditions |= {"id >= ?": prefix, "id < ?": f"{prefix}~"}
    given = {test: value for test, value in conditions.items() if value is not None}
    return " AND ".join(given) or "true", list(given.values())


def still_driven(run_id: str) -> RunBusy:
    return RunBusy(f"run {run_id} is still being driven by another process or task")
