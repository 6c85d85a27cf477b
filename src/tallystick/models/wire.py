"""Pieces that the wire formats share."""

from base64 import b64encode
from typing import TypeVar

import msgspec

from tallystick.core.errors import TransientError
from tallystick.core.messages import Attachment, Json, Outcome
from tallystick.core.model import Declaration
from tallystick.models.errors import JSON_ERRORS
from tallystick.models.schema import portable_schema

NO_REPLY = "(no reply)"
"""The placeholder for a reply with no text and no call, as most servers refuse an empty message."""

_Event = TypeVar("_Event")


class CacheCounts(msgspec.Struct):
    """The details of a request's tokens, in both of OpenAI's APIs."""

    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


def join_request(fields: Json, turns_key: str, turns: list[bytes]) -> bytes:
    """A request with these `fields`, and last of all the list of its encoded turns.

    It is joined in one pass, since copying the history is the only cost that grows with a run.
    """
    head = msgspec.json.encode(fields | {turns_key: []}).removesuffix(b"]}")
    pieces = turns.copy()
    pieces[0] = head + pieces[0]
    pieces[-1] += b"]}"
    return b",".join(pieces)


def encode_items(items: list[Json]) -> bytes:
    """Comma-separated JSON values, to be spliced into a longer list."""
    return msgspec.json.encode(items)[1:-1]


def declare_tool(tool: Declaration, schema_key: str) -> Json:
    """Each API has its own name for the member that holds the arguments' schema."""
    schema = portable_schema(tool.schema)
    return {"name": tool.name, "description": tool.description, schema_key: schema}


def decode_event(decoder: msgspec.json.Decoder[_Event], data: bytes) -> _Event:
    try:
        return decoder.decode(data)
    except JSON_ERRORS as error:
        start = data[:80].decode(errors="replace")
        message = f"The server's reply is garbled, or of another API ({error}): {start!r}"
        raise TransientError("broken_stream", message) from error


def without_nulls(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def parse_arguments(text: str) -> Json | None:
    """A call's arguments, or None if they are not a JSON object."""
    try:
        value = msgspec.json.decode(text.strip() or "{}")
        if isinstance(value, str):  # It was encoded twice.
            value = msgspec.json.decode(value)
    except (msgspec.DecodeError, RecursionError):
        return None
    return {} if value is None else value if isinstance(value, dict) else None


def data_url(attachment: Attachment) -> str:
    return f"data:{attachment.mime_type};base64,{b64encode(attachment.data).decode()}"


def text_only(outcome: Outcome) -> str:
    """A result's text, for a model that can't see the attachments that another was shown."""
    unseen = "\n[The attachment is left out: this model can't see images or PDFs.]"
    return outcome.text + unseen if outcome.attachments else outcome.text
