"""Deleting runs, with their snapshots, in time that grows with their number."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tallystick.core.errors import DamagedRun
from tallystick.core.journal import Journal, RunRow
from tallystick.runtime.stored import refreshing_of
from tallystick.workspace.ledger import WorkspaceLedger


async def delete_runs(journal: Journal, home: Path, doomed: Sequence[RunRow]) -> list[RunRow]:
    """Gives those deleted. A run stays while one that follows it up or refreshes it does."""
    wanted: dict[str, set[str]] = {}
    for row in doomed:
        wanted.setdefault(row.workspace, set()).add(row.id)
    deleted: list[RunRow] = []
    for workspace, ids in wanted.items():
        first = len(deleted)
        try:
            await _delete_in(journal, workspace, ids, deleted)
        finally:
            await WorkspaceLedger(home, Path(workspace)).forget(*(r.id for r in deleted[first:]))
    return deleted


async def _delete_in(
    journal: Journal, workspace: str, ids: set[str], deleted: list[RunRow]
) -> None:
    """Newest first, since only a newer run can need an older one."""
    needed: set[str | None] = set()
    for row in await journal.runs(workspace=workspace):
        if not ids:
            return
        if row.id in ids and row.id not in needed:
            await journal.delete(row.id)
            deleted.append(row)
        else:
            needed.add(row.parent)
            with suppress(DamagedRun):
                if refresh := await refreshing_of(journal, row.id):
                    needed |= {refresh.root, refresh.source}
        ids.discard(row.id)
