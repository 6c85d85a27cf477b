"""Deleting runs, with their snapshots, in time that grows with their number."""

from asyncio import to_thread
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tallystick.core.errors import DamagedRun
from tallystick.core.journal import Journal, RunRow
from tallystick.runtime.loading import refreshing_of
from tallystick.workspace.ledger import WorkspaceLedger


async def delete_runs(journal: Journal, home: Path, doomed: Sequence[RunRow]) -> list[RunRow]:
    """Gives those deleted. A run stays while one that follows it up or refreshes it does."""
    ids, workspaces = {row.id for row in doomed}, {row.workspace for row in doomed}
    # After a folder is moved, a follow-up has another workspace than its parent. The service's
    # runs are spared the listing of every workspace for as long as their folder is in its place.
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
