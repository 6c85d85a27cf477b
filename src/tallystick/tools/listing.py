"""Listing a folder for a model."""

import stat

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Evidence, FolderEntry, Span
from tallystick.core.messages import Outcome
from tallystick.core.tool import ToolContext
from tallystick.tools.marked_text import MarkedText
from tallystick.workspace.names import join
from tallystick.workspace.paths import PathRefused, Workspace


def list_folder(context: ToolContext, directory: str) -> Outcome:
    workspace = Workspace.of(context)
    folder = workspace.resolve(directory, "list")
    try:
        entries = workspace.entries(folder)
    except (FileNotFoundError, NotADirectoryError):
        raise ToolError(f'"{directory}" is not a directory') from None
    except OSError as error:
        raise PathRefused.by_system("list", directory, error) from error
    text = MarkedText()
    spans: list[Span] = []
    for name, own in entries:
        path = join(folder, name)
        # A link that leaves the workspace is listed as itself, so nothing outside is revealed.
        info = workspace.target(path, own) or own
        is_folder, size = stat.S_ISDIR(info.st_mode), str(info.st_size)
        shown = name.replace("\n", "\\n")
        before, after = f"- {shown}: file_size=", f" bytes, is_dir={is_folder}\n"
        if text.length + len(before + size + after) > context.max_chars:
            text.add(
                f"[...{len(entries) - len(spans)} more entries are not shown. To find files by "
                "name, call search_files with an empty pattern and a glob.]"
            )
            break
        text.add(before)
        spans.append(text.add_data(size, FolderEntry(path, is_folder)))
        text.add(after)
    is_partial = len(spans) < len(entries)
    evidence = Evidence("tool", f"listing of {directory}", tuple(spans), is_partial=is_partial)
    return Outcome(str(text) or f'[Directory "{directory}" is empty]', evidence=(evidence,))
