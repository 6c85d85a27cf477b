"""A source that still has a number's digits, but no longer what the answer says of them."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from tallystick.core.evidence import FileVersion
from tallystick.core.facts import Queried
from tallystick.receipts.check.units import currency_codes, currency_names, currency_of
from tallystick.receipts.extract.layout import Claim
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.value_ranges import scales_named
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.operands import FIRM
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.inputs import is_current, naming
from tallystick.receipts.replay.readings import CurrentSource
from tallystick.receipts.replay.reread import grid_of
from tallystick.workspace.paths import PathRefused, Workspace
from tallystick.workspace.store import Store

_NAME = re.compile(r"\b[^\W\d_a-z][^\W\d_]{2,}")
_DATA = re.compile(r"[0-9][.,\t;|][0-9]|[\t;|]\W*[0-9]|(?<![0-9])[0-9]{1,3}\W*$")
_HEADER = re.compile(r"\D++(?:(?:19|20)\d\d\D*+)*+")
_BESIDE_A_FIGURE = re.compile(r"([^\w\s,;.]|\b[A-Z]{3}) ?(?=\d)|(?<=\d) ?([^\w\s,;.]|[A-Z]{3}\b)")
_WORD = re.compile(r"[^\s\d,;]+")


class Wording:
    """What a source says apart from its figures, with the `remarks` that came with it.

    A currency or a scale may be lost from any line. A new one counts only if it is stated in a
    title or beside a figure, since a new row may well be called `Euro Parts` or `401(k)`.
    """

    def __init__(self, grid: Grid, remarks: Sequence[str] = ()) -> None:
        self._grid = grid
        self._remarks = remarks

    @cached_property
    def scales(self) -> set[int]:
        return self._grid.scales | self.stated_scales

    @cached_property
    def currencies(self) -> set[str]:
        return currency_codes(currency_names(self._words)) | self.stated_currencies

    @cached_property
    def stated_scales(self) -> set[int]:
        return scales_named(" ".join([*self._remarks, self._titles]))

    @cached_property
    def stated_currencies(self) -> set[str]:
        marks = {"".join(each) for each in _BESIDE_A_FIGURE.findall(self._grid.index.text)}
        return currency_codes(currency_names(" ".join([*self._remarks, self._titles, *marks])))

    @cached_property
    def names(self) -> Terms:
        """The words with a capital in its titles."""
        return terms(" ".join({*_NAME.findall(self._titles)})) - FILLER_WORDS

    @cached_property
    def terms(self) -> Terms:
        return terms(self._words)

    @cached_property
    def _words(self) -> str:
        return " ".join({*_WORD.findall(self._grid.index.text), *self._grid.names})

    @cached_property
    def _titles(self) -> str:
        """With its headers. A row's label speaks only for its own row."""
        lines = [] if self._grid.result_rows else self._grid.lines
        titles = (line for line in lines if _HEADER.fullmatch(line) or not _DATA.search(line))
        return "\n".join([*titles, *self._grid.names])


class Rewording:
    """`own` are the files that are as the run left them."""

    def __init__(
        self,
        workspace: Workspace,
        home: Path,
        own: Collection[str],
        now_of: Callable[[Origin], CurrentSource],
    ) -> None:
        self._workspace = workspace
        self._store = Store.of(home, Path(workspace.root))
        self._own = own
        self._now_of = now_of
        self._versions = cache(self._then_and_now)
        self._of_file = cache(self._file_then_and_now)

    def behind(self, traced: Traced) -> str:
        """The change that took the number's meaning, as when a bill is replaced by another."""
        for leaf in traced.leaves:
            assert leaf.match
            for cause, then, now in self._versions(leaf.match.origin):
                if any(_has_lost_its_meaning(each.claim, then, now) for each in {leaf, traced}):
                    return cause
        return ""

    def _then_and_now(self, origin: Origin) -> list[tuple[str, Wording, Wording]]:
        """For the source itself, and for each changed file that a script opened."""
        files = origin.evidence.files if origin.evidence and origin.kind == "script" else ()
        found = [(naming([each.path]), *both) for each in files if (both := self._of_file(each))]
        if origin.kind in FIRM or origin.detail in self._own:
            return found
        if (now := self._now_of(origin)).grid is None:
            return found
        declared = origin.evidence.currencies if origin.evidence and origin.kind == "query" else ()
        queries = origin.done.facts(Queried) if origin.done else []
        remarks = [*declared, *(note for each in queries for note in each.notes)]
        return [*found, (now.cause, Wording(origin.grid, remarks), Wording(now.grid, now.remarks))]

    def _file_then_and_now(self, file: FileVersion) -> tuple[Wording, Wording] | None:
        """None unless it has changed, and the snapshots still hold what it was."""
        if file.path in self._own or is_current(file, self._workspace):
            return None
        with (
            suppress(PathRefused, OSError),
            self._store.open_version(file.version) as then,
            self._workspace.open(self._workspace.resolve(file.path)) as now,
        ):
            return Wording(grid_of(then, file.path)), Wording(grid_of(now, file.path))
        return None


def _has_lost_its_meaning(claim: Claim, then: Wording, now: Wording) -> bool:
    """It is in another currency or scale by now, or a name that stands beside it is gone."""
    said = currency_codes(currency_of(claim.quantity))
    was_right = not (then.currencies and said.isdisjoint(then.currencies))
    differs = then.currencies - now.currencies or now.stated_currencies - then.currencies
    if said and was_right and differs and said.isdisjoint(now.currencies):
        return True
    is_rescaled = then.scales - now.scales or (now.stated_scales and not then.scales)
    if is_rescaled and not claim.quantity.numeral.percent:
        return True
    named = terms(" ".join(_NAME.findall(claim.sentence.text))) & claim.near
    return bool(named & then.names - now.terms)
