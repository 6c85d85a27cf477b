"""Runs inside a script's Python, and logs the files that it opens and the values that it drops.

This is for the receipt, and is no guard: a script could write to the log itself. The script's
Python may be as old as 3.8, and only what it has already loaded is imported.
"""

import builtins
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

_MOST_RECORDS = 5000
_FEW_COLUMNS = 5
_MOST_COLUMNS = 10
_MOST_GROUPS = 20
_MOST_MERGES = 5
_MOST_MERGED_ROWS = 50_000
_MOST_CELLS = 500_000
_MOST_PROFILED_EVENTS = 500_000
_counts: "dict[str, int]" = {}
_seen: "set[str]" = set()
_LOG, _ROOT, _SCRIPT, _LINES, _GUARDS, _SWAPS = (
    os.environ.get(f"TALLY_WATCH_{name}", "")
    for name in ("LOG", "ROOT", "SCRIPT", "LINES", "GUARDS", "SWAPS")
)


def start() -> None:
    if _SWAPS:
        names = _SWAPS.split("\n")
        _swap_files({names[at]: names[at + 1] for at in range(0, len(names), 2)})
    sys.addaudithook(_audit)
    if _LINES:
        sys.settrace(_trace_call)


def _log(kind: str, text: str) -> None:
    """`kind` is a field of `Observed`. Each has its own limit, so a flood can't hide another."""
    if _count(kind) <= _MOST_RECORDS:
        try:
            log = os.open(_LOG, os.O_WRONLY | os.O_APPEND)
        except OSError:
            return
        os.write(log, f"{kind} {text}\0".encode("utf-8", "replace"))
        os.close(log)


def _count(what: str) -> int:
    """How often this has been counted, this time included."""
    _counts[what] = _counts.get(what, 0) + 1
    return _counts[what]


def _in_workspace(path: object) -> str:
    if not isinstance(path, (str, bytes, os.PathLike)):
        return ""
    try:
        full = os.path.abspath(os.fsdecode(path)) + os.sep
    except OSError:  # The current folder has been removed.
        return ""
    return (full[len(_ROOT) + 1 : -1] or ".") if full.startswith(_ROOT + os.sep) else ""


def _audit(event: str, args: "tuple[Any, ...]") -> None:
    if event == "open" and args[0] != _LOG:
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
        _log(kind, path)
        if _GUARDS and kind == "read" and not path.endswith(".py"):
            sys.setprofile(sys.getprofile() or _profile_guard)
    _watch_pandas()


def _trace_call(frame: "FrameType", event: str, _: object) -> "Callable[..., Any] | None":
    """Tracing is slow, so it is on only for a script that has a silent `except`."""
    if not frame.f_code.co_filename.endswith(_SCRIPT):
        return None
    frame.f_trace_lines = False
    return _trace_exception


def _trace_exception(frame: "FrameType", event: str, arg: "Any") -> "Callable[..., Any]":
    is_silenced = event == "exception" and str(frame.f_lineno) in _LINES.split()
    if is_silenced and not issubclass(arg[0], (StopIteration, GeneratorExit, ImportError)):
        _log("skipped", f"{arg[0].__name__}: {arg[1]}"[:200])
    return _trace_exception


def _profile_guard(frame: "FrameType", event: str, function: "Any") -> None:
    """Logs an amount such as `268,5` that the script skips because `isdigit()` is false for it.

    Profiling slows every call, so it starts when a file is read, and gives up on a long script.
    """
    if _count("profiled") > _MOST_PROFILED_EVENTS:
        sys.setprofile(None)
    if event != "c_call" or function.__name__ not in ("isdigit", "isdecimal", "isnumeric"):
        return
    if frame.f_code.co_filename.endswith(_SCRIPT) and str(frame.f_lineno) in _GUARDS.split():
        text = str(function.__self__)
        figure = text.lstrip("$€£(-+ ")
        # Digits after another kind of mark make it a date, a time or an id.
        rest = figure.lstrip("0123456789,. ")
        if figure[:1].isdigit() and not (text.isdigit() or any(map(str.isdigit, rest))):
            _log("skipped", f"{function.__name__}() is false for {text!r}"[:200])


