"""What a server returned, as an outcome that any model can take."""

import base64
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from tallystick.core.messages import Attachment, Outcome
from tallystick.core.shortening import clip
from tallystick.core.tool import ToolContext

if TYPE_CHECKING:
    from mcp import types

READS_IN_A_RESULT = 4
"""A result can't be paged as a file can, so it may be this many times `MAX_CHARS`."""
MAX_ATTACHED_BYTES = 10 * 2**20

_VISIBLE = frozenset({"image/png", "image/jpeg", "image/webp", "application/pdf"})


def outcome_of(result: "types.CallToolResult", context: ToolContext) -> Outcome:
    attachments: list[Attachment] = []

    def attach(mime_type: str | None, encoded: str) -> str:
        room = MAX_ATTACHED_BYTES - sum(len(each.data) for each in attachments)
        if mime_type not in _VISIBLE or not context.model_sees:
            return f"[{mime_type or 'Binary'} content is left out: this model can't take it.]"
        with suppress(ValueError):
            if 0 < len(data := base64.b64decode(encoded)) <= room:
                attachments.append(Attachment(mime_type, data))
                return f"[{mime_type} content is attached.]"
        return f"[{mime_type} content is left out: it is damaged, or too large.]"

    lines = []
    for block in result.content:
        if block.type == "text":
            lines.append(block.text)
        elif block.type == "resource_link":
            lines.append(f"[Resource {block.name}: {block.uri}]")
        elif block.type != "resource":
            lines.append(attach(block.mime_type, block.data))
        elif hasattr(block.resource, "text"):
            lines.append(block.resource.text)
        else:
            lines.append(attach(block.resource.mime_type, block.resource.blob))
    if result.structured_content is not None and not _repeats_it(lines, result.structured_content):
        lines.append(msgspec.json.encode(result.structured_content).decode())
    text = clip("\n".join(lines), READS_IN_A_RESULT * context.max_chars)
    if result.is_error:
        return Outcome.failure(text.removeprefix("Error: ") or "the tool failed, with no reason.")
    return Outcome(text or "[The tool returned nothing.]", attachments=tuple(attachments))


def _repeats_it(lines: list[str], structured: object) -> bool:
    """Servers should also give structured content as text, but some give only a summary."""
    # One value is often wrapped, since structured content once had to be an object.
    forms = [structured]
    if isinstance(structured, dict) and len(structured) == 1:
        forms += structured.values()
    values = [_value(line) for line in lines]
    return any(form in (*lines, *values, lines, values) for form in forms)


def _value(line: str) -> object:
    try:
        return msgspec.json.decode(line)
    except (msgspec.DecodeError, RecursionError):
        return line
