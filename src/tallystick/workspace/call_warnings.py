"""What the ledger tells the model, beside or in place of a tool's own result."""

from collections.abc import Sequence

from msgspec.structs import replace

from tallystick.core.files import Change
from tallystick.core.messages import Outcome
from tallystick.core.wording import first_few

_NAMED_PATHS = 5


def unknown_outcome(changes: list[Change]) -> Outcome:
    paths = [change.path for change in changes]
    seen = f" These have changed since it began: {first_few(paths, _NAMED_PATHS)}." if paths else ""
    failure = Outcome.failure(
        "this call was interrupted and could not safely be rolled back, so its outcome is "
        f"unknown.{seen} Check the files before you repeat it."
    )
    return replace(failure, changes=tuple(changes))


def lost_among(changes: list[Change]) -> tuple[str, ...]:
    """The files whose content is gone and has no copy. A file that only moved doesn't count."""
    still_there = {change.after.stamp for change in changes if change.after}
    return tuple(
        c.path for c in changes if c.before and c.before.stamp and c.before.stamp not in still_there
    )


def warnings_about(changes: list[Change], lost: Sequence[str], unreadable: list[str]) -> str:
    subjects = {
        "Warning: this changed git's settings or hooks, so tell the user": [
            change.path
            for change in changes
            if change.path == ".git/config" or change.path.startswith(".git/hooks/")
        ],
        "No copy was kept of these, so undo can't restore them": list(lost),
        "These folders can't be read, so undo misses any change inside them": unreadable,
    }
    return "".join(
        f"\n[{words}: {first_few(paths, _NAMED_PATHS)}.]"
        for words, paths in subjects.items()
        if paths
    )