def _watch_pandas() -> None:
    """No event ends an import, but pandas opens a few more files once it has its readers."""
    pandas: Any = sys.modules.get("pandas")
    if not hasattr(pandas, "read_csv"):
        return
    for owner, name, check in (
        (pandas, "to_numeric", _check_coercion),
        (pandas, "to_datetime", _check_dates),
        (pandas, "merge", _check_merge),
        (pandas, "concat", _check_concat),
        (getattr(pandas, "DataFrame", None), "merge", _check_merge),
        (getattr(pandas, "DataFrame", None), "join", _check_merge),
        (getattr(pandas, "DataFrame", None), "dropna", _check_dropna),
        (getattr(pandas, "DataFrame", None), "drop_duplicates", _check_duplicates),
    ):
        function = getattr(owner, name, None)
        if function and not hasattr(function, "_is_watched"):
            setattr(owner, name, _disguised(_watched(function, check), function, pandas.__file__))


def _watched(function: "Callable[..., Any]", check: "Callable[..., None]") -> "Callable[..., Any]":
    def watched(*args: object, **kwargs: object) -> object:
        result = function(*args, **kwargs)
        try:
            check(result, args, kwargs)
        except Exception:  # Arguments that a check doesn't expect must not fail the script.
            return result
        return result

    return watched


def _disguised(wrapper: "Any", function: "Callable[..., Any]", pandas_file: str) -> object:
    """Pickle finds a function by its name, and a warning cites the first line outside pandas."""
    sys.modules["functools"].update_wrapper(wrapper, function)
    wrapper.__module__, wrapper._is_watched = "pandas", True
    wrapper.__code__ = wrapper.__code__.replace(co_filename=f"{pandas_file} (watched)")
    return wrapper


def _check_coercion(result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]") -> None:
    """`errors="coerce"` drops values as silently as `except: pass` does."""
    given = args[0]
    if kwargs.get("errors") != "coerce":
        return
    if isinstance(given, str):  # `apply` passes the values one by one.
        lost = [given] if sys.modules["pandas"].isna(result) else []
    else:
        lost = given[given.notna() & result.isna()][:_MOST_RECORDS]
    for value in lost:
        _log("skipped", f"could not convert {str(value)!r}"[:200])


def _check_dates(result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]") -> None:
    """`format="mixed"` reads 02/05/2025 as February, and 13/05/2025 beside it as May."""
    _check_coercion(result, args, kwargs)
    if kwargs.get("format") == "mixed" and hasattr(result, "dt") and hasattr(args[0], "str"):
        parts = args[0].astype(str).str.extract(r"^\s*(\d\d?)[./-](\d\d?)[./-]\d").astype(float)
        is_clear = parts[0] != parts[1]
        day_first = args[0][is_clear & (parts[0] == result.dt.day)]
        month_first = args[0][is_clear & (parts[0] == result.dt.month)]
        if len(day_first) and len(month_first):
            _log("swapped", f"{day_first.iloc[0]} and {month_first.iloc[0]}"[:200])


def _check_merge(result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]") -> None:
    """Looking rows up in a smaller table should not make more of them."""
    is_lookup = len(args) == 2 and kwargs.get("how", "inner") in ("inner", "left")
    if is_lookup and len(result) > len(args[0]) >= len(args[1]):
        _log("repeated", f"{len(args[0])} became {len(result)}")
    if _is_own_call() and len(result) <= _MOST_MERGED_ROWS and _count("merge") <= _MOST_MERGES:
        for side in args[:2]:
            _log_inflated_sums(result, side)


