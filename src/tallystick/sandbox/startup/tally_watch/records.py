"""Appending records to the log that `sandbox/watching.py` reads."""

import os

MOST_RECORDS = 5000
LOG = os.environ.get("TALLY_WATCH_LOG", "")
SCRIPT = os.environ.get("TALLY_WATCH_SCRIPT", "")
_counts: "dict[str, int]" = {}


def log(kind: str, text: str) -> None:
    """`kind` is a field of `Observed`. Each has its own limit, so a flood can't hide another."""
    if count(kind) <= MOST_RECORDS:
        try:
            file = os.open(LOG, os.O_WRONLY | os.O_APPEND)
        except OSError:
            return
        os.write(file, f"{kind} {text}\0".encode("utf-8", "replace"))
        os.close(file)


def count(what: str) -> int:
    """How often this has been counted, this time included."""
    _counts[what] = _counts.get(what, 0) + 1
    return _counts[what]
