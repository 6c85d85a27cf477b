"""Whether one number still holds, given what the run's reads and scripts return today."""

import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Literal

from msgspec import Struct

from tallystick.core.numbers import Source
from tallystick.core.state import RunState
from tallystick.receipts.extract.code.authored import Written
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.context.changed_meaning import ChangedMeaning
from tallystick.receipts.replay.context.doubts import Doubts
from tallystick.receipts.replay.context.edited_reports import EditedReport
from tallystick.receipts.replay.context.newer_files import NewerFiles
from tallystick.receipts.replay.context.superlatives import Superlatives
from tallystick.receipts.replay.current_value import CurrentValues, exact_value
from tallystick.receipts.replay.findings import (
    SAME,
    Finding,
    lost,
    unchecked,
    worst_of,
)
from tallystick.receipts.replay.number_style import Style, rewritten
from tallystick.receipts.replay.sources.calls import Replay
from tallystick.receipts.replay.sources.file_versions import InputFiles
from tallystick.receipts.replay.sources.source_files import changed_text
from tallystick.receipts.replay.sources.sources_today import SourcesToday
from tallystick.receipts.tracer import Tracer
from tallystick.workspace.paths import Workspace

Verdict = Literal["holds", "stale", "unchecked", "untraced"]


class NumberCheck(Struct, frozen=True):
    """`cause` says why a number is stale or unchecked. `caveats` are those of the receipt.

    `now` is a stale number's present value, written as the number was, where that can be told.
    Where it can't, `reason` may say why, as in `the row for West is gone`. For a number that
    holds, it names any of its files that have changed in other places.
    """

    text: str
    where: str
    status: Verdict
    source: Source | None
    cause: str | None = None
    caveats: tuple[str, ...] = ()
    now: str | None = None
    reason: str | None = None


class Verdicts:
    def __init__(
        self,
        state: RunState,
        home: Path,
        tracer: Tracer,
        numbers: list[Traced],
        replay: Replay,
        started_at: float | None,
    ) -> None:
        self._workspace = Workspace(Path(state.started.workspace), home)
        self._replay = replay
        self.sources = sources = SourcesToday(tracer, self._workspace, home, replay, started_at)
        inputs = InputFiles(Path(state.started.workspace), home, swaps={})
        self._meaning = ChangedMeaning(tracer, inputs, sources.own, sources.of)
        self._values = CurrentValues(tracer, sources.at)
        self._superlatives = Superlatives(self._values, state.said, numbers)
        self._doubts = Doubts(tracer, numbers, sources, inputs, self._values, self._superlatives)
        self._goal = tracer.goal
        self._origins = tracer.origins
        self._newer_files = NewerFiles(
            tracer.calls, self._workspace, started_at, sources.written.keys(), sources.of
        )
        self._review = {
            (each.where, text): each.reason
            for each in (state.stopped.review if state.stopped else ())
            for text in (each.text, _first_words(each.text))
            if text
        }
        self._style = Style((state.stopped and state.stopped.answer) or "")
        self._reports = {
            path: EditedReport(path, written, tracer, self._workspace)
            for path in replay.edited & Written(tracer.calls).pieces.keys()
            if (written := [each for each in numbers if each.number.where == path])
        }

    def check(self, traced: Traced) -> NumberCheck:
        number = traced.number
        finding, now = self._finding(traced) if number.source else (SAME, None)
        status: Verdict = "holds" if number.source else "untraced"
        if finding != SAME:
            status = "stale" if finding.is_lost else "unchecked"
        cause, caveats = finding.cause or None, tuple(number.caveats)
        reason = None if finding.problem in finding.cause else finding.problem
        if status == "holds" and (changed := self.sources.changed_behind(traced.origins)):
            reason = f"{changed_text(changed)} elsewhere"
        return NumberCheck(
            number.text, number.where, status, number.source, cause, caveats, now, reason
        )

    def _finding(self, traced: Traced) -> tuple[Finding, str | None]:
        """The finding (`SAME` if the number holds, lost if it is stale) and its value today."""
        report = self._reports.get(traced.number.where)
        if report and not report.has(traced):
            return lost(f"{traced.number.where} was edited", ""), report.text_for(traced)
        finding = SAME if self._was_edited_out(traced) else self._values.number(traced)
        meaning = worst_of([self._meaning.by_structure(traced), self._meaning.by_wording(traced)])
        if meaning.is_lost:
            return lost(finding.cause, finding.problem) if finding.problem else meaning, None
        if finding.one_value is not None:
            return lost(finding.cause, ""), self._written(traced, finding.one_value)
        now = None if finding.value is None else self._written(traced, finding.value)
        has_changed = now not in (None, traced.number.text)
        newer = self._newer_files.with_more_terms(traced)
        if has_changed or (finding.problem and finding.is_checked):
            doubt = finding.problem or newer or meaning.problem or meaning.cause
            warning = self._doubts.by_new_warnings(traced).problem
            return lost(finding.cause, doubt or warning), None if doubt else now
        doubts = self._meaning.by_names(traced), *self._doubts.of(traced)
        finding = worst_of([replace(finding, value=None), meaning, *doubts])
        if finding.is_lost or not finding.is_checked:
            return finding, None
        if not newer and self._superlatives.is_called_latest(traced):
            newer = self._newer_files.later_than(traced, self._goal)
        newer = newer or self._newer_files.related(traced, self._goal)
        newer = newer or self._newer_files.amending(traced, self._goal)
        doubt = newer or self._left_for_review(traced) or self._missing_report(traced)
        return unchecked(doubt) if doubt else SAME, None

    def _left_for_review(self, traced: Traced) -> str:
        """A refresh updates the figure, but may have doubted the words beside it."""
        where, text = traced.number.where, traced.number.text
        words = _first_words(traced.claim.sentence.text)
        reason = self._review.get((where, text)) or self._review.get((where, words))
        return f"the refresh listed it for review ({reason})" if reason else ""

    def _missing_report(self, traced: Traced) -> str:
        """A deleted report may have been moved or sent on, so its current text is unknown."""
        path = traced.number.where
        is_gone = path in self._replay.deleted
        return f"{path} is gone, though its source still gives this figure" if is_gone else ""

    def _written(self, traced: Traced, value: Decimal) -> str:
        return rewritten(traced.quantity, exact_value(traced), value, self._style)

    def other_changes(self) -> tuple[list[str], list[str]]:
        """The run's files that have changed, and the newer files in their folders."""
        partly_seen = (each for each in self._origins if each.evidence.is_partial)
        changed = self.sources.changed_files | self.sources.changed_behind(partly_seen)
        known = changed | {path for each in self._origins for path in each.inputs}
        return sorted(changed), [e for e in self._newer_files.beside(known) if e not in known]

    def _was_edited_out(self, traced: Traced) -> bool:
        """Whether the run's own edit removed the figure from its file. That is not staleness."""
        match = traced.match
        if not (match and match.origin.kind == "file") or match.origin in self._replay.generated:
            return False
        left = self.sources.left_by_run(match.origin.detail)
        is_there = self.sources.of(match.origin).grid is not None
        return is_there and left is not None and not any(left.find(match.form))


def _first_words(sentence: str) -> str:
    """The opening words, which identify a sentence even after a refresh rewrites its figures."""
    return " ".join(re.findall(r"[^\W\d]{2,}", sentence)[:12])
