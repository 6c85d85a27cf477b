"""Asking a script's Python to log what it opens and drops, and reading that log.

The other half is `startup/tally_watch`.
"""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from tallystick.sandbox.environment import load_startup_code
from tallystick.sandbox.launcher.plan import Plan

_MAX_LOG_BYTES = 4 * 2**20


@dataclass(frozen=True, slots=True)
class Watch:
    """An exception in one of `script`'s `silent_lines` is logged, as nothing else would show it.

    An amount that fails a digit test in one of the `guard_lines` is logged too. Each of `swaps` is
    a path, and the file that the script gets when it opens that path.
    """

    script: str
    silent_lines: Sequence[int] = ()
    swaps: Sequence[tuple[str, str]] = ()
    guard_lines: Sequence[int] = ()


@dataclass(frozen=True)
class Observed:
    """Paths in the workspace, and what may have gone wrong with the data:

    - `skipped`: the error for each value that was passed over.
    - `repeated`: the row counts of a merge that added rows.
    - `overlapping`: how many rows of a concatenation also appear in an earlier part.
    - `inflated`: a sum that a merge made wrong, the right sum, and their column.
    - `dropped`, `deduplicated`: the row counts of a bare `dropna()`, or `drop_duplicates()`.
    - `dropped_for_gaps`: a count of dropped rows, and the column in which they had no value.
    - `swapped`: two dates of one column whose days and months were read in opposite orders.
    """

    read: list[str] = field(default_factory=list)
    write: list[str] = field(default_factory=list)
    append: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    overlapping: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    swapped: list[str] = field(default_factory=list)
    inflated: list[str] = field(default_factory=list)
    dropped_for_gaps: list[str] = field(default_factory=list)
    deduplicated: list[str] = field(default_factory=list)


@contextmanager
def watching(plan: Plan, watch: Watch | None) -> Iterator[Observed]:
    """Yields an `Observed`, which is filled in when the block ends."""
    seen = Observed()
    if watch is None:
        yield seen
        return
    # The log goes in the cache folder, because the launcher removes the script's private folder.
    log = os.path.join(plan.environment["MPLCONFIGDIR"], f"watch-{os.urandom(8).hex()}")
    load_startup_code(plan)
    plan.environment |= {
        "TALLY_WATCH_LOG": log,
        "TALLY_WATCH_ROOT": plan.folder,
        "TALLY_WATCH_SCRIPT": watch.script,
        "TALLY_WATCH_LINES": " ".join(map(str, watch.silent_lines)),
        "TALLY_WATCH_GUARDS": " ".join(map(str, watch.guard_lines)),
        "TALLY_WATCH_SWAPS": "\n".join(path for pair in watch.swaps for path in pair),
    }
    # The log is read through this descriptor, so a script gains nothing by swapping in a link.
    with open(log, "xb+") as file:
        os.chmod(log, stat.S_IRUSR | stat.S_IWUSR)
        try:
            yield seen
            _fill(seen, file.read(_MAX_LOG_BYTES).decode(errors="replace"))
        finally:
            with suppress(OSError):
                os.unlink(log)


def _fill(seen: Observed, log: str) -> None:
    """Each record is the name of one of `seen`'s lists, and the text to add to it."""
    for record in log.split("\0"):
        kind, _, text = record.partition(" ")
        vars(seen).get(kind, []).append(text)
