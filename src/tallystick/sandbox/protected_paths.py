"""One walk of a workspace, for what a script must not read, must not change, or must not trust."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from tallystick.sandbox.git import pointed_to
from tallystick.workspace.names import is_secret


@dataclass(slots=True)
class Survey:
    """A link is listed along with the real path that it leads to."""

    hidden: list[str] = field(default_factory=list)
    read_only: list[str] = field(default_factory=list)
    has_stale_bytecode: bool = False


def survey(folders: list[Path], home: Path) -> Survey:
    found = Survey()
    pending = list(map(str, folders))
    while pending:
        current = pending.pop()
        try:
            with os.scandir(current) as entries:
                pending += [entry.path for entry in entries if _classify(entry, found, str(home))]
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            # A script could change the folder's mode, and read what the walk did not see.
            found.hidden.append(current)
    return found


def _classify(entry: os.DirEntry[str], found: Survey, home: str) -> bool:
    """Returns whether to walk into the entry."""
    name = entry.name
    if name[0] == "." and name.casefold() == ".git":
        found.read_only += [entry.path, os.path.realpath(entry.path), *pointed_to(entry.path)]
    elif entry.is_dir(follow_symlinks=False):
        return entry.path != home
    elif is_secret(name) and not os.path.isdir(entry.path):
        found.hidden += [entry.path, os.path.realpath(entry.path)]
    elif name.endswith(".pyc") and "site-packages" not in entry.path and _may_be_stale(entry.path):
        found.has_stale_bytecode = True
    return False


def _may_be_stale(bytecode: str) -> bool:
    """Python notices an edit by the source's size and time, but only to the second."""
    cache, name = os.path.split(bytecode)
    source = os.path.join(os.path.dirname(cache), name.partition(".")[0] + ".py")
    try:
        compiled, edited = os.stat(bytecode).st_mtime, os.stat(source).st_mtime
    except OSError:
        return False
    return compiled <= edited < int(compiled) + 1
