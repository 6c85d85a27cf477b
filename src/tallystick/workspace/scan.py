"""Taking a snapshot of a whole workspace, reading only the files that changed since the last."""

import hashlib
import marshal
import stat
import threading
from dataclasses import dataclass, field

import msgspec

from tallystick.workspace.byproducts import CACHE_TAG
from tallystick.workspace.folder import Folder, is_folder
from tallystick.workspace.names import INSTALLED, is_temporary, join, portable
from tallystick.workspace.paths import Workspace
from tallystick.workspace.store import Limits, SnapshotError, Store
from tallystick.workspace.tree import Entry, Listing, Status, Tree, entries_of
from tallystick.workspace.versions import digest_of

MAX_DEPTH = 100

# A second write within the clock's resolution leaves the status as it was, so the status of a
# file changed this recently is not trusted (git's "racily clean" problem).
_SETTLING_NS = 2 * 10**9
_UNREADABLE = Listing(msgspec.Raw(b"{}"), readable=False)


@dataclass(slots=True)
class _Changed:
    """A folder that differs from the last snapshot, which had the entries `known`.

    `to_read` are its files that differ.
    """

    signature: str
    known: dict[str, Entry]
    entries: dict[str, Entry] = field(default_factory=dict)
    to_read: list[str] = field(default_factory=list)


