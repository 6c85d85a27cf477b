"""Reading a file for a model: a page of its text, a document's text, or an image."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from msgspec.structs import replace

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Evidence, FileVersion
from tallystick.core.files import FileRead
from tallystick.core.messages import Attachment, Outcome
from tallystick.core.tool import ToolContext
from tallystick.documents.errors import PasswordProtected, Unreadable
from tallystick.documents.text import PDF_SIGNATURE, is_document, read_passages
from tallystick.tables.names import format_of
from tallystick.tools.pages import Page, document_page, lines_page, text_page
from tallystick.workspace.paths import NoSuchFile, PathRefused, Workspace
from tallystick.workspace.text import form_of_file
from tallystick.workspace.versions import version_of

MAX_ATTACHMENT_BYTES = 10 * 2**20

_PDF = "application/pdf"
_IMAGES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/webp": re.compile(rb"RIFF.{4}WEBP", re.DOTALL),
}


def read_file(context: ToolContext, given: str, offset: int = 0, limit: int = 0) -> Outcome:
    if offset < 0 or limit < 0:
        raise ToolError("offset and limit count characters, and can't be negative.")
    limit = min(limit or context.max_chars, context.max_chars)
    with opened(context, given) as (file, path):
        head = file.read(16)
        for mime_type, signature in _IMAGES.items():
            if signature.match(head):
                return _attach(context, file, given, path, mime_type)
        if head.startswith(PDF_SIGNATURE) and context.model_sees and not offset:
            return _pdf_with_attachment(context, file, given, path, limit)
        return _page(file, given, path, offset, limit)


def read_lines(context: ToolContext, given: str, first: int, last: int | None) -> Outcome:
    if first < 1 or (last is not None and last < first):
        raise ToolError("start_line counts from 1, and end_line can't be before it.")
    with opened(context, given) as (file, path):
        version = version_of(file)
        if is_document(file, path) or not (form := form_of_file(file)):
            raise ToolError(f'"{given}" is not plain text, so it has no lines. Leave them out.')
        with form.reader(file) as reader:
            page, count = lines_page(reader, first, last, context.max_chars)
    if not page.text:
        raise ToolError(f'start_line {first} is past the end: "{given}" has {count} lines.')
    end = page.skipped + len(page.text)
    onward = f"start_line={count + 1}" if page.text.endswith("\n") else f"offset={end}"
    rest = "the end" if page.reached_end else f"for more, use {onward}"
    text = page.text + "\n" * (page.text[-1] != "\n") + f"[Lines {first} to {count}; {rest}]"
    return _page_outcome(text, page, path, version)


@contextmanager
def opened(context: ToolContext, given: str) -> Iterator[tuple[BinaryIO, str]]:
    workspace = Workspace.of(context)
    path = workspace.resolve(given)
    try:
        with workspace.open(path) as file:
            yield file, path
    except (FileNotFoundError, NotADirectoryError):
        raise NoSuchFile(given) from None
    except OSError as error:
        raise PathRefused.by_system("read", given, error) from error


def _page(file: BinaryIO, given: str, path: str, offset: int, limit: int) -> Outcome:
    # The version comes first, so that an edit made during the read counts as a later one.
    version = version_of(file)
    if is_document(file, path):
        page = document_page(read_passages(file, path), offset, limit)
    elif form := form_of_file(file):
        with form.reader(file) as reader:
            page = text_page(reader, offset, limit)
    else:
        reader_name = "describe_table" if format_of(path) else "A Python script"
        raise ToolError(
            f'"{given}" is a binary file ({os.fstat(file.fileno()).st_size} bytes): it has NUL '
            f"bytes, or is text in no known encoding. {reader_name} can read it."
        )
    if offset and not page.text:
        raise ToolError(
            f'offset {offset} is past the end: "{given}" has {page.skipped} characters.'
        )
    text, end = page.text, offset + len(page.text)
    if not page.reached_end:
        text += (
            f'\n[...File "{given}" truncated at {end} characters]'
            f"\n[For the rest, call get_file_content with offset={end}]"
        )
    return _page_outcome(text or f'[File "{given}" is empty]', page, path, version)


def _page_outcome(text: str, page: Page, path: str, version: str) -> Outcome:
    is_partial = page.skipped > 0 or not page.reached_end
    evidence = Evidence(
        "file", path, page.spans, (FileVersion(path, version),), is_partial=is_partial
    )
    fact = FileRead(path, version, page.skipped, page.skipped + len(page.text), page.reached_end)
    return Outcome(text, facts=(fact,), evidence=(evidence,))


def _pdf_with_attachment(
    context: ToolContext, file: BinaryIO, given: str, path: str, limit: int
) -> Outcome:
    """A model with vision gets the PDF beside its text, for the layout and any scans."""
    try:
        outcome = _page(file, given, path, 0, limit)
    except PasswordProtected:
        raise
    except Unreadable as error:
        attached = _attach(context, file, given, path, _PDF)
        return replace(attached, text=f"{attached.text} Its text can't be read, as {error.reason}.")
    if os.fstat(file.fileno()).st_size > MAX_ATTACHMENT_BYTES:
        return outcome
    attached = _attach(context, file, given, path, _PDF)
    return replace(
        outcome, text=f"{outcome.text}\n[{attached.text}]", attachments=attached.attachments
    )


def _attach(context: ToolContext, file: BinaryIO, given: str, path: str, mime_type: str) -> Outcome:
    kind = "a PDF" if mime_type == _PDF else "an image"
    size = os.fstat(file.fileno()).st_size
    described = f'"{given}" is {kind} ({mime_type}, {size} bytes)'
    if not context.model_sees:
        raise ToolError(
            f"{described}, a binary file that this model can't see. Gemini, Claude and "
            "OpenAI's models can, and a Python script can read its bytes."
        )
    if size > MAX_ATTACHMENT_BYTES:
        raise ToolError(
            f"{described}, over the {MAX_ATTACHMENT_BYTES // 2**20} MB that can be shown to a "
            "model. A Python script can make a smaller copy."
        )
    fact = FileRead(path, version_of(file))
    file.seek(0)
    attachment = Attachment(mime_type, file.read(size))
    text = f"{described}. It is attached."
    return Outcome(text, facts=(fact,), attachments=(attachment,), evidence=())
