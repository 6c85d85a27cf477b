"""A run's sources, each compared with what the same call returns today."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tallystick.core.evidence import FolderEntry, Place
from tallystick.core.facts import Queried
from tallystick.core.messages import FinishedCall
from tallystick.core.state import RunState
from tallystick.receipts.match.call_origins import call_origins
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.replay.context.changed_meaning import ChangedMeaning, remarks_of
from tallystick.receipts.replay.current_value import CurrentValues
from tallystick.receipts.replay.findings import CurrentSource
from tallystick.receipts.replay.rankings import Rankings
from tallystick.receipts.replay.sources.calls import by_position
from tallystick.receipts.replay.sources.file_versions import InputFiles
from tallystick.receipts.tracer import Tracer

# Stored refreshes have this in their calls' ids, so it can't change.
_ID_PREFIX = "step_"


def rerun_id(position: int) -> str:
    """The id of the call with which a refresh repeats the one at `position`."""
    return f"{_ID_PREFIX}{position + 1}"


def original_position(done: FinishedCall) -> int | None:
    """The inverse of `rerun_id`. None for a call that repeats no earlier call."""
    call_id = done.call.id
    return int(call_id.removeprefix(_ID_PREFIX)) - 1 if call_id.startswith(_ID_PREFIX) else None


@dataclass
class RerunSources:
    """The sources that each call returned today, and why the other calls returned nothing."""

    inputs: InputFiles
    outcomes: dict[int, list[Origin]] = field(default_factory=dict)
    missing: dict[int, str] = field(default_factory=dict)

    def add(self, position: int, done: FinishedCall) -> None:
        self.outcomes[position] = call_origins([done])


class Comparison:
    """`state` is the run that a text was written for: the root, or one of its refreshes."""

    def __init__(self, state: RunState, today: RerunSources, tracer: Tracer | None = None) -> None:
        self.tracer = tracer or Tracer(state, is_thorough=True)
        self.requests = state.said
        self._is_refresh = state.started.refresh is not None
        self._today = today
        self.origins_at = by_position(self.tracer.origins)
        self._own = {change.path for done in self.tracer.calls for change in done.outcome.changes}
        self.catch_up()

    def catch_up(self) -> None:
        """Discards results that were cached before all the calls had been rerun."""
        self.present = CurrentValues(self.tracer, self._now_of)
        self.meaning = ChangedMeaning(self.tracer, self._today.inputs, self._own, self._now_of)

    def changed(self) -> Iterator[tuple[Origin, Rankings | None]]:
        """The data sources that differ today, each with its rankings, or None if it is gone."""
        for origin in self.tracer.origins:
            is_listing = any(isinstance(place, FolderEntry) for _, place in origin.grid.places)
            if origin.calculated or is_listing or not self._was_tried(origin):
                continue
            if not self._now_of(origin, None).is_same:
                yield origin, self.present.rankings(origin)

    def _position(self, origin: Origin) -> int | None:
        return (
            original_position(origin.done) if self._is_refresh and origin.done else origin.position
        )

    def _was_tried(self, origin: Origin) -> bool:
        position = self._position(origin)
        return position in self._today.outcomes or position in self._today.missing

    def _now_of(self, origin: Origin, place: Place | None = None) -> CurrentSource:
        position = self._position(origin)
        if position is None or position not in self._today.outcomes:
            reason = self._today.missing.get(-1 if position is None else position)
            return CurrentSource(None, reason or "the call that gave it was not made again")
        then, now = self.origins_at[origin.position], self._today.outcomes[position]
        # A search or a description has a source for each file or table that it found.
        if len(then) > 1 or len(now) != 1:
            then = [each for each in then if each.detail == origin.detail]
            now = [each for each in now if each.detail == origin.detail]
        if len(then) != len(now):
            return CurrentSource(None, f"{origin.detail} no longer gives it")
        again = now[then.index(origin)]
        is_same = again.index.text == origin.index.text
        queries = again.facts(Queried)
        query = queries[0] if queries and again.evidence.files != origin.evidence.files else None
        return CurrentSource(
            again.grid, "the data changed", is_same, remarks=remarks_of(again), query=query
        )
