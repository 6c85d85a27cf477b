"""Appending records to the log that `sandbox/watching.py` reads."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

MOST_RECORDS = 5000
LOG = os.environ.get("TALLY_WATCH_LOG", "")
ROOT = os.environ.get("TALLY_WATCH_ROOT", "")
_SCRIPT = os.environ.get("TALLY_WATCH_SCRIPT", "")
_counts: "dict[str, int]" = {}


def is_in_script(frame: "FrameType") -> bool:
    """The end of a file's name is not enough, since pandas has a `merge.py` of its own."""
    file = frame.f_code.co_filename
    return file.endswith(_SCRIPT) and (
        frame.f_globals.get("__name__") == "__main__" or file == os.path.join(ROOT, _SCRIPT)
    )


def log(kind: str, text: str) -> None:
    """`kind` is a field of `Observed`. Each kind has its own limit, so none crowds out another."""
    if count(kind) <= MOST_RECORDS:
        try:
            file = os.open(LOG, os.O_WRONLY | os.O_APPEND)
        except OSError:
            return
        os.write(file, f"{kind} {text}\0".encode("utf-8", "replace"))
        os.close(file)


def count(what: str) -> int:
    """Add one to the count of `what`, and return the new count."""
    _counts[what] = _counts.get(what, 0) + 1
    return _counts[what]
