"""What a refresh will do, worked out before anything is touched. This code blocks."""

from collections.abc import Mapping
from pathlib import Path

from tallystick.core.errors import UsageError
from tallystick.core.files import is_code
from tallystick.core.messages import FinishedCall
from tallystick.core.refreshing import Refreshing
from tallystick.receipts.extract.code.authored import authored_texts
from tallystick.receipts.refresh.comparison import Comparison, RerunSources, original_position
from tallystick.receipts.refresh.passage import Passage
from tallystick.receipts.replay.sources.file_versions import InputFiles
from tallystick.receipts.replay.sources.scripts import script_of
from tallystick.receipts.replay.sources.source_files import changed_inputs
from tallystick.receipts.tracer import Tracer
from tallystick.runtime.refresh import swaps
from tallystick.runtime.refresh.recipe import Document, OriginalCall, recipe_of
from tallystick.runtime.refresh.refresh_history import Family
from tallystick.workspace.diff import stored_text
from tallystick.workspace.paths import Workspace


class Plan:
    """`edited` are the run's files that the user has changed since, and `protected` those of them
    that must stay as they are. `has_work` is false if nothing has changed since the source run.
    """

    def __init__(self, family: Family, home: Path, asked_swaps: Mapping[str, str]) -> None:
        self.family = family
        self._home = home
        root, source = family.root, family.source
        if not Path(root.started.workspace).is_dir():
            raise UsageError(f"the run's workspace, {root.started.workspace}, is gone")
        self._workspace = workspace = Workspace(Path(root.started.workspace), home)
        tracer = Tracer(root, is_thorough=True)
        self.recipe = recipe = recipe_of(root, tracer.calls)
        earlier = dict(source.started.refresh.swaps) if source.started.refresh else {}
        self.swaps = swaps.combined(earlier, asked_swaps, recipe.inputs, workspace)
        self.today = RerunSources(InputFiles(Path(workspace.root), home, self.swaps))
        self.comparison = Comparison(root, self.today, tracer)
        self.earlier = self._earlier_calls()
        self.edited = {
            path
            for path in recipe.made | recipe.documents.keys()
            if workspace.stat(path) and not family.is_as_left(workspace, path)
        }
        self._outputs = {
            *recipe.documents,
            *(p for c in recipe.calls if not (c.is_authored or c.objection) for p in c.outputs),
        }
        self.protected = self.edited & self._outputs
        latest = family.in_effect[-1].started.refresh
        self.adopted = {p for p in (latest.adopted if latest else ()) if workspace.stat(p)}
        self.answer = Passage(
            "answer",
            root.ending.answer or "",
            self.comparison,
            is_json=root.options.output_schema is not None,
        )
        self.passages = {path: self._passage(each) for path, each in recipe.documents.items()}
        self.script_texts = [
            Passage(path, text, self.comparison)
            for path, text, _ in authored_texts(tracer.calls)
            if path in self._outputs and path not in recipe.documents
        ]
        passages = (self.answer, *self.passages.values(), *self.script_texts)
        self._used = {o.position for p in passages for each in p.numbers for o in each.origins}
        self.has_work = (
            self.swaps != earlier
            or source.run_id != family.in_effect[-1].run_id
            or self._has_changes()
        )

    @property
    def record(self) -> Refreshing:
        source, root = self.family.source.run_id, self.family.root.run_id
        return Refreshing(source, root, tuple(self.swaps.items()), tuple(sorted(self.adopted)))

    def include_edited(self) -> None:
        self.has_work |= bool(self.protected)
        self.adopted |= self.protected & self.passages.keys()
        self.protected = set()

    def is_needed(self, original: OriginalCall) -> bool:
        """Whether a file or a number depends on the call. Other calls were only exploration."""
        return bool(original.outputs) or original.position in self._used

    def is_skipped(self, original: OriginalCall) -> bool:
        """Skip listings, reads of the run's report and failed scripts: they show no data."""
        ran = script_of(original.done)
        is_data = original.inputs - self.recipe.documents.keys() and not (ran and ran.exit_code)
        return not (
            is_data or original.is_authored or original.objection or self.is_needed(original)
        )

    def text_at(self, path: str, position: int) -> str | None:
        state = self.recipe.state_at(path, position)
        return stored_text(self._home, Path(self._workspace.root), path, state)

    def changed_inputs(self, done: FinishedCall) -> set[str]:
        """The changed inputs. The run's own files, such as scripts, count only if user-edited."""
        evidence = done.outcome.evidence or ()
        changed = {path for each in evidence for path in changed_inputs(each, self._workspace)}
        return changed - self._outputs - (self.recipe.made - self.edited)

    def _earlier_calls(self) -> dict[int, FinishedCall]:
        source = self.family.source
        if source.started.refresh is None:
            return {original.position: original.done for original in self.recipe.calls}
        return {at: done for done in source.calls if (at := original_position(done)) is not None}

    def _passage(self, document: Document) -> Passage:
        text = self.text_at(document.path, document.last + 1)
        if text is None:
            raise UsageError(f"no copy was kept of {document.path} as the run wrote it")
        return Passage(document.path, text, self.comparison, pieces=document.pieces)

    def _has_changes(self) -> bool:
        for original in self.recipe.calls:
            if original.is_authored or original.objection or self.is_skipped(original):
                continue
            done = self.earlier.get(original.position, original.done)
            is_calculation = all(each.kind == "calculation" for each in done.outcome.evidence or ())
            # A listing, a command or a script of 0.1.0 may depend on files that are not on record.
            is_unknown = not (original.inputs or is_calculation) or bool(
                (ran := script_of(done)) and ran.is_command
            )
            if is_unknown or self.changed_inputs(done):
                return True
        kept = (p for p in self._outputs if self.recipe.history[p][-1][1].after and not is_code(p))
        return any(self._workspace.stat(path) is None for path in kept)
