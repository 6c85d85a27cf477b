"""Going through a run's calls again, to see what each read and script would give today.

The copy starts as the workspace is now, less the run's own changes. Recorded writes are then put
back one by one between the scripts, so each script meets the code and the files that it first
met: one that the run edited later, or that is not idempotent, is no cause for alarm. Only what
someone else has changed since makes a difference.
"""

import asyncio
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tallystick.core.checks import is_check
from tallystick.core.errors import TallyError, ToolError
from tallystick.core.facts import ScriptRan
from tallystick.core.files import Change
from tallystick.core.messages import FinishedCall
from tallystick.core.state import RunState
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.replay.inputs import by_position, paths_of
from tallystick.receipts.replay.queries import requery, save_again
from tallystick.receipts.replay.readings import CurrentSource
from tallystick.receipts.replay.reread import reread
from tallystick.receipts.replay.scratch import CannotCopy, Scratch
from tallystick.sandbox.detection import detect
from tallystick.sandbox.limits import Limits
from tallystick.sandbox.scripts import Setting, run_script, run_shell
from tallystick.sandbox.tiers import Sandbox
from tallystick.sandbox.watching import Watch
from tallystick.tables.names import is_table_file
from tallystick.workspace.lock import in_thread
from tallystick.workspace.names import ancestors, native

_LEAST_OUTPUT = 200_000
"""More than a model was shown, so that a longer output doesn't push a number out of sight."""


@dataclass(frozen=True, slots=True)
class Rerun:
    ran: ScriptRan
    text: str
    exit_code: int | None


@dataclass(frozen=True, slots=True)
class Skipped:
    cause: str


@dataclass
class Replayed:
    """`sources` are the reads and queries, of which those in `generated` read a script's file.

    `edited` are the run's own files that were changed since, and `changed` those that it only
    read. `times` has the time of each file's last change.
    """

    scripts: dict[int, Rerun | Skipped] = field(default_factory=dict)
    sources: dict[Origin, CurrentSource | Skipped] = field(default_factory=dict)
    generated: set[Origin] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)
    edited: set[str] = field(default_factory=set)
    times: dict[str, float] = field(default_factory=dict)


def script_of(done: FinishedCall) -> ScriptRan | None:
    return next(iter(done.facts(ScriptRan)), None)


