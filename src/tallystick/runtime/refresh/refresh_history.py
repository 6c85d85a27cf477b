"""A run and the refreshes that were made of it."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from tallystick.core.errors import DamagedRun, UsageError
from tallystick.core.facts import Authored
from tallystick.core.files import FileState
from tallystick.core.journal import Journal
from tallystick.core.messages import facts_of
from tallystick.core.state import RunState
from tallystick.runtime.loading import as_shown, load_conversation, load_run, refreshing_of
from tallystick.workspace.paths import Workspace
from tallystick.workspace.states import first_match


@dataclass(frozen=True, slots=True)
class Family:
    """`source` is the run to refresh. `refreshes` are all those of the `root`, oldest first."""

    root: RunState
    source: RunState
    refreshes: list[RunState]

    @property
    def in_effect(self) -> list[RunState]:
        """The root, and the refreshes that were finished and not undone."""
        return [self.root, *filter(_is_in_effect, self.refreshes)]

    @property
    def unfinished(self) -> list[RunState]:
        return [each for each in self.refreshes if each.status != "completed" and not each.undone]

    def is_as_left(self, workspace: Workspace, path: str) -> bool:
        """Whether a file is as one of these runs left it, and so has no edit of the user's."""
        states: set[FileState | None] = set()
        for state in (self.root, *self.refreshes):
            changes = (c for done in state.earlier + state.calls for c in done.outcome.changes)
            states |= {change.after for change in changes if change.path == path}
        return first_match(workspace, path, *filter(None, states)) is not None

    def last_to_write(self, path: str) -> RunState:
        """The run that last wrote a report's figures."""
        for state in reversed(self.in_effect[1:]):
            if any(fact.path == path for fact in facts_of(state.calls, Authored)):
                return state
        return self.root


async def load_family(journal: Journal, home: Path, run_id: str) -> Family:
    """If the run is a refresh that failed or was undone, its source run is used instead."""

    async def conversation(each_id: str) -> RunState:
        return await as_shown(journal, home, await load_conversation(journal, each_id))

    source = await conversation(run_id)
    while source.started.refresh and not _is_in_effect(source):
        source = await conversation(source.started.refresh.source)
    root = source
    if source.started.refresh:
        root = await conversation(source.started.refresh.root)
    if root.status != "completed":
        raise UsageError(
            f"run {root.run_id} is {root.status}; only a completed run can be refreshed"
        )
    if root.is_undone:
        raise UsageError(f"run {root.run_id} was undone; take that back with `tally undo --redo`")
    return Family(root, source, await _refreshes_of(journal, home, root))


async def _refreshes_of(journal: Journal, home: Path, root: RunState) -> list[RunState]:
    rows = await journal.runs(workspace=root.started.workspace)
    found = []
    for row in takewhile(lambda row: row.id != root.run_id, rows):
        with suppress(DamagedRun):
            record = await refreshing_of(journal, row.id)
            if record and record.root == root.run_id:
                found.append(await as_shown(journal, home, await load_run(journal, row.id)))
    return found[::-1]


def _is_in_effect(state: RunState) -> bool:
    return state.status == "completed" and not state.is_undone
