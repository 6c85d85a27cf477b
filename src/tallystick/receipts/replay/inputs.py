"""Which of the files behind a piece of evidence have changed since."""

from collections.abc import Iterable

from tallystick.core.evidence import Evidence, FileVersion
from tallystick.core.wording import listed
from tallystick.tables.locate import listing_of
from tallystick.workspace.paths import PathRefused, Workspace
from tallystick.workspace.versions import version_of

_MOST_NAMED = 3


def changed_inputs(evidence: Evidence, workspace: Workspace) -> set[str]:
    """Files by their paths, and globs that match other files now."""
    files = {each.path for each in evidence.files if not is_current(each, workspace)}
    return files | {
        each.path for each in evidence.listings if listing_of(each.path, workspace) != each
    }


def is_current(file: FileVersion, workspace: Workspace) -> bool:
    try:
        with workspace.open(workspace.resolve(file.path)) as opened:
            return version_of(opened) == file.version
    except (PathRefused, OSError):
        return False


def naming(changed: Iterable[str]) -> str:
    """As a cause: `a.csv and b.csv changed`. Empty if none has."""
    paths = sorted(changed)
    return f"{listed(paths, most=_MOST_NAMED)} changed" if paths else ""
