"""Which of the workspace's tables a goal is about, by the words that they share with it."""

import re
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from tallystick.core.errors import ToolError
from tallystick.steering.listing import Listing
from tallystick.tables.names import format_of, is_table_file
from tallystick.tables.results import ColumnSummary, TableSummary
from tallystick.tables.summary import describe
from tallystick.workspace.paths import Workspace

_MAX_FILES = 10
_MAX_UNNAMED_BYTES = 50 * 2**20
_MAX_TABLES = 3
# Words are compared by their first letters, so that "sale" finds "Sales".
_STEM_CHARS = 5
_COMMON = frozenset(
    "the and for are was what which how many much all any per with from that this column table "  # noqa: SIM905
    "sheet file data row value number total sum mean".split()
)


@dataclass(frozen=True, slots=True)
class Relevant:
    """The relevant tables, best first. `score` counts the goal's words that they contain.

    `is_named` is true if the goal names their file, or their sheet or place in a document.
    """

    tables: list[TableSummary]
    score: int = 0
    is_named: bool = False

    @property
    def columns(self) -> list[ColumnSummary]:
        return [column for table in self.tables for column in table.columns]


def data_files(listing: Listing) -> list[str]:
    return [path for path in listing.files if format_of(path) and "~$" not in path]


def relevant_tables(
    goal: str, listing: Listing, workspace: Workspace, stop: threading.Event
) -> Relevant:
    files = data_files(listing)
    named = [path for path in files if mentions(goal, path.rpartition("/")[2])]
    asked = stems(goal)
    for path in named:
        asked = (
            stems(re.sub(re.escape(path.rpartition("/")[2]), " ", goal, flags=re.IGNORECASE))
            & asked
        )
    found = _describe(named or _likely(files, listing, asked), workspace, stop)
    # A sheet that is named outweighs any words, and so does a document's "first" or "2nd" table.
    sheets = [table for table in found if _is_named_part(table, goal)]
    ranked = sorted(sheets or found, key=lambda table: -_score(table, asked))
    if not ranked:
        return Relevant([])
    chosen, covered = ranked[:1], _vocabulary(ranked[0]) & asked
    for table in ranked[1:]:
        is_other_file = named and all(_file(table) != _file(each) for each in chosen)
        adds = (_vocabulary(table) & asked) - covered
        if len(chosen) < _MAX_TABLES and (is_other_file or (adds and _can_join(table, chosen))):
            chosen.append(table)
            covered |= adds
    return Relevant(chosen, len(covered), bool(named or sheets))


def mentions(goal: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", goal, re.IGNORECASE) is not None


def names_by_place(table: TableSummary) -> list[str]:
    """Names for a document's table by its position, such as `table 2` and `second table`."""
    part = table.name.partition("#")[2]
    if not part.isdigit():
        return []
    ordinals = ("first", "second", "third", "fourth", "fifth")[int(part) - 1 : int(part)]
    return [f"table {part}", *(f"{each} table" for each in ordinals)]


def stems(text: str) -> set[str]:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    words = [word.removesuffix("s") for word in re.findall(r"[^\W\d_]{3,}", spaced)]
    return {
        word[:_STEM_CHARS] for word in words if word not in _COMMON and f"{word}s" not in _COMMON
    }


def _likely(files: list[str], listing: Listing, asked: set[str]) -> list[str]:
    """Describing takes time, so a large file or a document needs its name to be in the goal."""
    likely = [
        path
        for path in files
        if stems(path.rpartition(".")[0]) & asked
        or len(files) == 1
        or (is_table_file(path) and listing.size_of(path) <= _MAX_UNNAMED_BYTES)
    ]
    likely.sort(key=lambda path: -len(stems(path) & asked))
    return likely[:_MAX_FILES]


def _describe(files: list[str], workspace: Workspace, stop: threading.Event) -> list[TableSummary]:
    found: list[TableSummary] = []
    for path in files:
        with suppress(ToolError):
            tables = describe(path, workspace, stop=stop).tables
            # A single JSON object is a settings file, not a table.
            found += [each for each in tables if each.rows > (format_of(path) == "json")]
    for pattern in _series(found):
        with suppress(ToolError):
            # The glob comes first, so that a tie goes to all the months and not to January.
            found = describe(pattern, workspace, stop=stop).tables + found
    return found


def _series(tables: list[TableSummary]) -> list[str]:
    """Globs for files that have the same columns, and names that differ only in their digits."""
    groups: Counter[tuple[str, frozenset[str]]] = Counter()
    for table in tables:
        folder, slash, name = table.name.rpartition("/")
        groups[folder + slash + re.sub(r"\d[\d_-]*", "*", name), _columns(table)] += 1
    return [pattern for (pattern, _), count in groups.items() if count > 1 and "#" not in pattern]


def _is_named_part(table: TableSummary, goal: str) -> bool:
    part = table.name.partition("#")[2]
    if not part.isdigit():
        return bool(part) and mentions(goal, part) and part.casefold() not in _columns(table)
    return any(mentions(goal, each) for each in names_by_place(table))


def _score(table: TableSummary, asked: set[str]) -> float:
    """A word in a column's name counts for more than one in its values."""
    names = stems(" ".join([table.name, *(column.name for column in table.columns)]))
    has_numbers = any(column.type != "text" for column in table.columns)
    return len(_vocabulary(table) & asked) + len(names & asked) + 0.5 * has_numbers


def _vocabulary(table: TableSummary) -> set[str]:
    words = [
        table.name,
        *(word for column in table.columns for word in (column.name, *column.usual)),
    ]
    return stems(" ".join(word for word in words if len(word) < 60))


def _can_join(table: TableSummary, others: list[TableSummary]) -> bool:
    return any(
        _columns(table) & _columns(each) and _columns(table) != _columns(each) for each in others
    )


def _columns(table: TableSummary) -> frozenset[str]:
    return frozenset(column.name.casefold() for column in table.columns)


def _file(table: TableSummary) -> str:
    return table.name.partition("#")[0]
