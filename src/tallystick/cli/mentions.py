"""`@file` in a chat: reading the files that a message names, and completing their paths."""

import re
import stat
from contextlib import suppress

from tallystick.core.errors import ToolError
from tallystick.core.messages import Call
from tallystick.tables.names import format_of
from tallystick.workspace.names import is_secret
from tallystick.workspace.paths import Workspace

MOST_FILES = 10

_MENTION = re.compile(r"""(?<![^\s(])@(?:"([^"\n]+)"|(\S+?)(?=[.,;:!?)]*(?:\s|$)))""")


def with_mentions(message: str, workspace: Workspace) -> tuple[str, list[Call]]:
    """The message with `@` removed from each path, and the calls that read those paths.

    Any other `@word` is left as it is.
    """
    calls: dict[str, Call] = {}

    def take(found: re.Match[str]) -> str:
        given = found[1] or found[2]
        with suppress(ToolError, OSError):
            path = workspace.resolve(given)
            if (info := workspace.stat(path)) and (path in calls or len(calls) < MOST_FILES):
                calls[path] = _reading(path, stat.S_ISDIR(info.st_mode))
                return found[0][1:]
        return found[0]

    text = _MENTION.sub(take, message)
    return text, [
        Call(each.name, each.args, id=f"user_{n}") for n, each in enumerate(calls.values(), 1)
    ]


def completions(typed: str, workspace: Workspace) -> list[str]:
    """The paths that start with `typed`. A folder's path ends with a slash."""
    folder, slash, start = typed.rpartition("/")
    with suppress(ToolError, OSError):
        return [
            f"{folder}{slash}{name}" + "/" * stat.S_ISDIR(info.st_mode)
            for name, info in workspace.entries(workspace.resolve(folder or "."))
            if name.startswith(start) and not is_secret(name) and (start or name[0] != ".")
        ]
    return []


def _reading(path: str, is_folder: bool) -> Call:
    if is_folder:
        return Call("get_files_info", {"directory": path})
    is_table = format_of(path) in ("delimited", "workbook", "parquet", "sqlite")
    return Call("describe_table" if is_table else "get_file_content", {"file_path": path})