class Replay:
    """`calls` are by position. A file that an undo put back does not count as edited.

    A command may be a long build, so it is run only if one of the `needed` sources rests on it.
    """

    def __init__(
        self,
        state: RunState,
        calls: dict[int, FinishedCall],
        origins: Collection[Origin],
        *,
        home: Path,
        no_sandbox: bool,
        needed: Collection[Origin],
    ) -> None:
        self._needed = {origin.position for origin in needed}
        self._needed_files = {path for origin in needed for path in paths_of(origin)}
        self._read_later = {path for origin in origins for path in paths_of(origin)}
        self._options = state.options.for_scripts
        self._calls = calls
        self._origins = by_position(origins)
        self._workspace = Path(state.started.workspace)
        self._home = home
        self._no_sandbox = no_sandbox
        self._is_undone = state.is_undone
        self._has_neighbours = state.started.has_neighbours
        self._history: dict[str, list[Change]] = {}
        for done in calls.values():
            for change in _changes_to_replay(done):
                self._history.setdefault(change.path, []).append(change)
        self._result = Replayed()
        self._generated: set[str] = set()
        self._changed_inputs: dict[Origin, set[str]] = {}
        self._save_errors: dict[str, str] = {}
        self._obstacle: Skipped | None = None

    async def run(self) -> Replayed:
        with tempfile.TemporaryDirectory(prefix="tally-", ignore_cleanup_errors=True) as folder:
            scratch = Scratch(self._workspace, self._home, Path(folder))
            self._result.edited = await in_thread(lambda: self._edited_since(scratch))
            await self._on_copy(lambda: self._rewind(scratch))
            for position, done in self._calls.items():
                await self._step(scratch, position, done)
        return self._result

    async def _step(self, scratch: Scratch, position: int, done: FinishedCall) -> None:
        changes = _changes_to_replay(done)
        has_rerun = False
        for origin in self._origins[position]:
            if origin.kind == "query":
                self._result.sources[origin] = await self._requery(scratch, origin)
                has_rerun = await self._save_again(scratch, origin, changes)
        if (ran := script_of(done)) and self._is_wanted(position):
            inputs = [c.path for c in changes if c.before and c.path in self._result.edited]
            await self._on_copy(lambda: _take_current(scratch, inputs))
            self._result.scripts[position] = await self._rerun(scratch, ran, done)
            has_rerun = isinstance(self._result.scripts[position], Rerun)
        if changes:
            await self._on_copy(lambda: self._advance(scratch, changes, has_rerun))
        for origin in self._origins[position]:
            if origin.kind == "file":
                self._result.sources[origin] = await asyncio.to_thread(
                    self._reread, scratch, origin
                )

    def _is_wanted(self, position: int) -> bool:
        done = self._calls[position]
        ran, made = script_of(done), {change.path for change in done.outcome.changes}
        is_needed = position in self._needed or not made.isdisjoint(self._needed_files)
        return ran is not None and (is_needed or not ran.is_command)

    async def _requery(self, scratch: Scratch, origin: Origin) -> CurrentSource | Skipped:
        """On the workspace itself, unless the query read a file as the run then had it."""
        paths = paths_of(origin)
        if path := min(paths & self._save_errors.keys(), default=""):
            return CurrentSource(
                None, f"the query that saved {path} fails ({self._save_errors[path]})"
            )
        own = paths & self._history.keys() - self._result.edited
        if own:
            await self._on_copy(lambda: _take_current(scratch, paths - own))
            if self._obstacle:
                return self._obstacle
        with _stopping() as stop:
            workspace = scratch.copy if own else scratch.original
            now, changed = await asyncio.to_thread(requery, origin, workspace, stop, own)
        self._result.changed |= changed
        self._changed_inputs[origin] = changed
        return now

    async def _save_again(
        self, scratch: Scratch, origin: Origin, changes: Sequence[Change]
    ) -> bool:
        """Whether it made anew a table that the query saved, and that a later call reads."""
        # The changed inputs include the files that a glob has gained.
        inputs = paths_of(origin) | self._changed_inputs.get(origin, set())
        saved = [c.path for c in changes if c.path in self._read_later and is_table_file(c.path)]
        if not (saved and inputs & (self._result.changed | self._result.edited | self._generated)):
            return False
        own = self._history.keys() - self._result.edited
        await self._on_copy(lambda: _take_current(scratch, inputs - own))

        def save() -> None:
            try:
                save_again(origin.detail, saved[0], scratch, stop)
            except ToolError as error:
                self._save_errors[saved[0]] = str(error)
                scratch.restore([(saved[0], None)])

        with _stopping() as stop:
            await self._on_copy(save)
        return True

    async def _on_copy(self, work: Callable[[], None]) -> None:
        """After one failure the copy no longer matches the run, so later work on it is skipped."""
        try:
            if self._obstacle is None:
                await in_thread(work)
        except CannotCopy as error:
            self._obstacle = Skipped(str(error))
        except OSError as error:
            self._obstacle = Skipped(f"the scratch copy failed: {error.strerror}")

    def _edited_since(self, scratch: Scratch) -> set[str]:
        edited = set()
        for path, changes in self._history.items():
            first, last = changes[0], changes[-1]
            expected = [last.after]
            # Tidying away a file that the run made changes none of its findings.
            if self._is_undone or first.before is None:
                expected += [change.before for change in changes[: None if self._is_undone else 1]]
            if not last.is_folder and not any(scratch.is_as_recorded(path, s) for s in expected):
                edited.add(path)
        return edited

    def _rewind(self, scratch: Scratch) -> None:
        if any(map(self._is_wanted, self._calls)):
            self._result.times = scratch.copy_all()
        firsts = [changes[0] for changes in self._history.values()]
        # A folder that the run made may hold someone else's files by now.
        kept = {
            above for path in self._result.times.keys() - self._history for above in ancestors(path)
        }
        scratch.restore((first.path, first.before) for first in firsts if first.path not in kept)

    def _advance(self, scratch: Scratch, changes: Sequence[Change], has_rerun: bool) -> None:
        paths = {change.path for change in changes}
        if has_rerun:
            self._generated |= paths
        else:
            scratch.restore((change.path, change.after) for change in changes)
            self._generated -= paths
            self._save_errors = {
                p: error for p, error in self._save_errors.items() if p not in paths
            }
        finals = (change.path for change in changes if change is self._history[change.path][-1])
        _take_current(scratch, self._result.edited.intersection(finals))

    async def _rerun(self, scratch: Scratch, ran: ScriptRan, done: FinishedCall) -> Rerun | Skipped:
        if ran.exit_code is None:
            return Skipped(f"{ran.path} was stopped at a limit the first time")
        if self._obstacle:
            return self._obstacle
        sandbox = Sandbox("none") if self._no_sandbox else await asyncio.to_thread(detect)
        if not (sandbox.confines or self._no_sandbox):
            return Skipped(f"there is no sandbox here ({sandbox.reason}) to run {ran.path} in")
        setting = Setting(
            folder=Path(scratch.copy.root),
            origin=self._workspace,
            home=self._home,
            sandbox=sandbox,
            has_neighbours=self._has_neighbours,
            limits=Limits(
                self._options.seconds, chars=max(_LEAST_OUTPUT, 2 * len(done.outcome.text))
            ),
            options=self._options,
            watch=Watch(native(ran.path), swaps=ran.swaps) if ran.swaps else None,
        )
        try:
            if ran.is_command:
                command = ran.path.replace(scratch.original.root, scratch.copy.root)
                result = await run_shell(command, is_check(done), **setting)
            else:
                result = await run_script(native(ran.path), ran.args, **setting)
        except TallyError as error:
            return Skipped(str(error))
        if result.exit_code != ran.exit_code and f"'{scratch.original.root}" in result.stderr:
            return Skipped(f"{ran.path} names the workspace by its full path, so not the copy")
        printed = "\n".join(result.text[span.start : span.end] for span in result.printed)
        text = printed.replace(scratch.copy.root, scratch.original.root)
        return Rerun(ran, text, result.exit_code)

    def _reread(self, scratch: Scratch, origin: Origin) -> CurrentSource | Skipped:
        path = origin.detail
        if path not in self._history or path in self._result.edited:
            now = reread(scratch.original, origin)
            self._result.changed |= set() if now.is_same else {path}
            return now
        if path in self._generated:
            self._result.generated.add(origin)
        return self._obstacle or reread(scratch.copy, origin)


@contextmanager
def _stopping() -> Iterator[threading.Event]:
    """Set when the block ends, which stops a query that a cancellation left running."""
    stop = threading.Event()
    try:
        yield stop
    finally:
        stop.set()


def _changes_to_replay(done: FinishedCall) -> Sequence[Change]:
    """Leaves out cache files, since the program that owns a cache makes it anew."""
    return [each for each in done.outcome.changes if not done.outcome.is_cached(each)]


def _take_current(scratch: Scratch, paths: Collection[str]) -> None:
    for path in paths:
        scratch.take_current(path)
