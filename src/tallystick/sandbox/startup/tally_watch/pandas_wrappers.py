"""Wrapping the pandas functions that silently drop, repeat or misread a script's rows."""

import sys

from .records import MOST_RECORDS, count, is_in_script, log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_FEW_COLUMNS = 5
_MOST_COLUMNS = 10
_MOST_GROUPS = 20
_MOST_MERGES = 5
_MOST_MERGED_ROWS = 50_000
_MOST_CELLS = 500_000


def watch_pandas() -> None:
    """Called at each opened file: no audit event marks the end of an import of pandas."""
    pandas: Any = sys.modules.get("pandas")
    if not hasattr(pandas, "read_csv"):
        return
    frame = getattr(pandas, "DataFrame", None)
    for owner, name, check in (
        (pandas, "to_numeric", _check_coercion),
        (pandas, "to_datetime", _check_dates),
        (pandas, "merge", _check_merge),
        (pandas, "concat", _check_concat),
        (frame, "merge", _check_merge),
        (frame, "join", _check_merge),
        (frame, "dropna", _check_dropna),
        (frame, "drop_duplicates", _check_drop_duplicates),
    ):
        function = getattr(owner, name, None)
        if function and not hasattr(function, "_is_watched"):
            setattr(owner, name, _watched(function, check, pandas.__file__))


def _watched(function: "Any", check: "Callable[..., None]", pandas_file: str) -> object:
    def watched(*args: object, **kwargs: object) -> object:
        result = function(*args, **kwargs)
        try:
            check(result, args, kwargs)
        except Exception:  # Arguments that a check doesn't expect must not fail the script.
            return result
        return result

    # Pickle finds a function by its name, and a warning cites the first line outside pandas.
    wrapper = sys.modules["functools"].update_wrapper(watched, function)
    wrapper.__module__, wrapper._is_watched = "pandas", True
    wrapper.__code__ = wrapper.__code__.replace(co_filename=f"{pandas_file} (watched)")
    return wrapper


def _is_called_by_script() -> bool:
    """Whether the script itself, and not a library, called the function that is being checked."""
    return is_in_script(sys._getframe(3))


def _check_coercion(result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]") -> None:
    """`errors="coerce"` drops values as silently as `except: pass` does."""
    given = args[0]
    if kwargs.get("errors") != "coerce":
        return
    if isinstance(given, str):  # `apply` passes the values one by one.
        lost = [given] if sys.modules["pandas"].isna(result) else []
    else:
        lost = given[given.notna() & result.isna()][:MOST_RECORDS]
    for value in lost:
        log("skipped", f"could not convert {str(value)!r}"[:200])


def _check_dates(result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]") -> None:
    """`format="mixed"` reads 02/05/2025 as February, and 13/05/2025 beside it as May."""
    _check_coercion(result, args, kwargs)
    if kwargs.get("format") == "mixed" and hasattr(result, "dt") and hasattr(args[0], "str"):
        parts = args[0].astype(str).str.extract(r"^\s*(\d\d?)[./-](\d\d?)[./-]\d").astype(float)
        is_clear = parts[0] != parts[1]
        day_first = args[0][is_clear & (parts[0] == result.dt.day)]
        month_first = args[0][is_clear & (parts[0] == result.dt.month)]
        if len(day_first) and len(month_first):
            log("swapped", f"{day_first.iloc[0]} and {month_first.iloc[0]}"[:200])


def _check_merge(result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]") -> None:
    """Looking rows up in a smaller table should not make more of them."""
    is_lookup = len(args) == 2 and kwargs.get("how", "inner") in ("inner", "left")
    if is_lookup and len(result) > len(args[0]) >= len(args[1]):
        log("repeated", f"{len(args[0])} became {len(result)}")
    if (
        _is_called_by_script()
        and len(result) <= _MOST_MERGED_ROWS
        and count("merge") <= _MOST_MERGES
    ):
        for side in args[:2]:
            _log_inflated_sums(result, side)


