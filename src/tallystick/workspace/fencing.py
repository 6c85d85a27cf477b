"""Fencing a writer that was suspended, lost the workspace's lock, and wakes up unaware.

Beside the lock lies one folder, the turn, which each new holder renames. The snapshots change
only by renames out of it or into it, which fail under its old name. A file of the workspace is
replaced by renaming a temporary one, which is first noted in the turn, and a new holder deletes
those. So there is no moment between a check and a write at which a suspension does harm.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from tallystick.core.errors import RunBusy
from tallystick.workspace.names import is_temporary

current_turn: ContextVar[str | None] = ContextVar("current_turn", default=None)
"""The turn's path, for the task that has it and whatever that task starts."""


def take_turn(store: str) -> str:
    """Whoever had the turn changes nothing more, once this returns."""
    turns = os.path.join(store, "turn")
    turn = os.path.join(turns, os.urandom(8).hex())
    os.makedirs(turns, 0o700, exist_ok=True)
    # What goes missing here was taken by yet another process, as `having` will find.
    with suppress(FileNotFoundError):
        if last := os.listdir(turns):
            os.rename(os.path.join(turns, last[0]), turn)
        else:
            os.mkdir(turn, 0o700)
        for name in os.listdir(turn):
            if is_temporary(name):
                with open(os.path.join(turn, name), "rb") as note, suppress(OSError):
                    os.unlink(os.path.join(os.fsdecode(note.read()), name))
            os.unlink(os.path.join(turn, name))
    return turn


@contextmanager
def having(turn: str) -> Iterator[None]:
    """Raises `RunBusy` at the end if the turn was taken: what the block saw can't be believed."""
    _require(turn)
    outer = current_turn.get()
    current_turn.set(turn)
    try:
        yield
    except Exception:
        _require(turn)
        raise
    else:
        _require(turn)
    finally:
        current_turn.set(outer)


def _require(turn: str) -> None:
    if not os.path.isdir(turn):
        raise RunBusy(
            "this process was suspended for so long that another took over the workspace; "
            "`tally resume` carries the run on"
        )


def fence() -> None:
    """Call it just before a change to the workspace. Raises `OSError` if the turn was taken."""
    if turn := current_turn.get():
        os.stat(turn)


@contextmanager
def revocable(folder: str, name: str) -> Iterator[None]:
    """For renaming the file `name`. If it is a temporary one, the next holder can prevent that."""
    turn = current_turn.get()
    note = os.path.join(turn, name) if turn and is_temporary(name) else None
    if note:
        # A full disk must not prevent the undo that would make room.
        with suppress(OSError), open(note, "wb") as file:
            file.write(os.fsencode(folder))
    try:
        fence()
        yield
    finally:
        if note:
            with suppress(OSError):
                os.unlink(note)
