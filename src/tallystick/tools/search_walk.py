"""The files that a search looks in."""

from collections.abc import Callable, Iterator

from tallystick.documents.text import SUFFIXES
from tallystick.workspace.byproducts import CACHE_TAG
from tallystick.workspace.folder import Folder
from tallystick.workspace.gitignore import Ignores, glob_rules, is_selected
from tallystick.workspace.names import INSTALLED, is_secret, is_temporary, join
from tallystick.workspace.paths import Workspace

_LARGE_BYTES = 16 * 2**20
_GENERATED = INSTALLED | {"__pycache__", "conda-meta"}
_MARKER_NAMES = frozenset({CACHE_TAG, "pyvenv.cfg", "conda-meta"})


class Walk:
    """`left_out` are the ignored paths, environments and caches, unless `glob` names them.

    `on_entry` is called for every file, and may raise to end the walk. A small file is passed over
    if `may_match` says no to its bytes.
    """

    def __init__(
        self,
        workspace: Workspace,
        glob: str,
        may_match: Callable[[bytes], bool] | None,
        on_entry: Callable[[], object],
        on_error: Callable[[str, OSError], None],
    ) -> None:
        self.left_out: list[str] = []
        self.reached = "."
        self._workspace = workspace
        self._wanted = glob_rules(glob)
        self._named = set(glob.split("/"))
        self._may_match = may_match
        self._on_entry = on_entry
        self._on_error = on_error
        self._deferred: list[tuple[int, str]] = []

    def __iter__(self) -> Iterator[str]:
        """Slow files come last, so that one of them can't use up the time of all the others."""
        pending: list[tuple[str, Ignores | None]] = [(".", Ignores())]
        while pending:
            path, ignores = pending.pop()
            self._on_entry()
            try:
                with self._workspace.folder(path) as folder:
                    files, folders = folder.names()
                    name = path.rpartition("/")[2]
                    if ignores and path != "." and _is_installed_or_cache(name, files + folders):
                        if not self._is_asked_for(path, name, is_folder=True):
                            continue
                        ignores = None
                    if ignores and ".gitignore" in files:
                        ignores = ignores.with_file(self._workspace, path)
                    yield from self._files(folder, path, files, ignores)
            except TimeoutError:
                raise
            except OSError as error:
                self._on_error(path, error)
                continue
            pending += reversed(list(self._folders(path, folders, ignores)))
        for _, path in sorted(self._deferred):
            self.reached = path
            yield path

    def _folders(
        self, parent: str, names: list[str], ignores: Ignores | None
    ) -> Iterator[tuple[str, Ignores | None]]:
        """Nothing is ignored within an ignored folder that was asked for."""
        for name in names:
            path = join(parent, name)
            if name == ".git" or self._workspace.is_home(path):
                continue
            if not (ignores and ignores.names(path, True)):
                yield path, ignores
            elif self._is_asked_for(path, name, is_folder=True):
                yield path, None

    def _files(
        self, folder: Folder, parent: str, names: list[str], ignores: Ignores | None
    ) -> Iterator[str]:
        for name in names:
            self.reached = path = join(parent, name)
            self._on_entry()
            is_hidden = name[0] == "." and (name == ".git" or is_secret(name) or is_temporary(name))
            if is_hidden or not is_selected(path, self._wanted):
                continue
            if ignores and ignores.names(path, False) and not self._is_asked_for(path, name):
                continue
            if self._should_search_now(folder, name, path):
                yield path

    def _should_search_now(self, folder: Folder, name: str, path: str) -> bool:
        """Documents and large files are slow to search, so they are deferred to the end."""
        if self._may_match is None:
            return True
        try:
            is_document = name.lower().endswith(SUFFIXES)
            if not is_document and (data := folder.contents(name, _LARGE_BYTES)) is not None:
                return self._may_match(data)
            info = folder.stat(name)
        except TimeoutError:
            raise
        except OSError as error:
            self._on_error(path, error)
            return False
        self._deferred += [(info.st_size, path)] if info else []
        return False

    def _is_asked_for(self, path: str, name: str, *, is_folder: bool = False) -> bool:
        """Whether the glob names what would be left out. If not, it is added to `left_out`."""
        if name not in self._named and name != "__pycache__":
            self.left_out.append(path + "/" * is_folder)
        return name in self._named


def _is_installed_or_cache(folder_name: str, entries: list[str]) -> bool:
    return folder_name in _GENERATED or not _MARKER_NAMES.isdisjoint(entries)
