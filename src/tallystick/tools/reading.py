"""Reading the workspace for a model: a folder's listing, a page of text, an image or a PDF."""

import os
import re
import stat
from contextlib import suppress
from typing import BinaryIO

from tallystick.core.errors import ToolError
from tallystick.core.files import FileRead
from tallystick.core.messages import Attachment, Outcome
from tallystick.core.tool import ToolContext
from tallystick.workspace.names import join
from tallystick.workspace.paths import NoSuchFile, PathRefused, Workspace
from tallystick.workspace.text import form_of_file
from tallystick.workspace.versions import version_of

MAX_ATTACHMENT_BYTES = 10 * 2**20

_SKIP_CHARS = 2**20
_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/webp": re.compile(rb"RIFF.{4}WEBP", re.DOTALL),
    "application/pdf": re.compile(rb"%PDF-\d"),
}


def list_folder(context: ToolContext, directory: str) -> str:
    workspace = Workspace(context.workspace, context.home)
    folder = workspace.resolve(directory, "list")
    try:
        entries = workspace.entries(folder)
    except (FileNotFoundError, NotADirectoryError):
        raise ToolError(f'"{directory}" is not a directory') from None
    except OSError as error:
        raise PathRefused("list", directory, f"the system says: {error.strerror}") from error
    lines: list[str] = []
    room = context.max_chars
    for name, info in entries:
        line = _entry_line(workspace, folder, name, info)
        room -= len(line) + 1
        if room < 0:
            lines.append(
                f"[...{len(entries) - len(lines)} more entries are not shown. To find files by "
                "name, call search_files with an empty pattern and a glob.]"
            )
            break
        lines.append(line)
    return "\n".join(lines) or f'[Directory "{directory}" is empty]'


def _entry_line(workspace: Workspace, folder: str, name: str, info: os.stat_result) -> str:
    if stat.S_ISLNK(info.st_mode):
        # Nothing is told of what lies outside: such a link stands for itself.
        with suppress(PathRefused, OSError):
            info = workspace.stat(workspace.resolve(join(folder, name))) or info
    shown = name.replace("\n", "\\n")
    return f"- {shown}: file_size={info.st_size} bytes, is_dir={stat.S_ISDIR(info.st_mode)}"


def read_file(context: ToolContext, given: str, offset: int = 0, limit: int = 0) -> Outcome:
    if offset < 0 or limit < 0:
        raise ToolError("offset and limit count characters, and can't be negative.")
    workspace = Workspace(context.workspace, context.home)
    path = workspace.resolve(given)
    try:
        with workspace.open(path) as file:
            head = file.read(16)
            for mime_type, signature in _SIGNATURES.items():
                if signature.match(head):
                    return _attach(context, file, given, path, mime_type)
            return _page(
                file, given, path, offset, min(limit or context.max_chars, context.max_chars)
            )
    except (FileNotFoundError, NotADirectoryError):
        raise NoSuchFile(given) from None
    except OSError as error:
        raise PathRefused("read", given, f"the system says: {error.strerror}") from error


def _page(file: BinaryIO, given: str, path: str, offset: int, limit: int) -> Outcome:
    # The version comes first, so that an edit made during the read counts as a later one.
    version = version_of(file)
    form = form_of_file(file)
    if form is None:
        raise ToolError(
            f'"{given}" is a binary file ({os.fstat(file.fileno()).st_size} bytes): it has NUL '
            "bytes, or is not UTF-8, Windows-1252 or UTF-16 with a BOM. A Python script can "
            "read it."
        )
    with form.reader(file) as reader:
        skipped = 0
        while skipped < offset and (chunk := reader.read(min(_SKIP_CHARS, offset - skipped))):
            skipped += len(chunk)
        text = reader.read(limit)
        reached_end = not reader.read(1)
    if offset and not text:
        raise ToolError(f'offset {offset} is past the end: "{given}" has {skipped} characters.')
    end = offset + len(text)
    if not reached_end:
        text += (
            f'\n[...File "{given}" truncated at {end} characters]'
            f"\n[For the rest, call get_file_content with offset={end}]"
        )
    fact = FileRead(path, version, offset, end, reached_end)
    return Outcome(text or f'[File "{given}" is empty]', facts=(fact,))


def _attach(context: ToolContext, file: BinaryIO, given: str, path: str, mime_type: str) -> Outcome:
    kind = "a PDF" if mime_type == "application/pdf" else "an image"
    size = os.fstat(file.fileno()).st_size
    described = f'"{given}" is {kind} ({mime_type}, {size} bytes)'
    if not context.model_sees:
        raise ToolError(
            f"{described}, a binary file that this model can't see. A Gemini model can, and a "
            "Python script can read its bytes."
        )
    if size > MAX_ATTACHMENT_BYTES:
        raise ToolError(
            f"{described}, over the {MAX_ATTACHMENT_BYTES // 2**20} MB that can be shown to a "
            "model. A Python script can make a smaller copy."
        )
    fact = FileRead(path, version_of(file))
    file.seek(0)
    attachment = Attachment(mime_type, file.read(size))
    return Outcome(f"{described}. It is attached.", facts=(fact,), attachments=(attachment,))
