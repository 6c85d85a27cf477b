"""The tool that searches the workspace."""

from typing import Annotated

from msgspec import Meta

from tallystick.core.function_tool import tool
from tallystick.core.messages import Outcome
from tallystick.core.tool import Tool, ToolContext


@tool("read")
def search_files(
    tool_context: ToolContext,
    pattern: Annotated[str, Meta(description="A regular expression. Empty lists file names.")],
    glob: Annotated[str | None, Meta(description="Which files, such as *.py")] = None,
    context: Annotated[int | None, Meta(description="Lines to show around each match")] = None,
) -> Outcome:
    """Find the lines that match a pattern, in text files, workbooks, Word files and PDFs."""
    from tallystick.tools.search_engine import search_workspace

    return search_workspace(tool_context, pattern, glob or "", context or 0)


TOOLS: tuple[Tool, ...] = (search_files,)
