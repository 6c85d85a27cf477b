"""What every journal shares: run ids, the text of an event, and the status that it implies."""

import os

import msgspec

from tallystick.core.errors import DamagedRun
from tallystick.core.events import Event, RunResumed, RunStopped, Status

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