class Scan:
    """One snapshot.

    With `after_script` the scan must report what the script did, so a file that can't be copied is
    recorded by its status alone instead of failing the scan.
    """

    def __init__(
        self,
        workspace: Workspace,
        store: Store,
        limits: Limits,
        previous: Tree,
        *,
        after_script: bool = False,
        stop: threading.Event | None = None,
    ) -> None:
        self.temporary_files: list[str] = []
        self._workspace = workspace
        self._store = store
        self._limits = limits
        self._previous = previous
        self._after_script = after_script
        self._stop = stop or threading.Event()
        self._settled_before = store.now() - _SETTLING_NS
        self._tree: Tree = {}
        self._changed: dict[str, _Changed] = {}
        self._count = 0

    def run(self) -> Tree:
        with self._workspace.folder() as root:
            if self._workspace.home != ".":
                self._walk(root, ".", bulk=False)
        chosen = self._choose()
        for path, changed in self._changed.items():
            if path in chosen:
                self._keep(path, changed, chosen[path])
            self._tree[path] = _listing(changed)
        return self._tree

    def _walk(self, folder: Folder, path: str, *, bulk: bool) -> None:
        """In a `bulk` folder, which can be installed or built again, no content is kept."""
        found = folder.scan()
        self._count += len(found)
        self._check_progress()
        statuses = {
            name: (info.st_mode, info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino)
            for name, info in found
        }
        if CACHE_TAG in statuses and path != "." and not path.endswith(".pytest_cache"):
            bulk = True
        signature = hashlib.sha256(marshal.dumps((bulk, statuses), 2)).hexdigest()[:32]
        previous = self._previous.get(path)
        if previous and previous.signature == signature:
            self._tree[path] = previous
        else:
            self._changed[path] = self._compare(folder, path, statuses, signature, bulk=bulk)
        # `S_ISDIR` comes first as it is much cheaper, and most entries are files.
        folders = [name for name, info in found if stat.S_ISDIR(info.st_mode) and is_folder(info)]
        for name in map(portable, folders):
            self._descend(folder, name, join(path, name), bulk=bulk)

    def _descend(self, parent: Folder, name: str, path: str, *, bulk: bool) -> None:
        if path == self._workspace.home:
            return
        if path.count("/") >= MAX_DEPTH:
            self._tree[path] = _UNREADABLE
            return
        bulk = path != ".git/hooks" and (bulk or name in INSTALLED or path == ".git")
        try:
            with parent.enter(name) as folder:
                self._walk(folder, path, bulk=bulk)
        except (PermissionError, FileNotFoundError, NotADirectoryError):
            self._tree[path] = _UNREADABLE

    def _compare(
        self, folder: Folder, path: str, statuses: dict[str, Status], signature: str, *, bulk: bool
    ) -> _Changed:
        known = entries_of(self._previous.get(path))
        changed = _Changed(signature, known)
        for raw_name, status in statuses.items():
            name = portable(raw_name)
            mode, size = status[:2]
            entry = known.get(name)
            if entry and entry.settled and entry.status == status and (entry.content or bulk):
                changed.entries[name] = entry
            elif is_temporary(name):
                self.temporary_files.append(join(path, name))
            elif stat.S_ISLNK(mode):
                target = portable(folder.read_link(name))
                changed.entries[name] = Entry(status, target, self._is_settled(status))
            elif join(path, name) != self._workspace.home:
                wanted = not bulk or (path, name) == (".git", "config")
                if wanted and stat.S_ISREG(mode) and size <= self._limits.file_bytes:
                    changed.to_read.append(name)
                    changed.entries[name] = Entry(status)
                else:
                    changed.entries[name] = Entry(status, settled=True)
        return changed

    def _choose(self) -> dict[str, list[str]]:
        """Which files to keep in each folder: the smallest first, for as long as there is room."""
        wanted = [
            (changed.entries[name].size, path, name)
            for path, changed in self._changed.items()
            for name in changed.to_read
        ]
        if not wanted:
            return {}
        room = self._limits.snapshot_bytes - sum(each.kept_bytes for each in self._tree.values())
        room -= sum(_kept_bytes(changed) for changed in self._changed.values())
        # A file's state must be the same before and after a script that only moved it or left it
        # alone.
        unkept = self._unkept_before() if self._after_script else set()
        chosen: dict[str, list[str]] = {}
        for size, path, name in sorted(wanted):
            if unkept and self._changed[path].entries[name].state.stamp in unkept:
                continue
            room -= size
            if room >= 0:
                chosen.setdefault(path, []).append(name)
        return chosen

    def _unkept_before(self) -> set[str]:
        """The stamps of the files that had no copy, in the folders that have changed."""
        return {
            stamp
            for path, listing in self._previous.items()
            if path not in self._tree
            for entry in entries_of(listing).values()
            if entry.content is None and (stamp := entry.state.stamp)
        }

    def _keep(self, path: str, changed: _Changed, names: list[str]) -> None:
        try:
            with self._workspace.folder(path) as folder:
                for name in names:
                    self._check_progress()
                    self._keep_file(folder, name, changed.entries[name], changed.known.get(name))
        except OSError:
            if not self._after_script:
                raise

    def _keep_file(self, folder: Folder, name: str, entry: Entry, known: Entry | None) -> None:
        try:
            file = folder.open(name)
        except (PermissionError, FileNotFoundError):
            return
        with file:
            try:
                entry.content = self._store.keep(file)
            except OSError:
                if not self._after_script:
                    raise
                # The store has failed, but a file that the script left alone needs no new copy.
                if known and known.status == entry.status and known.content:
                    file.seek(0)
                    entry.content = known.content if digest_of(file) == known.content else None
            else:
                entry.settled = self._is_settled(entry.status)

    def _is_settled(self, status: Status) -> bool:
        _, _, mtime_ns, ctime_ns, _ = status
        # On Windows the ctime is when the file was created.
        return max(mtime_ns, ctime_ns) < self._settled_before

    def _check_progress(self) -> None:
        if self._stop.is_set():
            raise SnapshotError("it was interrupted")
        if self._count > self._limits.entries and not self._after_script:
            raise SnapshotError(
                f"the workspace has over {self._limits.entries} files. Choose a smaller folder"
            )


def _listing(changed: _Changed) -> Listing:
    settled = all(entry.settled for entry in changed.entries.values())
    encoded = msgspec.Raw(msgspec.json.encode(changed.entries))
    return Listing(encoded, changed.signature if settled else "", _kept_bytes(changed))


def _kept_bytes(changed: _Changed) -> int:
    return sum(entry.size for entry in changed.entries.values() if entry.content)
