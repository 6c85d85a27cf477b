"""What a server returned, as an outcome that any model can take."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from tallystick.core.evidence import Span
from tallystick.core.messages import Attachment, Call, Outcome
from tallystick.core.redaction import Redactor
from tallystick.core.shortening import shorten
from tallystick.core.spans import tool_evidence
from tallystick.core.tool import ToolContext

if TYPE_CHECKING:
    from mcp import types

READS_IN_A_RESULT = 4
"""A result can't be paged like a file, so its length may be this many times `MAX_CHARS`."""
MAX_ATTACHED_BYTES = 10 * 2**20

_VISIBLE = frozenset({"image/png", "image/jpeg", "image/webp", "application/pdf"})


class _Notice(str):
    """A line of our own, such as `[image/png content is attached.]`, which is not data."""


def outcome_of(
    result: "types.CallToolResult", call: Call, context: ToolContext, redact: Redactor
) -> Outcome:
    lines, attachments = _content(result, context)
    text = "\n".join(lines)
    if result.is_error:
        outcome = Outcome.failure(
            text.removeprefix("Error: ") or "the tool failed, with no reason."
        )
    else:
        evidence = (tool_evidence(call.name, call.args, _data_spans(lines)),)
        text = text or "[The tool returned nothing.]"
        outcome = Outcome(text, attachments=tuple(attachments), evidence=evidence)
    # Keys are hidden first, since half of one would no longer be recognised.
    return shorten(redact.outcome(outcome), READS_IN_A_RESULT * context.max_chars)


def _content(
    result: "types.CallToolResult", context: ToolContext
) -> tuple[list[str], list[Attachment]]:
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

    lines: list[str] = []
    for block in result.content:
        if block.type == "text":
            lines.append(block.text)
        elif block.type == "resource_link":
            lines.append(_Notice(f"[Resource {block.name}: {block.uri}]"))
        elif block.type != "resource":
            lines.append(_Notice(attach(block.mime_type, block.data)))
        elif hasattr(block.resource, "text"):
            lines.append(block.resource.text)
        else:
            lines.append(_Notice(attach(block.resource.mime_type, block.resource.blob)))
    if result.structured_content is not None and not _repeats_it(lines, result.structured_content):
        lines.append(msgspec.json.encode(result.structured_content).decode())
    return lines, attachments


def _data_spans(lines: list[str]) -> Iterator[Span]:
    start = 0
    for line in lines:
        if not isinstance(line, _Notice):
            yield Span(start, start + len(line))
        start += len(line) + 1


def _repeats_it(lines: list[str], structured: object) -> bool:
    """Whether the text repeats the structured content. It should, but may be only a summary."""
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
