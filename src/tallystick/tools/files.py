"""The tools that list, read, write and edit files, and their older names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tallystick.core.errors import ToolError
from tallystick.core.function_tool import tool
from tallystick.core.messages import Json, Outcome
from tallystick.core.tool import Tool, ToolContext
from tallystick.core.wording import counted
from tallystick.tools.listing import list_folder
from tallystick.tools.reading import read_file, read_lines
from tallystick.tools.writing import Draft, drafting, failing_preview
from tallystick.workspace.paths import NoSuchFile, OutsideWorkspace


class _Write(Struct):
    content: str
    append: bool = False

    def fill(self, draft: Draft) -> None:
        (draft.append if self.append else draft.overwrite)(self.content)


class _Edit(Struct):
    old: str
    new: str
    replace_all: bool = False

    def fill(self, draft: Draft) -> int:
        return draft.edit(self.old, self.new, everywhere=self.replace_all)


def _preview(kind: type[_Write | _Edit], path_argument: str) -> Callable[[ToolContext, Json], str]:
    def preview(context: ToolContext, args: Json) -> str:
        try:
            request: _Write | _Edit = msgspec.convert(args, kind, strict=False)
            with drafting(context, msgspec.convert(args.get(path_argument), str)) as draft:
                request.fill(draft)
                return draft.diff()
        except (ToolError, msgspec.ValidationError) as error:
            return failing_preview(error)

    return preview


@tool("read")
def get_files_info(context: ToolContext, directory: str = ".") -> Outcome:
    """List the files in a directory, with their sizes. Paths are relative to the workspace."""
    return list_folder(context, directory)


@tool("read")
def get_file_content(
    context: ToolContext,
    file_path: str,
    offset: Annotated[int | None, Meta(description="Characters to skip.")] = None,
    limit: Annotated[int | None, Meta(description="Most characters to read.")] = None,
    start_line: Annotated[int | None, Meta(description="Counted from 1.")] = None,
    end_line: int | None = None,
) -> Outcome:
    """Read a file, or the text of a workbook, Word file or PDF. A long one comes in pages."""
    if start_line or end_line:
        if offset:
            raise ToolError("give either offset or start_line and end_line.")
        return read_lines(context, file_path, start_line or 1, end_line or None)
    return read_file(context, file_path, offset or 0, limit or 0)


@tool("write", path_argument="file_path", preview=_preview(_Write, "file_path"))
def write_file(context: ToolContext, file_path: str, content: str, append: bool = False) -> Outcome:
    """Create a file or replace all of it. With append, add to its end instead."""
    with drafting(context, file_path) as draft:
        _Write(content, append).fill(draft)
        text = f'Successfully wrote to "{file_path}" ({len(content)} characters written)'
        return draft.saved(text)


@tool("write", path_argument="file_path", preview=_preview(_Edit, "file_path"))
def edit_file(
    context: ToolContext, file_path: str, old: str, new: str, replace_all: bool = False
) -> Outcome:
    """Change part of a file: replace the exact text old, which must occur once, with new."""
    with drafting(context, file_path) as draft:
        count = _Edit(old, new, replace_all).fill(draft)
        text = f'Successfully edited "{file_path}" ({counted(count, "replacement")})'
        return draft.saved(text)


@tool("read", alias_of="get_file_content")
def file_read(context: ToolContext, path: str = "") -> Outcome:
    """Read a file."""
    with _legacy_errors(path):
        return read_file(context, path)


@tool("write", alias_of="write_file", path_argument="path", preview=_preview(_Write, "path"))
def file_write(context: ToolContext, *, path: str = "", content: str) -> Outcome:
    """Create a file or replace all of it."""
    with _legacy_errors(path), drafting(context, path) as draft:
        draft.overwrite(content)
        return draft.saved(f"Written {len(draft.data)} bytes to {path}")


@contextmanager
def _legacy_errors(path: str) -> Iterator[None]:
    """Clients that use the older names match on these messages."""
    if not path:
        raise ToolError("path is required")
    try:
        yield
    except OutsideWorkspace:
        raise ToolError(f"Path traversal rejected: '{path}'") from None
    except NoSuchFile:
        raise ToolError(f"File not found: {path}") from None


TOOLS: tuple[Tool, ...] = (
    get_files_info,
    get_file_content,
    write_file,
    edit_file,
    file_read,
    file_write,
)
