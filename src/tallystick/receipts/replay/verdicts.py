"""Whether one number still holds, given what the run's reads and scripts give today."""

import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from tallystick.core.evidence import FileVersion, FolderEntry, Place
from tallystick.core.files import FileRead
from tallystick.core.messages import facts_of
from tallystick.core.numbers import Source
from tallystick.core.state import RunState
from tallystick.receipts.extract.authored import Written
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.calls import Replayed, Rerun, Skipped
from tallystick.receipts.replay.changed_meaning import ChangedMeaning
from tallystick.receipts.replay.current_value import CurrentValues, exact_value
from tallystick.receipts.replay.formats import Style, rewritten
from tallystick.receipts.replay.input_files import InputFiles
from tallystick.receipts.replay.inputs import changed_inputs, is_current, naming
from tallystick.receipts.replay.newer_files import NewerFiles
from tallystick.receipts.replay.overtaken import Overtaken
from tallystick.receipts.replay.readings import CurrentSource, Reading, worst_of
from tallystick.receipts.replay.reports import EditedReport
from tallystick.receipts.tracer import Tracer
from tallystick.workspace.diff import stored_text
from tallystick.workspace.paths import PathRefused, Workspace

Verdict = Literal["holds", "stale", "unchecked", "untraced"]

_MISSING = re.compile(r"No such file or directory: '(.+)'")


class NumberCheck(Struct, frozen=True):
    """`cause` says why a number is stale or unchecked. `caveats` are those of the receipt.

    `now` is a stale number's present value, written as the number was, where that can be told.
    """

    text: str
    where: str
    status: Verdict
    source: Source | None
    cause: str | None = None
    caveats: tuple[str, ...] = ()
    now: str | None = None


