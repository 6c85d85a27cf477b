"""What each of a run's sources returns today, and which changed files are the cause."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from tallystick.core.evidence import FileVersion, FolderEntry, Place
from tallystick.core.files import FileRead
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.messages import facts_of
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.replay.findings import CurrentSource
from tallystick.receipts.replay.sources.calls import Replay
from tallystick.receipts.replay.sources.scripts import Rerun
from tallystick.receipts.replay.sources.source_files import changed_inputs, changed_text, is_current
from tallystick.receipts.tracer import Tracer
from tallystick.workspace.diff import stored_text
from tallystick.workspace.paths import PathRefused, Workspace

_MISSING = lazy_pattern(r"No such file or directory: '(.+)'")


class SourcesToday:
    """`own` are the files that are still as the run left them.

    `changed_attachments` are the images and PDFs that the model was shown, and that have changed.
    """

    def __init__(
        self,
        tracer: Tracer,
        workspace: Workspace,
        home: Path,
        replay: Replay,
        started_at: float | None,
    ) -> None:
        self._workspace = workspace
        self._home = home
        self._replay = replay
        self.generated = replay.generated
        self.left_by_run = cache(self._stored_index)
        self.written = {c.path: c.after for done in tracer.calls for c in done.outcome.changes}
        self.own = self.written.keys() - replay.edited
        self._touched_since = {
            path
            for path, at in replay.times.items()
            if started_at and at > started_at and path not in self.written
            if not path.startswith(".git/")
        }
        self.changed_attachments = sorted(
            fact.path
            for fact in facts_of((e for e in tracer.calls if e.outcome.attachments), FileRead)
            if fact.path not in self.own
            if not is_current(FileVersion(fact.path, fact.version), workspace)
        )
        self.changed_files = {*replay.edited, *replay.changed, *self.changed_attachments}
        self.of = cache(self._look_up)
        self._changed_inputs = cache(
            lambda each: changed_inputs(each.evidence, workspace) - self.own
        )
        # A script's changed inputs are named even if no number depends on it.
        for origin in tracer.origins:
            if origin.position in replay.scripts:
                self.of(origin)

    def at(self, origin: Origin, place: Place | None) -> CurrentSource:
        return self._size(place) if isinstance(place, FolderEntry) else self.of(origin)

    def changed_behind(self, origins: Iterable[Origin]) -> set[str]:
        """The changed inputs of these sources, even files that were only saved in another form."""
        return {path for each in origins for path in self._changed_inputs(each)}

    def _stored_index(self, path: str) -> Index | None:
        """A file as the run's own edits left it. None if the run didn't change it."""
        state = self.written.get(path)
        text = stored_text(self._home, Path(self._workspace.root), path, state)
        return None if text is None else Index(text, path)

    def _look_up(self, origin: Origin) -> CurrentSource:
        """A web page or an outside tool is unchecked, since a new call may have side effects."""
        if now := self._replay.sources.get(origin):
            is_remade = origin in self._replay.generated and now.grid
            cause = self._cause(origin, "now comes out differently") if is_remade else now.cause
            return replace(now, cause=cause)
        if again := self._replay.scripts.get(origin.position):
            return self._output(origin, again)
        return CurrentSource(cause=f"{origin.detail} is not asked again", is_checked=False)

    def _size(self, entry: FolderEntry) -> CurrentSource:
        with suppress(PathRefused, OSError):
            path = self._workspace.resolve(entry.path)
            if path in self.own:
                return CurrentSource(is_same=True)
            if info := self._workspace.stat(path):
                return CurrentSource(Grid.of([(str(info.st_size), entry)]), f"{path} changed")
        return CurrentSource(None, f"{entry.path.removeprefix('./')} is gone")

    def _output(self, origin: Origin, again: Rerun) -> CurrentSource:
        if again.skipped:
            return CurrentSource(cause=again.skipped, is_checked=False)
        if again.exit_code == again.ran.exit_code:
            grid = Grid(Index(again.text))
            is_same = grid.index.text == origin.index.text
            return CurrentSource(grid, self._cause(origin, "now prints something else"), is_same)
        if (missing := _MISSING.search(again.text)) and missing[0] not in origin.index.text:
            return CurrentSource(None, f"{missing[1]} is gone")
        ending = "is stopped at a limit" if again.exit_code is None else f"exits {again.exit_code}"
        return CurrentSource(None, self._cause(origin, f"now {ending}"))

    def _cause(self, origin: Origin, effect: str) -> str:
        """Names a source's changed inputs. If they are not on record, any newer file may be one."""
        if origin.kind == "script" and origin.evidence.files:
            suspects = self._changed_inputs(origin)
            named = suspects - {each.path for each in origin.evidence.listings}
        else:
            suspects = self.changed_files | self._touched_since
            named = {path for path in suspects if path.rpartition("/")[2] in origin.code}
        self.changed_files |= named
        return changed_text(named or suspects) or f"{origin.detail} {effect}"
