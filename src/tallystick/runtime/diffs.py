"""A run's changes, as a front end may show them."""

from pathlib import Path

from tallystick.core.redaction import Redactor
from tallystick.core.state import RunState
from tallystick.settings import Settings
from tallystick.tables.changes import compare_tables
from tallystick.workspace.diff import FileDiff, file_diffs


def redacted_diffs(state: RunState, settings: Settings) -> list[FileDiff]:
    """The snapshots hold files as they were, so a key in one must be hidden here.

    It reads files, so call it off the event loop.
    """
    diffs = file_diffs(settings.home, Path(state.started.workspace), state.changes, compare_tables)
    return list(map(Redactor(settings.secrets).struct, diffs))
