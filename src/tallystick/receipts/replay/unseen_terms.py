"""A sum of search hits, or of one figure from each of several files, may have more terms by now.

Which lines and files belong in it was the model's choice, so that can't be worked out again.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from posixpath import splitext

from tallystick.core.files import FileRead
from tallystick.core.messages import FinishedCall, facts_of
from tallystick.core.wording import listed
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.readings import CurrentSource
from tallystick.workspace.names import join, split
from tallystick.workspace.paths import PathRefused, Workspace


class UnseenTerms:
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

    def behind(self, traced: Traced) -> str:
        """Why the number can't be said to hold, or nothing."""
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
        return len(set.intersection(*({*now.lines_with(each)} for each in words))) > len(then.lines)

    def _newer_files(self, folder: str) -> list[str]:
        """Those that have changed since the run, and that it neither read nor wrote."""
        with suppress(PathRefused, OSError):
            return sorted(
                path
                for name, info in self._workspace.entries(folder)
                if self._started_at and info.st_mtime > self._started_at
                if (path := join(folder, name)) not in self._accounted_for
            )
        return []


def _terms(traced: Traced) -> Iterator[Origin]:
    """The source of each term, if the number is a sum."""
    is_sum = traced.formula is not None and " + " in traced.formula.template
    for leaf in traced.leaves:
        assert leaf.match
        if leaf.match.origin.calculated and "+" in leaf.match.origin.detail:
            yield from (source for source, _ in leaf.basis.operands)
        elif is_sum:
            yield leaf.match.origin
