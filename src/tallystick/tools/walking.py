"""The files that a search looks in."""

import stat
from collections.abc import Callable, Iterator

from tallystick.documents.text import SUFFIXES
from tallystick.tools.gitignore import Rule, ignore_rules, is_ignored
from tallystick.workspace.folder import is_folder
from tallystick.workspace.names import is_secret, join
from tallystick.workspace.paths import Workspace
from tallystick.workspace.text import text_of

_LARGE_BYTES = 16 * 2**20
_MAX_IGNORE_BYTES = 2**20


class Walk:
    """`on_entry` is called for every name, and may raise to end the walk."""

    def __init__(
        self,
        workspace: Workspace,
        on_entry: Callable[[], object],
        on_error: Callable[[str, OSError], None],
    ) -> None:
        self.has_ignored = False
        self._workspace = workspace
        self._on_entry = on_entry
        self._on_error = on_error

    def __iter__(self) -> Iterator[str]:
        """Slow files come last, so that one of them can't use up the time of all the others."""
        slow: list[tuple[int, str]] = []
        folders: list[tuple[str, list[Rule]]] = [(".", [])]
        while folders:
            folder, rules = folders.pop()
            try:
                entries = self._workspace.entries(folder)
                if any(name == ".gitignore" and stat.S_ISREG(i.st_mode) for name, i in entries):
                    with self._workspace.open(join(folder, ".gitignore")) as file:
                        text = text_of(file.read(_MAX_IGNORE_BYTES))
                    rules = rules + ignore_rules(folder, text or "")
            except OSError as error:
                self._on_error(folder, error)
                continue
            below = []
            for name, info in entries:
                self._on_entry()
                path = join(folder, name)
                if name == ".git":
                    continue
                if is_ignored(path + "/" * is_folder(info), rules):
                    self.has_ignored = True
                elif is_folder(info):
                    below.append((path, rules))
                elif stat.S_ISREG(info.st_mode) and not is_secret(name):
                    if info.st_size > _LARGE_BYTES or name.lower().endswith(SUFFIXES):
                        slow.append((info.st_size, path))
                    else:
                        yield path
            folders += reversed(below)
        yield from (path for _, path in sorted(slow))
