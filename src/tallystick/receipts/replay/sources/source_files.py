"""The files behind a source, and which of them have changed since the run."""

from collections.abc import Iterable

from tallystick.core.evidence import Evidence, FileVersion
from tallystick.core.files import FileRead
from tallystick.core.wording import listed
from tallystick.receipts.match.origin import Origin
from tallystick.tables.locate import listing_of
from tallystick.workspace.paths import PathRefused, Workspace
from tallystick.workspace.versions import version_of

_MOST_NAMED = 3


def is_search(origin: Origin) -> bool:
    """Whether the source holds single lines of a file, without the headings above them."""
    return origin.kind == "file" and not origin.facts(FileRead)


def changed_inputs(evidence: Evidence, workspace: Workspace) -> set[str]:
    """The files that have changed, and the globs that match other files today."""
    files = {each.path for each in evidence.files if not is_current(each, workspace)}
    globs = {each.path for each in evidence.listings if listing_of(each.path, workspace) != each}
    return files | globs


def is_current(file: FileVersion, workspace: Workspace) -> bool:
    try:
        with workspace.open(workspace.resolve(file.path)) as opened:
            return version_of(opened) == file.version
    except (PathRefused, OSError):
        return False


def changed_text(changed: Iterable[str]) -> str:
    """`a.csv and b.csv changed`, or empty if nothing has."""
    paths = sorted(changed)
    return f"{listed(paths, most=_MOST_NAMED)} changed" if paths else ""
