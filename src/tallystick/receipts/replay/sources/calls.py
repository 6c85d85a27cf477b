"""Replaying a run's calls, to see what each read and script would return today.

A scratch copy starts as today's workspace, with the run's own changes undone. They are then
reapplied in order, so each script finds the code and the files that it found the first time. Only
what someone else has changed since makes a difference.
"""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from tallystick.core.cancellation import in_thread
from tallystick.core.errors import ToolError
from tallystick.core.facts import ScriptRan
from tallystick.core.files import Change
from tallystick.core.messages import FinishedCall
from tallystick.core.state import RunState
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.replay.findings import CurrentSource
from tallystick.receipts.replay.sources.requery import requery, save_again
from tallystick.receipts.replay.sources.reread import reread
from tallystick.receipts.replay.sources.scratch import CannotCopy, Scratch
from tallystick.receipts.replay.sources.scripts import Rerun, rerun, script_of
from tallystick.tables.names import is_table_file
from tallystick.workspace.names import ancestors


def by_position(origins: Iterable[Origin]) -> defaultdict[int, list[Origin]]:
    found = defaultdict(list)
    for origin in origins:
        found[origin.position].append(origin)
    return found


class Replay:
    """After `run`, `sources` has today's reads and queries, and `scripts` the scripts by position.

    `generated` are the reads of a file that a script or a query has just remade. `edited` are files
    that the run wrote and someone has changed since, and `changed` are changed files that it only
    read. `deleted` are files that it made and that are gone. `times` has each file's change time.
    """

    def __init__(
        self,
        state: RunState,
        origins: Collection[Origin],
        needed: Collection[Origin],
        scratch: Scratch,
        no_sandbox: bool,
    ) -> None:
        self.scripts: dict[int, Rerun] = {}
        self.sources: dict[Origin, CurrentSource] = {}
        self.generated: set[Origin] = set()
        self.changed: set[str] = set()
        self.edited: set[str] = set()
        self.deleted: set[str] = set()
        self.times: dict[str, float] = {}
        self._state = state
        self._scratch = scratch
        self._no_sandbox = no_sandbox
        self._stop = threading.Event()
        self._needed = {origin.position for origin in needed}
        self._needed_files = {path for origin in needed for path in origin.paths}
        self._read_later = {path for origin in origins for path in origin.paths}
        self._origins = by_position(origins)
        # Calls of earlier turns are replayed only from the first one that a number needs.
        first = min([*self._needed, len(state.earlier)])
        self._calls = dict(list(enumerate(state.earlier + state.calls))[first:])
        self._history: dict[str, list[Change]] = {}
        for done in self._calls.values():
            for change in _changes_to_replay(done):
                self._history.setdefault(change.path, []).append(change)
        self._remade: set[str] = set()
        self._changed_inputs: dict[Origin, set[str]] = {}
        self._parsed: dict[str, Grid] = {}
        self._save_errors: dict[str, str] = {}
        self._copy_failure: CurrentSource | None = None

    async def run(self) -> None:
        await in_thread(self._compare_own_files)
        await self._on_copy(self._rewind)
        try:
            for position, done in self._calls.items():
                await self._step(position, done)
        finally:
            self._stop.set()  # Stops a query that a cancellation left running.

    async def _step(self, position: int, done: FinishedCall) -> None:
        changes = _changes_to_replay(done)
        has_rerun = False
        for origin in self._origins[position]:
            if origin.kind == "query":
                self.sources[origin] = await self._requery(origin)
                has_rerun = await self._save_again(origin, changes)
        if (ran := script_of(done)) and self._runs_again(position):
            inputs = [c.path for c in changes if c.before and c.path in self.edited]
            await self._on_copy(lambda: self._scratch.take_current(inputs))
            self.scripts[position] = await self._rerun(ran, done)
            has_rerun = not self.scripts[position].skipped
        if changes:
            await self._on_copy(lambda: self._apply_changes(changes, has_rerun))
        for origin in self._origins[position]:
            if origin.kind == "file":
                self.sources[origin] = await asyncio.to_thread(self._reread, origin)

    def _runs_again(self, position: int) -> bool:
        """A command may be a long build, so it is rerun only if a needed source depends on it."""
        done = self._calls[position]
        ran, made = script_of(done), {change.path for change in done.outcome.changes}
        is_needed = position in self._needed or not made.isdisjoint(self._needed_files)
        return ran is not None and (is_needed or not ran.is_command)

    async def _requery(self, origin: Origin) -> CurrentSource:
        """Runs on the real workspace, unless the query read a file that the run itself wrote."""
        paths = origin.paths
        if path := min(paths & self._save_errors.keys(), default=""):
            error = self._save_errors[path]
            return CurrentSource(None, f"the query that saved {path} fails ({error})")
        own = paths & self._history.keys() - self.edited
        if own:
            await self._on_copy(lambda: self._scratch.take_current(paths - own))
            if self._copy_failure:
                return self._copy_failure
        workspace = self._scratch.copy if own else self._scratch.original
        now, changed = await asyncio.to_thread(requery, origin, workspace, self._stop, own)
        self.changed |= changed
        self._changed_inputs[origin] = changed
        return now

    async def _save_again(self, origin: Origin, changes: Sequence[Change]) -> bool:
        """Saves the query's table again if a later call reads it. Returns whether it did."""
        # The changed inputs include the files that a glob has gained.
        inputs = origin.paths | self._changed_inputs.get(origin, set())
        saved = [c.path for c in changes if c.path in self._read_later and is_table_file(c.path)]
        if not (saved and inputs & (self.changed | self.edited | self._remade)):
            return False
        own = self._history.keys() - self.edited
        await self._on_copy(lambda: self._scratch.take_current(inputs - own))

        def save() -> None:
            try:
                save_again(origin.detail, saved[0], self._scratch, self._stop)
            except ToolError as error:
                self._save_errors[saved[0]] = str(error)
                self._scratch.restore([(saved[0], None)])

        await self._on_copy(save)
        return True

    async def _on_copy(self, work: Callable[[], None]) -> None:
        """After one failure the copy no longer matches the run, so later work on it is skipped."""
        try:
            if self._copy_failure is None:
                await in_thread(work, on_cancel=self._stop.set)
        except CannotCopy as error:
            self._copy_failure = CurrentSource(cause=str(error), is_checked=False)
        except OSError as error:
            cause = f"the scratch copy failed: {error.strerror}"
            self._copy_failure = CurrentSource(cause=cause, is_checked=False)

    def _compare_own_files(self) -> None:
        """Deleting a file that the run made is not an edit, since the replay recreates it."""
        for path, changes in self._history.items():
            first, last = changes[0], changes[-1]
            if not (last.is_folder or self._scratch.is_as_recorded(path, last.after)):
                is_deleted = first.before is None and self._scratch.is_as_recorded(path, None)
                (self.deleted if is_deleted else self.edited).add(path)

    def _rewind(self) -> None:
        if any(map(self._runs_again, self._calls)):
            self.times = self._scratch.copy_all()
        firsts = [changes[0] for changes in self._history.values()]
        # A folder that the run made may hold someone else's files by now.
        others = self.times.keys() - self._history
        kept = {folder for path in others for folder in ancestors(path)}
        self._scratch.restore((each.path, each.before) for each in firsts if each.path not in kept)

    def _apply_changes(self, changes: Sequence[Change], has_rerun: bool) -> None:
        paths = {change.path for change in changes}
        if has_rerun:
            self._remade |= paths
        else:
            self._scratch.restore((change.path, change.after) for change in changes)
            self._remade -= paths
            for path in paths:
                self._save_errors.pop(path, None)
        finals = (change.path for change in changes if change is self._history[change.path][-1])
        self._scratch.take_current(self.edited.intersection(finals))

    async def _rerun(self, ran: ScriptRan, done: FinishedCall) -> Rerun:
        if ran.exit_code is None:
            return Rerun(ran, skipped=f"{ran.path} was stopped at a limit the first time")
        if self._copy_failure:
            return Rerun(ran, skipped=self._copy_failure.cause)
        return await rerun(self._state, done, ran, self._scratch, self._no_sandbox)

    def _reread(self, origin: Origin) -> CurrentSource:
        path = origin.detail
        if path not in self._history or path in self.edited:
            now = reread(self._scratch.original, origin, self._parsed)
            self.changed |= set() if now.is_same else {path}
            return now
        if path in self._remade:
            self.generated.add(origin)
        return self._copy_failure or reread(self._scratch.copy, origin, parsed={})


def _changes_to_replay(done: FinishedCall) -> Sequence[Change]:
    """Leaves out cache files, since the program that owns a cache recreates it."""
    return [each for each in done.outcome.changes if not done.outcome.is_cached(each)]
