"""A workspace's AGENTS.md or GEMINI.md. It goes into the prompt, and grants no permission."""

import os
from pathlib import Path

from tallystick.core.errors import ToolError, UsageError
from tallystick.user_text import MAX_BYTES, decode_user_text
from tallystick.workspace.paths import Workspace

MAX_INSTRUCTION_CHARS = 8_000

_NAMES = ("AGENTS.md", "GEMINI.md")


def read_instructions(root: Path, home: Path) -> str:
    """Read under the tools' confinement, so that a link can't put another file in the prompt."""
    name = next((name for name in _NAMES if os.path.isfile(os.path.join(root, name))), None)
    if name is None:
        return ""
    workspace = Workspace(root, home)
    try:
        with workspace.open(workspace.resolve(name)) as file:
            text = decode_user_text(file.read(MAX_BYTES + 1), name).strip()
    except (ToolError, UsageError, OSError) as error:
        return f"[{name} was left out: {error}]"
    if len(text) <= MAX_INSTRUCTION_CHARS:
        return text
    return f"{text[:MAX_INSTRUCTION_CHARS]}\n[{name} is cut here; the file holds the rest.]"
