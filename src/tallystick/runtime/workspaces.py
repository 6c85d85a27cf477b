"""Choosing the folder that a run works in."""

import os
from dataclasses import dataclass
from pathlib import Path

from tallystick.core.errors import UsageError
from tallystick.core.events import Options

TOO_BROAD = "File and script tools are off in your home folder or the root; name a folder with -w."


@dataclass(frozen=True)
class ChosenWorkspace:
    """`files` is false for a folder too broad to hand over without being named."""

    path: Path
    files: bool


def choose_workspace(named: str | os.PathLike[str] | None) -> ChosenWorkspace:
    try:
        path = Path(os.path.realpath(os.path.expanduser(named or "."), strict=True))
        str(path).encode()
    except OSError as error:
        raise UsageError(f"can't use the workspace {named or '.'}: {error.strerror}") from error
    except ValueError as error:
        raise UsageError(f"the workspace's path is not valid text: {named!r}") from error
    if not path.is_dir():
        raise UsageError(f"the workspace {named} is a file; name the folder that holds it")
    is_broad = path == path.parent or str(path) == os.path.realpath(os.path.expanduser("~"))
    return ChosenWorkspace(path, files=bool(named) or not is_broad)


def check_workspace(options: Options, workspace: Path) -> None:
    """Refuse a folder that is no longer there, before a model is paid to work in it."""
    if options.files and not workspace.is_dir():
        raise UsageError(f"the workspace {workspace} has been moved or deleted")
