"""Runs inside a script's Python, and logs the files that it opens and the values that it drops.

This is for the receipt, and not for safety: a script could write to the log itself. The script's
Python may be as old as 3.8. For a quick start, this imports only modules that are already loaded.
"""

import builtins
import io
import os
import sys

from .pandas_wrappers import watch_pandas
from .records import LOG, ROOT, count, is_in_script, log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

_MOST_PROFILED_EVENTS = 500_000
_NUMBER_TESTS = ("isdigit", "isdecimal", "isnumeric", "isinstance")
_seen: "set[str]" = set()
_LINES, _GUARDS, _SWAPS = (
    os.environ.get(f"TALLY_WATCH_{name}", "") for name in ("LINES", "GUARDS", "SWAPS")
)


def start() -> None:
    if _SWAPS:
        names = _SWAPS.split("\n")
        swaps = {names[at]: names[at + 1] for at in range(0, len(names), 2)}
        for module, name in ((builtins, "open"), (io, "open"), (os, "stat")):
            setattr(module, name, _Swapping(getattr(module, name), swaps))
    sys.addaudithook(_audit)
    if _LINES:
        sys.settrace(_trace_call)


def _in_workspace(path: object) -> str:
    if not isinstance(path, (str, bytes, os.PathLike)):
        return ""
    try:
        full = os.path.abspath(os.fsdecode(path)) + os.sep
    except OSError:  # The current folder has been removed.
        return ""
    return (full[len(ROOT) + 1 : -1] or ".") if full.startswith(ROOT + os.sep) else ""


def _audit(event: str, args: "tuple[Any, ...]") -> None:
    if event == "open" and args[0] != LOG:
        flags = args[2]
        kind = "write" if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL) else "read"
        kind = "append" if flags & os.O_APPEND else kind
    elif event == "sqlite3.connect":
        kind = "read"
    elif event in ("os.listdir", "os.scandir"):
        # Python lists the script's folder itself, to look for modules.
        kind = "" if "importlib" in sys._getframe(1).f_code.co_filename else "listed"
    else:
        return
    path = _in_workspace("." if args[0] is None else args[0])
    if kind and path and f"{kind} {path}" not in _seen:
        _seen.add(f"{kind} {path}")
        log(kind, path)
        if _GUARDS and kind == "read" and not path.endswith(".py"):
            sys.setprofile(sys.getprofile() or _profile_digit_tests)
    watch_pandas()


def _trace_call(frame: "FrameType", event: str, _: object) -> "Callable[..., Any] | None":
    """Tracing is slow, so it is on only for a script that has a silent `except`."""
    if not is_in_script(frame):
        return None
    frame.f_trace_lines = False
    return _trace_exception


def _trace_exception(frame: "FrameType", event: str, arg: "Any") -> "Callable[..., Any]":
    is_silenced = event == "exception" and str(frame.f_lineno) in _LINES.split()
    if is_silenced and not issubclass(arg[0], (StopIteration, GeneratorExit, ImportError)):
        log("skipped", f"{arg[0].__name__}: {arg[1]}"[:200])
    return _trace_exception


def _profile_digit_tests(frame: "FrameType", event: str, function: "Any") -> None:
    """Logs an amount such as `268,5` that the script skips because `isdigit()` is false for it.

    Profiling slows every call, so it starts when a file is read, and gives up on a long script.
    """
    if count("profiled") > _MOST_PROFILED_EVENTS:
        sys.setprofile(None)
    if event != "c_call" or function.__name__ not in _NUMBER_TESTS or not _is_guard(frame):
        return
    if function is isinstance:
        # A profiler is not told a function's arguments, so later calls go through a wrapper.
        frame.f_globals.setdefault("isinstance", _watched_isinstance)
    elif not str(function.__self__).isdigit():
        _log_an_amount(function.__name__, str(function.__self__))


def _watched_isinstance(value: object, kinds: "Any") -> bool:
    is_one = isinstance(value, kinds)
    if not is_one and isinstance(value, str) and _is_guard(sys._getframe(1)):
        _log_an_amount("isinstance", value)
    return is_one


def _is_guard(frame: "FrameType") -> bool:
    return is_in_script(frame) and str(frame.f_lineno) in _GUARDS.split()


def _log_an_amount(test: str, text: str) -> None:
    figure = text.lstrip("$€£(-+ ")
    # Digits after another kind of mark make it a date, a time or an id.
    rest = figure.lstrip("0123456789,. ")
    if figure[:1].isdigit() and not any(map(str.isdigit, rest)):
        log("skipped", f"{test}() is false for {text!r}"[:200])


class _Swapping:
    """Wraps `open` or `stat`, to use a refresh's new input in place of the old one.

    The log shows if the old file was still opened in another way.
    This is a class, since pathlib up to 3.10 would bind a function as a method.
    """

    def __init__(self, function: "Callable[..., Any]", swaps: "dict[str, str]") -> None:
        self._function = function
        self._swaps = swaps

    def __call__(self, *args: object, **kwargs: object) -> object:
        for name in kwargs.keys() & {"file", "path"}:
            kwargs[name] = self._swapped(kwargs[name])
        return self._function(*map(self._swapped, args[:1]), *args[1:], **kwargs)

    def _swapped(self, file: object) -> object:
        other = self._swaps.get(_in_workspace(file))
        return os.path.join(ROOT, other) if other else file
