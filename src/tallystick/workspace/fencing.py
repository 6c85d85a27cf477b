"""Fencing tokens: a suspended writer that lost the workspace's lock must not write on waking.

The token is a folder beside the lock, which each new holder renames. Snapshots change only by a
rename into or out of that folder, so an old holder's change fails because its path is gone. A
workspace file is replaced by renaming a temporary file, whose name is first recorded in the token's
folder; a new holder deletes those files. Each check is thus part of the write itself, and a process
can't be suspended between the check and the write.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from tallystick.core.errors import RunBusy
from tallystick.workspace.names import is_temporary, temporary_name

_FOLDER = "turn"
"""The folder that holds the token. The name is part of the snapshots' stored format."""

current_token: ContextVar[str | None] = ContextVar("current_token", default=None)
"""The token's path, visible to the task that holds it and to whatever that task starts."""


def take_token(store: str) -> str:
    """Once this returns, every write by the previous holder fails."""
    tokens = os.path.join(store, _FOLDER)
    token = os.path.join(tokens, os.urandom(8).hex())
    os.makedirs(tokens, 0o700, exist_ok=True)
    # If a path goes missing here, yet another process took the token, which `holding` detects.
    with suppress(FileNotFoundError):
        if last := os.listdir(tokens):
            os.rename(os.path.join(tokens, last[0]), token)
        else:
            os.mkdir(token, 0o700)
        for name in os.listdir(token):
            if is_temporary(name):
                with open(os.path.join(token, name), "rb") as note, suppress(OSError):
                    os.unlink(os.path.join(os.fsdecode(note.read()), name))
            os.unlink(os.path.join(token, name))
    return token


@contextmanager
def holding(token: str) -> Iterator[None]:
    """Raises `RunBusy` at the end if the token was taken, as what the block read may be stale."""
    _require(token)
    outer = current_token.get()
    current_token.set(token)
    try:
        yield
    except Exception:
        _require(token)
        raise
    else:
        _require(token)
    finally:
        current_token.set(outer)


def _require(token: str) -> None:
    if not os.path.isdir(token):
        raise RunBusy(
            "this process was suspended for so long that another took over the workspace; "
            "`tally resume` carries the run on"
        )


def fence() -> None:
    """Call this just before changing the workspace. Raises `OSError` if the token was taken."""
    if token := current_token.get():
        os.stat(token)


@contextmanager
def revocable_file(folder: str) -> Iterator[str]:
    """A name for a temporary file, which the next holder deletes if this one dies or stalls."""
    name, token = temporary_name(), current_token.get()
    if token is None:
        yield name
        return
    note = os.path.join(token, name)
    # A full disk must not prevent the undo that would make room.
    with suppress(OSError), open(note, "wb") as file:
        file.write(os.fsencode(folder))
    try:
        yield name
    finally:
        with suppress(OSError):
            os.unlink(note)