def _log_inflated_sums(merged: "Any", side: "Any") -> None:
    """Logs each sum that the merge's repeated rows make wrong, in case the script prints it."""
    own = [name for name in side.columns if name in merged.columns]
    once = merged.drop_duplicates(own)
    if len(once) == len(merged) or side.duplicated(own).any():
        return
    figures = once[own].select_dtypes("number").columns
    # A script often joins in order to group by a label of the other table. If most rows are
    # repeated, though, this side is a list to look things up in.
    grouped = merged if len(merged) < 2 * len(once) else merged[own]
    texts = grouped.select_dtypes(exclude="number").columns
    labels = sorted(texts, key=lambda name: name not in own)[:_MOST_COLUMNS]
    amounts = [
        name for name in figures[:_MOST_COLUMNS] if not once[name].abs().eq(float("inf")).any()
    ]
    sums = [[each[amounts].sum().to_frame().T for each in (merged, once)]]
    for label in (name for name in labels if 1 < merged[name].nunique() <= _MOST_GROUPS):
        frames = merged, once if label in own else merged.drop_duplicates([*own, label])
        sums.append([each.groupby(label, observed=True)[amounts].sum() for each in frames])
    for wrong, right in sums:
        for name in amounts:
            for at in range(len(wrong)):
                pair = [_plain(each[name].iloc[at]) for each in (wrong, right)]
                # A short number would be printed by chance.
                if pair[0] != pair[1] and len(pair[0].replace(".", "").strip("-0")) > 3:
                    log("inflated", f"{pair[0]} {pair[1]} {name}")


def _plain(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _check_concat(result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]") -> None:
    """Logs rows that several parts share, as exports with overlapping periods do."""
    parts = args[0]
    if not (_is_called_by_script() and isinstance(parts, (list, tuple))):
        return
    is_small = result.size <= _MOST_CELLS and count("concat") <= _MOST_MERGES
    if is_small and len(result.columns) > 2 and not (kwargs.get("axis") or "keys" in kwargs):
        # An index with a name is a column of the file, such as its dates.
        rows = result.reset_index(drop=not any(result.index.names))
        part_of_row = [at for at, part in enumerate(parts) for _ in range(len(part))]
        within = rows.assign(_part=part_of_row).duplicated().sum()
        if (shared := int(rows.duplicated().sum() - within)) > 0:
            log("overlapping", f"{shared:,} of {len(result):,}")


def _check_dropna(result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]") -> None:
    """With no `subset`, a gap in any column of a wide table takes the whole row out."""
    if not _is_called_by_script():
        return
    if "subset" in kwargs and kwargs.get("how", "any") == "any" and result is not None:
        # A row with hardly any cells is a note or a blank line, so dropping it loses nothing.
        rows = args[0][args[0].notna().mean(axis=1) > 0.5]
        # Dropping a total row loses nothing either. Its label is missing here, so the total words
        # of `tables` don't help, and that package's arithmetic can't be imported into a script's
        # Python.
        figures = rows.select_dtypes("number")
        is_total = ((2 * figures - figures.sum()).abs().lt(1e-6) & figures.ne(0)).any(axis=1)
        rows = rows[~is_total] if len(rows) > 3 and is_total.sum() == 1 else rows
        subset = kwargs["subset"]
        for name in [subset] if isinstance(subset, str) else subset:
            if (gaps := int(rows[name].isna().sum())) > len(rows) / 20:
                log("dropped_for_gaps", f"{gaps:,} {name}")
    elif len(args) == 1 and not kwargs and len(args[0].columns) > _FEW_COLUMNS:
        kept, filled = len(result), int(args[0].notna().sum(axis=1).gt(1).sum())
        if kept < filled * 0.99:
            log("dropped", f"{filled - kept:,} of {filled:,}")


def _check_drop_duplicates(
    result: "Any", args: "tuple[Any, ...]", kwargs: "dict[str, Any]"
) -> None:
    """Dropping over a quarter of the rows suggests that they are real rows that look alike."""
    is_whole_table = len(args) == 1 and not kwargs and len(args[0].columns) > _FEW_COLUMNS
    if _is_called_by_script() and is_whole_table and len(result) < 0.75 * len(args[0]):
        log("deduplicated", f"{len(args[0]) - len(result):,} of {len(args[0]):,}")