class Verdicts:
    def __init__(
        self,
        state: RunState,
        home: Path,
        tracer: Tracer,
        numbers: list[Traced],
        replayed: Replayed,
        started_at: float | None,
    ) -> None:
        self._home = home
        self._workspace = Workspace(Path(state.started.workspace), home)
        self._replayed = replayed
        self._final = {c.path: c.after for done in tracer.calls for c in done.outcome.changes}
        self._own = self._final.keys() - replayed.edited
        self._touched_since = {
            path
            for path, at in replayed.times.items()
            if started_at and at > started_at and path not in self._final
            if not path.startswith(".git/")
        }
        self._attached = sorted(
            fact.path
            for fact in facts_of((e for e in tracer.calls if e.outcome.attachments), FileRead)
            if fact.path not in self._own
            if not is_current(FileVersion(fact.path, fact.version), self._workspace)
        )
        self.changed_files = {*replayed.edited, *replayed.changed, *self._attached}
        self._source_now = cache(self._look_up)
        inputs = InputFiles(Path(state.started.workspace), home, swaps={})
        self._meaning = ChangedMeaning(tracer, inputs, self._own, self._source_now)
        self._left_by_run = cache(self._stored_index)
        self._present = CurrentValues(tracer, self._now_of)
        self._overtaken = Overtaken(self._present, state.said, numbers)
        self._goal = tracer.goal
        self._newer_files = NewerFiles(
            tracer.calls, self._workspace, started_at, self._final.keys(), self._source_now
        )
        self._review = {
            (each.where, text): each.reason
            for each in (state.stopped.review if state.stopped else ())
            for text in (each.text, _words_of(each.text))
            if text
        }
        self._style = Style((state.stopped and state.stopped.answer) or "")
        self._reports = {
            path: EditedReport(
                path,
                [each for each in numbers if each.number.where == path],
                tracer,
                self._workspace,
            )
            for path in replayed.edited & Written(tracer.calls).pieces.keys()
            if any(each.number.where == path for each in numbers)
        }
        # A script's changed inputs are named even if no number rests on it.
        for origin in tracer.origins:
            if origin.position in replayed.scripts:
                self._source_now(origin)

    def check(self, traced: Traced) -> NumberCheck:
        number = traced.number
        status, cause, now = self._verdict(traced) if number.source else ("untraced", None, None)
        caveats = tuple(number.caveats)
        return NumberCheck(number.text, number.where, status, number.source, cause, caveats, now)

    def _verdict(self, traced: Traced) -> tuple[Verdict, str | None, str | None]:
        report = self._reports.get(traced.number.where)
        if report and not report.has(traced):
            return "stale", f"{traced.number.where} was edited", report.text_for(traced)
        reading = Reading() if self._was_edited_out(traced) else self._present.number(traced)
        meaning = worst_of([self._meaning.by_structure(traced), self._meaning.by_wording(traced)])
        if meaning.is_lost:
            return "stale", reading.cause if reading.problem else meaning.cause, None
        if reading.one_value is not None:
            return "stale", reading.cause, self._written(traced, reading.one_value)
        now = None if reading.value is None else self._written(traced, reading.value)
        is_stale = reading.problem or now not in (None, traced.number.text)
        newer = self._newer_files.with_more_terms(traced)
        if cause := reading.cause if is_stale else self._changed_behind(traced):
            is_known = not (now == traced.number.text or reading.problem or newer)
            is_known &= meaning.is_checked
            return "stale", cause, now if is_known else None
        reading = worst_of([reading, meaning, self._overtaken.reading(traced)])
        if reading.is_lost or not reading.is_checked:
            return "stale" if reading.is_lost else "unchecked", reading.cause, None
        if not newer and self._overtaken.is_called_latest(traced):
            newer = self._newer_files.later_than(traced, self._goal)
        doubt = newer or self._left_for_review(traced)
        return ("unchecked", doubt, None) if doubt else ("holds", None, None)

    def _left_for_review(self, traced: Traced) -> str:
        """A refresh's number has today's source, though the words beside it may be false by now."""
        where, text = traced.number.where, traced.number.text
        words = _words_of(traced.claim.sentence.text)
        reason = self._review.get((where, text)) or self._review.get((where, words))
        return f"the refresh listed it for review ({reason})" if reason else ""

    def _written(self, traced: Traced, value: Decimal) -> str:
        return rewritten(traced.quantity, exact_value(traced), value, self._style)

    def _changed_behind(self, traced: Traced) -> str:
        """A sum of a file's figures needs the whole file, as any cell may bear on it."""
        for leaf in traced.leaves:
            if leaf.basis.unsourced and self._attached:
                return naming(self._attached)
            for source, _ in leaf.basis.operands:
                is_read = source.kind == "file" and source not in self._replayed.generated
                now = self._source_now(source) if is_read else CurrentSource(is_same=True)
                if now.is_checked and not now.is_same:
                    return now.cause
        return ""

    def _was_edited_out(self, traced: Traced) -> bool:
        """Whether the run's own edit took the figure out of its file, which is no later change."""
        match = traced.match
        if not (match and match.origin.kind == "file") or match.origin in self._replayed.generated:
            return False
        left = self._left_by_run(match.origin.detail)
        is_there = self._source_now(match.origin).grid is not None
        return is_there and left is not None and not any(left.find(match.form))

    def _stored_index(self, path: str) -> Index | None:
        text = stored_text(self._home, Path(self._workspace.root), path, self._final.get(path))
        return None if text is None else Index(text, path)

    def _now_of(self, origin: Origin, place: Place | None) -> CurrentSource:
        return self._size(place) if isinstance(place, FolderEntry) else self._source_now(origin)

    def _look_up(self, origin: Origin) -> CurrentSource:
        """A web page or an outside tool is unchecked, since asking again may have effects."""
        match self._replayed.sources.get(origin) or self._replayed.scripts.get(origin.position):
            case Skipped(cause=cause):
                return CurrentSource(cause=cause, is_checked=False)
            case Rerun() as again:
                return self._output(origin, again)
            case CurrentSource() as now if origin in self._replayed.generated and now.grid:
                return replace(now, cause=self._blame(origin, "now comes out differently"))
            case CurrentSource() as now:
                return now
        return CurrentSource(cause=f"{origin.detail} is not asked again", is_checked=False)

    def _size(self, entry: FolderEntry) -> CurrentSource:
        with suppress(PathRefused, OSError):
            path = self._workspace.resolve(entry.path)
            if path in self._own:
                return CurrentSource(is_same=True)
            if info := self._workspace.stat(path):
                return CurrentSource(Grid.of([(str(info.st_size), entry)]), f"{path} changed")
        return CurrentSource(None, f"{entry.path.removeprefix('./')} is gone")

    def _output(self, origin: Origin, again: Rerun) -> CurrentSource:
        if again.exit_code == again.ran.exit_code:
            grid = Grid(Index(again.text))
            is_same = grid.index.text == origin.index.text
            return CurrentSource(grid, self._blame(origin, "now prints something else"), is_same)
        if (missing := _MISSING.search(again.text)) and missing[0] not in origin.index.text:
            return CurrentSource(None, f"{missing[1]} is gone")
        ending = "is stopped at a limit" if again.exit_code is None else f"exits {again.exit_code}"
        return CurrentSource(None, self._blame(origin, f"now {ending}"))

    def _blame(self, origin: Origin, effect: str) -> str:
        """Names a source's changed inputs. If they are not on record, any newer file may be one."""
        if origin.kind == "script" and origin.evidence and origin.evidence.files:
            suspects = changed_inputs(origin.evidence, self._workspace) - self._own
            named = suspects - {each.path for each in origin.evidence.listings}
        else:
            suspects = self.changed_files | self._touched_since
            code = " ".join((origin.detail, *(text for text, _ in origin.own_words)))
            named = {path for path in suspects if path.rpartition("/")[2] in code}
        self.changed_files |= named
        return naming(named or suspects) or f"{origin.detail} {effect}"


def _words_of(sentence: str) -> str:
    """Its first words, which identify a sentence after a refresh has rewritten its figures."""
    return " ".join(re.findall(r"[^\W\d]{2,}", sentence)[:12])
