"""Deleting runs and their snapshots, in time proportional to the number of runs."""

from asyncio import to_thread
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tallystick.core.errors import DamagedRun
from tallystick.core.journal import Journal, RunRow
from tallystick.runtime.loading import refreshing_of
from tallystick.workspace.ledger import WorkspaceLedger


async def delete_runs(journal: Journal, home: Path, doomed: Sequence[RunRow]) -> list[RunRow]:
    """Returns the deleted runs. A run is kept while a follow-up or a refresh of it remains."""
    ids, workspaces = {row.id for row in doomed}, {row.workspace for row in doomed}
    # After a folder is moved, a follow-up's workspace differs from its parent's, so all workspaces
    # are listed. For the service's runs, one workspace is enough while its folder has not moved.
    only = doomed[0].workspace if len(workspaces) == 1 and doomed[0].owner else None
    if only and not await to_thread(Path(only).is_dir):
        only = None
    needed: set[str | None] = set()
    deleted: list[RunRow] = []
    try:
        # Newest first, since only a newer run can need an older one.
        for row in await journal.runs(workspace=only):
            if not ids:
                break
            if row.id in ids and row.id not in needed:
                await journal.delete(row.id)
                deleted.append(row)
            else:
                needed.add(row.parent)
                with suppress(DamagedRun):
                    if row.workspace in workspaces and (
                        made := await refreshing_of(journal, row.id)
                    ):
                        needed |= {made.root, made.source}
            ids.discard(row.id)
    finally:
        for workspace in workspaces:
            gone = [row.id for row in deleted if row.workspace == workspace]
            await WorkspaceLedger(home, Path(workspace)).forget(*gone)
    return deleted
