"""One workspace's snapshots: plain files, so that they work on a volume that machines share.

    snapshots/format              the version of all this
    snapshots/ID/lock, gate       see `lock`
    snapshots/ID/turn/            the fencing token: see `fencing`
    snapshots/ID/objects/AB/…     file contents, named by their SHA-256
    snapshots/ID/tree             the latest snapshot of the whole workspace
    snapshots/ID/pending          the call that is under way, or whose process died
    snapshots/ID/ended            as `pending`, for a call that ended but could not be recorded
    snapshots/ID/identity         how to recognise the workspace if it is moved
    snapshots/ID/runs/RUN/CALL    what came of a call
    snapshots/ID/usage            roughly how many bytes the objects take

Only the holder of the lock writes below ID.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

import msgspec

from tallystick.core.disk_reserve import release_reserve
from tallystick.core.errors import TallyError
from tallystick.core.messages import Outcome
from tallystick.workspace.fencing import current_token, fence
from tallystick.workspace.versions import digest_of

FORMAT = 1

OPEN_CALLS = ("ended", "pending")
"""The marker files that name a call with no record yet, in the order of their recovery."""

_BLOCK_BYTES = 4096
_T = TypeVar("_T")


class SnapshotError(TallyError):
    pass


@dataclass(frozen=True, slots=True)
class Limits:
    file_bytes: int = 256 * 2**20
    """A larger file's content is not kept."""
    snapshot_bytes: int = 2 * 2**30
    """Past this, the largest files of a workspace are not kept."""
    store_bytes: int = 5 * 2**30
    """The cap for all workspaces together. Past this, the oldest contents are dropped."""
    entries: int = 1_000_000
    """No script runs in a workspace with more files and folders."""
    quota_bytes: int | None = None
    """A call that takes the workspace past this is rolled back."""
    stall_seconds: float = 10
    """A writer that sends no heartbeat for this long loses the lock to a waiting writer."""
    script_seconds: float = 30
    """Added to `stall_seconds` if the writer was running a script, which continues without it."""


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """A call that was `cut_short` may yet be rolled back and performed again."""

    outcome: Outcome
    cut_short: bool = False


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._objects = os.path.join(folder, "objects")
        self.unsaved: dict[str, Record] = {}
        """Records held only in memory, because the disk had no room for them."""
        self._added: list[tuple[str, int]] = []

    @classmethod
    def of(cls, home: Path, workspace: Path) -> "Store":
        return cls(home / "snapshots" / _file_name(os.path.realpath(workspace)))

    def prepare(self) -> None:
        """Create the store if need be. Refuses one that a later release wrote."""
        all_stores = self.folder.parent
        all_stores.parent.mkdir(0o700, parents=True, exist_ok=True)
        all_stores.mkdir(0o700, exist_ok=True)
        if not self.check_format():
            with open(all_stores / "format", "wb", opener=_owner_only) as file:
                file.write(b"%d\n" % FORMAT)
        self.folder.mkdir(0o700, exist_ok=True)

    def check_format(self) -> bool:
        """Whether the store records a format version. Raises `SnapshotError` for an unknown one."""
        try:
            found = (self.folder.parent / "format").read_bytes().strip()
        except FileNotFoundError:
            return False
        if found not in (b"", b"%d" % FORMAT):
            raise SnapshotError(
                f"the snapshots in {self.folder.parent} were written by a newer Tallystick. "
                "Upgrade it, or set TALLY_HOME to another folder"
            )
        return bool(found)

    def now(self) -> int:
        """The time in nanoseconds by the file system's clock, which differs on a shared volume."""
        os.utime(self.folder / "lock")
        return os.stat(self.folder / "lock").st_mtime_ns

    def read(self, name: str, kind: type[_T]) -> _T | None:
        """The decoded file. None if it is missing or damaged, as after a power cut."""
        if isinstance(unsaved := self.unsaved.get(name), Record) and kind is Record:
            return cast(_T, unsaved)
        try:
            return msgspec.json.decode((self.folder / name).read_bytes(), type=kind)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    @property
    def has_open_call(self) -> bool:
        """Whether a call has no record yet, so that the snapshot before it is still needed."""
        return any((self.folder / name).exists() for name in OPEN_CALLS)

    @property
    def home(self) -> Path:
        return self.folder.parent.parent

    def write_using_reserve(self, name: str, value: object) -> bool:
        """Return whether the write succeeded. A failure frees the reserve and is retried once."""
        for _ in range(2):
            with suppress(OSError):
                self.write(name, value)
                return True
            release_reserve(self.home)
        return False

    def rename(self, name: str, new_name: str) -> None:
        """Renaming works even on a full disk."""
        fence()
        os.replace(self.folder / name, self.folder / new_name)

    def write(self, name: str, value: object) -> None:
        with self._incoming() as file:
            file.write(msgspec.json.encode(value))
        self._publish(os.path.join(self.folder, name))

    def remove(self, name: str) -> None:
        self._unlink(os.path.join(self.folder, name))

    def keep(self, file: BinaryIO, *, sync: bool = False) -> str:
        """Store a file's content, unless it is here already, and return its digest."""
        digest = digest_of(file)
        if self.has(digest, file.tell()):
            return digest
        with self._incoming() as copy:
            # The file may have changed since it was hashed.
            digest, size = digest_of(file, copy_to=copy), file.tell()
            if sync:
                copy.flush()
                os.fsync(copy.fileno())
        self._publish(self._object(digest))
        self._added.append((digest, size))
        return digest

    def has(self, digest: str, size: int | None = None) -> bool:
        try:
            return size in (None, os.stat(self._object(digest)).st_size)
        except FileNotFoundError:
            return False

    def open(self, digest: str) -> BinaryIO:
        return Path(self._object(digest)).open("rb")

    def open_version(self, version: str) -> BinaryIO:
        """Open a copy by its `version_of` token, a prefix of the digest for all but large files."""
        start = Path(self._object(version))
        for path in start.parent.glob(f"{start.name}*"):
            return path.open("rb")
        raise FileNotFoundError(version)

    def copy_out(self, digest: str, to: BinaryIO) -> None:
        with self.open(digest) as file:
            if digest_of(file, copy_to=to) != digest:
                raise OSError(0, "its saved copy is damaged")

    def discard(self, digest: str) -> None:
        self._unlink(self._object(digest))

    def objects(self) -> dict[str, int]:
        """Each digest, with the room that it takes."""
        sizes = {}
        for path in Path(self._objects).glob("*/*"):
            with suppress(FileNotFoundError):
                sizes[path.name] = _on_disk(path.stat().st_size)
        return sizes

    def discard_added(self) -> None:
        """Free the space that a failed snapshot took."""
        while self._added:
            self.discard(self._added.pop()[0])

    def count_added(self) -> int:
        """Add the bytes stored since the last count to `usage`, and return that number."""
        added = sum(_on_disk(size) for _, size in self._added)
        self._added.clear()
        if added:
            with suppress(OSError):
                self.write("usage", (self.read("usage", int) or 0) + added)
        return added

    @contextmanager
    def _incoming(self) -> Iterator[BinaryIO]:
        try:
            with open(self._in_token("incoming"), "wb", opener=_owner_only) as file:
                yield file
        except BaseException:
            Path(self._in_token("incoming")).unlink(missing_ok=True)
            raise

    def _publish(self, path: str) -> None:
        incoming = self._in_token("incoming")
        try:
            os.replace(incoming, path)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            os.replace(incoming, path)

    def _unlink(self, path: str) -> None:
        with suppress(FileNotFoundError):
            os.replace(path, self._in_token("outgoing"))
            os.unlink(self._in_token("outgoing"))

    def _in_token(self, name: str) -> str:
        return os.path.join(current_token.get() or self.folder, name)

    def _object(self, digest: str) -> str:
        return os.path.join(self._objects, digest[:2], digest)


def run_folder(run_id: str) -> str:
    return f"runs/{_file_name(run_id)}"


def record_name(run_id: str, call_id: str) -> str:
    return f"{run_folder(run_id)}/{_file_name(call_id)}"


def _owner_only(path: str, flags: int) -> int:
    """An `opener` for files that only their owner may read."""
    return os.open(path, flags, 0o600)


def _file_name(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:24]


def _on_disk(size: int) -> int:
    return (size // _BLOCK_BYTES + 1) * _BLOCK_BYTES
