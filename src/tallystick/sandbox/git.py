"""The part of a repository that lies outside a linked worktree."""

import os
from pathlib import Path

_MAX_POINTER_BYTES = 5_000


def pointed_to(git: str) -> list[str]:
    """In a worktree or a submodule, `.git` is a file that names the real folder."""
    key, _, target = _first_line(git).partition(":")
    return [_real(os.path.dirname(git), target)] if key == "gitdir" else []


def main_repository(workspace: Path) -> list[Path]:
    """The `.git` folder that a worktree shares, if the workspace is one.

    Anyone can write a `.git` file that names any folder, so that folder must point back to it.
    """
    git = str(workspace / ".git")
    for folder in map(Path, pointed_to(git)):
        is_listed = folder.parent.name == "worktrees" and not folder.is_relative_to(workspace)
        if is_listed and _real(str(folder), _first_line(str(folder / "gitdir"))) == git:
            return [folder.parent.parent]
    return []


def _first_line(path: str) -> str:
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(_MAX_POINTER_BYTES)).replace("\0", "")
    except OSError:
        return ""


def _real(folder: str, path: str) -> str:
    return os.path.realpath(os.path.join(folder, path.strip()))
