"""The tool that searches the workspace."""

from typing import Annotated

from msgspec import Meta

from tallystick.core.function_tool import tool
from tallystick.core.messages import Outcome
from tallystick.core.tool import Tool, ToolContext


@tool("read")
def search_files(
    context: ToolContext,
    pattern: Annotated[str, Meta(description="A regular expression. Empty lists file names.")],
    glob: Annotated[str | None, Meta(description="Which files, such as *.py")] = None,
) -> Outcome:
    """Find the lines that match a pattern, in text files, workbooks, Word files and PDFs."""
    from tallystick.tools.searching import search_workspace

    return search_workspace(context, pattern, glob or "")


TOOLS: tuple[Tool, ...] = (search_files,)