def _check_concat(result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]") -> None:
    """Exports whose periods overlap have rows in common. Those alike within one don't count."""
    parts = args[0]
    if not (_is_own_call() and isinstance(parts, (list, tuple))):
        return
    is_small = result.size <= _MOST_CELLS and _count("concat") <= _MOST_MERGES
    if is_small and len(result.columns) > 2 and not (kwargs.get("axis") or "keys" in kwargs):
        # An index with a name is a column of the file, such as its dates.
        rows = result.reset_index(drop=not any(result.index.names))
        part_of_row = [at for at, part in enumerate(parts) for _ in range(len(part))]
        within = rows.assign(_part=part_of_row).duplicated().sum()
        if (shared := int(rows.duplicated().sum() - within)) > 0:
            _log("overlapping", f"{shared:,} of {len(result):,}")


def _log_inflated_sums(merged: "Any", side: "Any") -> None:
    """Repeating a side's rows is often meant. Adding up the repeated amounts seldom is."""
    own = [name for name in side.columns if name in merged.columns]
    once = merged.drop_duplicates(own)
    if len(once) == len(merged) or side.duplicated(own).any():
        return
    figures = once[own].select_dtypes("number").columns
    labels = [name for name in own[:_MOST_COLUMNS] if name not in figures]
    # A price list is looked up so that each price counts once for every sale.
    amounts = [
        name
        for name in figures[:_MOST_COLUMNS]
        if not any(word in str(name).lower() for word in ("price", "rate", "unit"))
        and not once[name].abs().eq(float("inf")).any()
    ]
    sums = [[each[amounts].sum().to_frame().T for each in (merged, once)]]
    for label in (name for name in labels if 1 < once[name].nunique() <= _MOST_GROUPS):
        sums.append([each.groupby(label, observed=True)[amounts].sum() for each in (merged, once)])
    for wrong, right in sums:
        for name in amounts:
            for at in range(len(wrong)):
                pair = [_plain(each[name].iloc[at]) for each in (wrong, right)]
                # A short number would be printed by chance.
                if pair[0] != pair[1] and len(pair[0].replace(".", "").strip("-0")) > 3:
                    _log("inflated", f"{pair[0]} {pair[1]} {name}")


def _plain(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _is_own_call() -> bool:
    """Whether the script itself, and not a library, called the function that is being checked."""
    return sys._getframe(3).f_code.co_filename.endswith(_SCRIPT)


def _check_dropna(result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]") -> None:
    """With no `subset`, a gap in any column of a wide table takes the whole row out."""
    if not _is_own_call():
        return
    if "subset" in kwargs and kwargs.get("how", "any") == "any" and result is not None:
        # A row with hardly any cells is a note or a blank line, and no loss.
        rows = args[0][args[0].notna().mean(axis=1) > 0.5]
        subset = kwargs["subset"]
        for name in [subset] if isinstance(subset, str) else subset:
            if (gaps := int(rows[name].isna().sum())) > len(rows) / 20:
                _log("dropped_for_gaps", f"{gaps:,} {name}")
    elif len(args) == 1 and not kwargs and len(args[0].columns) > _FEW_COLUMNS:
        kept, filled = len(result), int(args[0].notna().sum(axis=1).gt(1).sum())
        if kept < filled * 0.99:
            _log("dropped", f"{filled - kept:,} of {filled:,}")


def _check_duplicates(result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]") -> None:
    """A few rows may have been exported twice. If it is a quarter, rows are simply alike."""
    is_whole_table = len(args) == 1 and not kwargs and len(args[0].columns) > _FEW_COLUMNS
    if _is_own_call() and is_whole_table and len(result) < 0.75 * len(args[0]):
        _log("deduplicated", f"{len(args[0]) - len(result):,} of {len(args[0]):,}")


def _swap_files(swaps: "dict[str, str]") -> None:
    """For a refresh with another input. The log shows if the old file was still opened."""

    def swapping(function: "Callable[..., Any]") -> "Callable[..., Any]":
        def swapped(file: object, *args: object, **kwargs: object) -> object:
            other = swaps.get(_in_workspace(file))
            return function(os.path.join(_ROOT, other) if other else file, *args, **kwargs)

        return swapped

    for module, name in ((builtins, "open"), (io, "open"), (os, "stat")):
        setattr(module, name, swapping(getattr(module, name)))
