"""A ledger that is loaded at a run's first write or script, since many runs have neither."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from tallystick.core.messages import Outcome


class DeferredLedger:
    """Implements `core.tool.Ledger`."""

    def __init__(self, home: Path, workspace: Path) -> None:
        self._home = home
        self._workspace = workspace

    async def transact(
        self, run_id: str, call_id: str, path: str | None, action: Callable[[], Awaitable[Outcome]]
    ) -> Outcome:
        from tallystick.workspace.ledger import WorkspaceLedger

        ledger = WorkspaceLedger(self._home, self._workspace)
        return await ledger.transact(run_id, call_id, path, action)
