"""Files added or changed since a run, which may hold more terms of a sum, or later figures.

The model chose which files and lines to read, so such a number can only be called unchecked.
"""

import re
import stat
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from posixpath import splitext

from tallystick.core.files import FileRead
from tallystick.core.messages import FinishedCall, facts_of
from tallystick.core.wording import listed, quoted
from tallystick.receipts.extract.dates import PERIOD
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import AMENDS, FILLER_WORDS, VOIDS, any_of
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.rows import FIGURE
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.context.new_text import NewText
from tallystick.receipts.replay.current_value import places_behind
from tallystick.receipts.replay.findings import CurrentSource
from tallystick.receipts.replay.sources.reread import grid_of
from tallystick.receipts.replay.sources.source_files import is_search
from tallystick.tables.names import is_table_file
from tallystick.workspace.names import is_hidden, join, split
from tallystick.workspace.paths import PathRefused, Workspace

_MOST_FILES = 50
_CHARS = 50_000
"""The most new files that are read in a folder, and the most characters read from each."""


class NewerFiles:
    """`own` are the files that the run wrote. Without `started_at`, no file counts as newer."""

    def __init__(
        self,
        calls: Sequence[FinishedCall],
        workspace: Workspace,
        started_at: float | None,
        own: Collection[str],
        now_of: Callable[[Origin], CurrentSource],
    ) -> None:
        self._now_of = now_of
        self._workspace = workspace
        self._started_at = started_at
        self._accounted_for = {*own, *(each.path for each in facts_of(calls, FileRead))}
        self._newer_in = cache(self._newer_files)
        self._companions = cache(self._find_companions)
        self._text_of = cache(self._read)
        self._new_text = cache(lambda path: NewText("", self._text_of(path)))

    def related(self, traced: Traced, goal: str) -> str:
        """A doubt if a new file looks like a later version or a companion of the number's sources.

        There is none if the words single a source out, as `March` does `march-sales.csv`.
        """
        said = traced.claim.around | terms(goal)
        # A glob picks up new files automatically.
        origins = (each for each in traced.origins if not each.evidence.listings)
        paths = frozenset(path for each in origins for path in each.inputs)
        found = [
            newer
            for newer, alike in self._companions(paths)
            if not any(split(e)[1] in goal or said & _name(e) - _name(newer) for e in alike)
        ]
        return f"{listed(found, most=3)} may replace or add to its source" if found else ""

    def _find_companions(self, paths: frozenset[str]) -> list[tuple[str, list[str]]]:
        """Each newer file that is like some of these paths, with those paths."""
        found = []
        for newer in [each for each in self.beside(paths) if each not in paths][:_MOST_FILES]:
            beside = sorted(each for each in paths if split(each)[0] == split(newer)[0])
            found.append((newer, self._alike(newer, beside)))
        return [(newer, alike) for newer, alike in found if alike]

    def _alike(self, newer: str, paths: list[str]) -> list[str]:
        """The paths named like the new file, or else those with its header if there are several."""
        same_kind = [each for each in paths if is_table_file(each) == is_table_file(newer)]
        if named := [each for each in same_kind if _have_like_names(each, newer)]:
            return named
        if len(same_kind) < 2 or not is_table_file(newer):
            return []
        header = self._text_of(newer).lines[0]
        headed = [each for each in same_kind if self._text_of(each).lines[0] == header]
        return headed if len(headed) > 1 else []

    def beside(self, paths: Iterable[str]) -> list[str]:
        """All the newer files in the folders of these paths."""
        folders = sorted({split(path)[0] for path in paths})
        return [each for folder in folders for each in self._newer_in(folder)]

    def amending(self, traced: Traced, goal: str) -> str:
        """A doubt if a new file beside the source mentions the figure, or matches its search."""
        sources = {each.detail for each in traced.origins}
        for claim, origin, numeral in places_behind(traced):
            beside = self._newer_in(split(origin.detail)[0]) if origin.kind == "file" else []
            newer = [each for each in beside[:_MOST_FILES] if each not in sources]
            cell = origin.grid.cell_of(numeral) if newer else None
            if cell and (
                doubt := self._amended_in(newer, origin, cell, claim.around | terms(goal))
            ):
                return doubt
        return ""

    def _amended_in(self, paths: list[str], origin: Origin, cell: Cell, said: Terms) -> str:
        for path in paths:
            line = "" if is_table_file(path) else self._new_text(path).about(cell, said)
            if line and (FIGURE.search(line) or any_of(AMENDS, VOIDS).search(line)):
                return f"{path} is newer than the run, and says {quoted(line)}"
            if is_search(origin) and _lines_with_all(self._text_of(path), cell.row.terms):
                return f"{path} is newer than the run, and has a line like its own"
        return ""

    def later_than(self, traced: Traced, goal: str) -> str:
        """A doubt if a new file's name differs from its source's only by a date or a number.

        There is none if the goal asked for that source by name.
        """
        found = [
            newer
            for path in sorted({path for each in traced.origins for path in each.paths})
            if split(path)[1] not in goal
            for newer in self._newer_in(split(path)[0])
            if newer != path and _undated(newer) == _undated(path)
        ]
        return f"{listed(found)} may be the latest by now" if found else ""

    def with_more_terms(self, traced: Traced) -> str:
        """A doubt if the number sums search hits, or one figure from each of several files."""
        terms = [each for each in _terms(traced) if each.kind == "file"]
        if len(terms) < 2:
            return ""
        files = {each.detail: each for each in terms}
        kinds = Counter((split(path)[0], splitext(path)[1]) for path in files)
        found = [
            path
            for (folder, suffix), count in kinds.items()
            for path in self._newer_in(folder)
            if (self._has_more_hits(files[path]) if path in files else count > 1)
            and path.endswith(suffix)
        ]
        return f"{listed(found)} may hold more terms of this sum by now" if found else ""

    def _has_more_hits(self, search: Origin) -> bool:
        """Whether more lines have the words that all the search's hits had."""
        then, now = search.grid, self._now_of(search).grid
        words = frozenset.intersection(*(then.row(at).terms for at in range(len(then.lines))))
        if now is None or not words:
            return now is not None
        return len(_lines_with_all(now, words)) > len(then.lines)

    def _read(self, path: str) -> Grid:
        with (
            suppress(PathRefused, OSError),
            self._workspace.open(self._workspace.resolve(path)) as file,
        ):
            return grid_of(file, path, _CHARS)
        return Grid.of([])

    def _newer_files(self, folder: str) -> list[str]:
        """The folder's files that changed since the run, and that it neither read nor wrote."""
        with suppress(PathRefused, OSError):
            return sorted(
                path
                for name, info in self._workspace.entries(folder)
                if self._started_at and max(info.st_mtime, info.st_ctime) > self._started_at
                if stat.S_ISREG(info.st_mode) and not is_hidden(name)
                if (path := join(folder, name)) not in self._accounted_for
            )
        return []


def _name(path: str) -> Terms:
    return terms(splitext(split(path)[1])[0])


def _have_like_names(one: str, other: str) -> bool:
    shared = _name(one) & _name(other) - FILLER_WORDS
    return any(map(str.isalpha, shared)) or _undated(one) == _undated(other)


def _lines_with_all(grid: Grid, words: Terms) -> set[int]:
    return set.intersection(*({*grid.lines_with(each)} for each in words)) if words else set()


def _undated(path: str) -> str:
    return PERIOD.sub("", re.sub(r"[\W\d_]+", " ", path).title()).replace(" ", "")


def _terms(traced: Traced) -> Iterator[Origin]:
    """The source of each term, if the number is a sum."""
    is_sum = traced.formula is not None and " + " in traced.formula.template
    for leaf in traced.leaves:
        assert leaf.match
        if leaf.match.origin.calculated and "+" in leaf.match.origin.detail:
            yield from (source for source, _ in leaf.basis.operands)
        elif is_sum:
            yield leaf.match.origin
