"""Who may use the service: each key's user, and each user's folder."""

import hashlib
import hmac
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from tallystick.core.errors import UsageError
from tallystick.runtime.workspaces import choose_workspace
from tallystick.settings import Settings

SOLE_USER = "-"
"""The owner of runs made with `API_KEY`. Terminal runs have no owner, so this user sees none."""

_UNNAMED_USER = "_default"
"""The user of `API_KEY` when there are also named users, whose folders it must not reach."""

_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9_.@-]{0,62}[A-Za-z0-9])?")


@dataclass(frozen=True, slots=True)
class User:
    name: str
    workspace: Path


class Users:
    """Makes the folders that are missing. `generated_key` is set if the settings have no key."""

    def __init__(self, settings: Settings, root: Path) -> None:
        pairs = _named_keys(settings.api_keys) if settings.api_keys else []
        self.are_separate = bool(pairs)
        self.root = _made(root)
        self.generated_key = None if pairs or settings.api_key else secrets.token_urlsafe(24)
        if sole_key := settings.api_key or self.generated_key:
            pairs.append((_UNNAMED_USER if self.are_separate else SOLE_USER, sole_key))
        if len({key for _, key in pairs}) < len(pairs):
            raise UsageError("a key stands twice in TALLY_API_KEYS and API_KEY; give each its own")
        by_name = {name: User(name, self._folder(root, name)) for name, _ in pairs}
        self.all = tuple(by_name.values())
        _check_apart(self.all)
        self._digests = [(_digest(key.encode()), by_name[name]) for name, key in pairs]

    def identify(self, key: bytes) -> User | None:
        """Compares the digest of every key, so that timing reveals nothing about any of them."""
        given = _digest(key)
        found = [user for digest, user in self._digests if hmac.compare_digest(digest, given)]
        return found[0] if found else None

    def _folder(self, root: Path, name: str) -> Path:
        return _made(root / name if self.are_separate else root)


def _named_keys(text: str) -> list[tuple[str, str]]:
    """A malformed entry may be a bare key, so no message quotes one."""
    pairs = []
    for position, entry in enumerate(filter(str.strip, text.split(",")), 1):
        name, _, key = (part.strip() for part in entry.partition(":"))
        if not key or not (key.isascii() and key.isprintable()):
            raise UsageError(f"entry {position} of TALLY_API_KEYS is not name:key in ASCII")
        if not _NAME.fullmatch(name):
            raise UsageError(
                f"the name in entry {position} of TALLY_API_KEYS can't name a folder: use up to "
                "64 letters and digits, with . _ - or @ between them"
            )
        pairs.append((name, key))
    if not pairs:
        raise UsageError("TALLY_API_KEYS holds no name:key entry")
    return pairs


def _check_apart(users: tuple[User, ...]) -> None:
    """Refuses overlapping folders, which links or a case-insensitive file system can cause."""

    def identity(folder: Path) -> tuple[int, int]:
        found = folder.stat()
        return found.st_dev, found.st_ino

    owners = {identity(user.workspace): user for user in users}
    for user in users:
        for folder in (user.workspace, *user.workspace.parents):
            if (other := owners.get(identity(folder), user)) is not user:
                raise UsageError(f"the folders of {user.name} and {other.name} overlap")


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"can't make the workspace {folder}: {error.strerror}") from error
    return choose_workspace(folder).path


def _digest(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()
