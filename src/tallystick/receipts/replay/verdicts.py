"""Whether one number still holds, given what the run's reads and scripts give today."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from tallystick.calc import calculate
from tallystick.core.errors import TallyError
from tallystick.core.evidence import FolderEntry
from tallystick.core.facts import Calculated
from tallystick.core.numbers import Source
from tallystick.core.state import RunState
from tallystick.receipts.extract.numerals import Numeral
from tallystick.receipts.extract.quantities import Quantity
from tallystick.receipts.match.conversions import conversions
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.places import place_at
from tallystick.receipts.replay.calls import Replayed, Rerun, Skipped
from tallystick.receipts.replay.queries import Requeried
from tallystick.receipts.replay.reread import Reread
from tallystick.receipts.tracer import Traced
from tallystick.workspace.diff import stored_text
from tallystick.workspace.paths import PathRefused, Workspace

Verdict = Literal["holds", "stale", "unchecked", "untraced"]

_MOST_NAMED = 3
_MISSING = re.compile(r"No such file or directory: '(.+)'")
_FIGURES = re.compile(r"[\s0-9.,+-]+")


class NumberCheck(Struct, frozen=True):
    """`cause` says why a number is stale or unchecked. `caveats` are those of the receipt.

    `now` is what a query gives today in a stale number's place.
    """

    text: str
    where: str
    status: Verdict
    source: Source | None
    cause: str | None = None
    caveats: tuple[str, ...] = ()
    now: str | None = None


_Finding = tuple[Verdict, str] | None


class Verdicts:
    def __init__(
        self, state: RunState, home: Path, replayed: Replayed, started_at: float | None
    ) -> None:
        self._workspace = Path(state.started.workspace)
        self._home = home
        self._replayed = replayed
        self._final = {
            change.path: change.after
            for done in state.earlier + state.calls
            for change in done.outcome.changes
        }
        differing = {
            origin.detail
            for origin, now in replayed.reads.items()
            if isinstance(now, Reread) and not (now.is_same or now.generated)
        }
        requeried = (each for each in replayed.queries.values() if isinstance(each, Requeried))
        self.changed_files = replayed.edited.union(differing, *(now.changed for now in requeried))
        self._newer = sorted(
            path
            for path, at in replayed.times.items()
            if started_at and at > started_at and path not in self._final
            if not path.startswith(".git/")
        )
        self._recalculated: dict[Calculated, _Finding] = {}

    def check(self, traced: Traced) -> NumberCheck:
        number = traced.number
        findings = [
            finding
            for origin, quantity in traced.supports
            if (finding := self._check(origin, quantity, is_operand=origin is not traced.origin))
        ]
        otherwise: Verdict = "holds" if traced.origin else "untraced"
        # "stale" sorts before "unchecked".
        status, cause = min(findings) if findings else (otherwise, None)
        now = None
        again = self._replayed.queries.get(traced.origin) if traced.origin else None
        if status == "stale" and isinstance(again, Requeried):
            now = again.value_of(traced.quantity)
        caveats = tuple(number.caveats)
        return NumberCheck(number.text, number.where, status, number.source, cause, caveats, now)

    def _check(self, origin: Origin, quantity: Quantity, *, is_operand: bool) -> _Finding:
        if origin.calculated:
            if origin.calculated not in self._recalculated:
                self._recalculated[origin.calculated] = _recalculate(origin.calculated)
            return self._recalculated[origin.calculated]
        if origin.kind == "goal":
            return None
        replayed = self._replayed
        again = replayed.reads.get(origin) or replayed.queries.get(origin)
        match again or replayed.scripts.get(origin.position):
            case Requeried() as now:
                return None if now.bears_out(quantity) else ("stale", now.cause)
            case Skipped(cause=cause):
                return "unchecked", cause
            case Rerun() as now:
                return self._check_output(origin, quantity, now, is_operand)
            case Reread() as now:
                return self._check_file(origin, quantity, now, is_operand)
        return self._check_tool(origin, quantity)

    def _check_tool(self, origin: Origin, quantity: Quantity) -> _Finding:
        """What the file tools said can be checked. Other tools may have effects, or cost money."""
        if match := next(origin.find(quantity), None):
            place, _ = place_at(origin, match.start)
            if isinstance(place, FolderEntry):
                return self._check_size(place.path, int(match.value))
        return "unchecked", f"{origin.detail} is not asked again"

    def _check_size(self, name: str, size: int) -> _Finding:
        workspace = Workspace(self._workspace, self._home)
        with suppress(PathRefused, OSError):
            path = workspace.resolve(name)
            if path in self._final and path not in self._replayed.edited:
                return None
            if info := workspace.stat(path):
                return None if info.st_size == size else ("stale", f"{path} changed")
        return "stale", f"{name.removeprefix('./')} is gone"

    def _check_output(
        self, origin: Origin, quantity: Quantity, now: Rerun, is_operand: bool
    ) -> _Finding:
        if now.exit_code != now.ran.exit_code:
            if (missing := _MISSING.search(now.text)) and missing[0] not in origin.index.text:
                return "stale", f"{missing[1]} is gone"
            ending = "is stopped at a limit" if now.exit_code is None else f"exits {now.exit_code}"
            return "stale", self._blame(origin, f"{origin.detail} now {ending}")
        grew = (
            is_operand and not now.ran.truncated and _lines(now.text) != _lines(origin.index.text)
        )
        if grew or not _still_there(quantity, origin.index, Index(now.text)):
            return "stale", self._blame(origin, f"{origin.detail} now prints something else")
        return None

    def _check_file(
        self, origin: Origin, quantity: Quantity, now: Reread, is_operand: bool
    ) -> _Finding:
        """A figure quoted from a file holds while it stands there. A sum needs the whole file."""
        path = origin.detail
        if now.is_same:
            return None
        if now.text is None:
            return "stale", f"{path} is gone"
        is_there = _still_there(quantity, origin.index, Index(now.text, path))
        if now.generated:
            grew = is_operand and _lines(now.text) != _lines(origin.index.text)
            cause = self._blame(origin, f"{path} now comes out differently")
            return ("stale", cause) if grew or not is_there else None
        if not is_operand and (is_there or self._was_edited_out(origin, quantity)):
            return None
        return "stale", f"{path} changed"

    def _was_edited_out(self, origin: Origin, quantity: Quantity) -> bool:
        """By the run itself, which is no change."""
        path = origin.detail
        left = stored_text(self._home, self._workspace, path, self._final.get(path))
        return left is not None and not any(Index(left, path).find(quantity))

    def _blame(self, origin: Origin, effect: str) -> str:
        """What a script opened is not recorded, so this names the files that are newer."""
        suspects = sorted({*self.changed_files, *self._newer})
        context = " ".join((origin.detail, *_code(origin)))
        named = [path for path in suspects if path.rpartition("/")[2] in context]
        self.changed_files.update(named)
        suspects = named or suspects
        if not suspects:
            return effect
        more = f" and {len(suspects) - _MOST_NAMED} more" * (len(suspects) > _MOST_NAMED)
        return f"{', '.join(suspects[:_MOST_NAMED])}{more} changed"


def _code(origin: Origin) -> Iterable[str]:
    return (text for text, _ in origin.own_words)


def _recalculate(calculated: Calculated) -> _Finding:
    try:
        now = calculate(calculated.expression, digits=calculated.digits).text
    except TallyError as error:
        return "stale", f"{calculated.expression} now fails ({error})"
    return None if now == calculated.text else ("stale", f"{calculated.expression} now gives {now}")


def _lines(text: str) -> int:
    return text.strip().count("\n")


def _still_there(quantity: Quantity, before: Index, now: Index) -> bool:
    """The number must not just occur somewhere: a line with the same words must still have it."""
    converted = (each.quantity for each in conversions(quantity))
    forms = (quantity, *map(quantity.counted_in, before.scales), *converted)
    quantity = next((form for form in forms if form and any(before.find(form))), quantity)
    found = list(now.find(quantity))
    if not found:
        return False
    matches = list(before.find(quantity))
    exact = [match for match in matches if abs(match.value) == abs(quantity.numeral.value)]
    kept = {_words(now, match) for match in found}
    remaining = {_FIGURES.sub("", line) for line in now.text.split("\n")}
    wordings = (_words(before, match) for match in exact or matches)
    stands = [words in kept or words not in remaining for words in wordings]
    return all(stands) if exact else any(stands)


def _words(index: Index, match: Numeral) -> str:
    start, end = index.line_at(match.start, len(index.text))
    return _FIGURES.sub("", index.text[start:end])
