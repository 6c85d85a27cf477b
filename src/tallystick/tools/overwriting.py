"""Whether a model knows enough of a file to replace all of it."""

from collections.abc import Sequence

from tallystick.core.facts import Fact
from tallystick.core.files import FileRead, FileWritten


def objection_to_overwriting(facts: Sequence[Fact], path: str, version: str) -> str | None:
    """Why not, as the end of a sentence. A file that the model never looked at may be replaced.

    Reads are tracked by file version, so they count again once an undo restores that version.
    """
    pages: dict[str, list[FileRead]] = {}
    whole: set[str] = set()
    for fact in facts:
        if isinstance(fact, FileRead) and fact.path == path:
            pages.setdefault(fact.version, []).append(fact)
            if _first_unread(pages[fact.version]) is None:
                whole.add(fact.version)
        elif isinstance(fact, FileWritten) and fact.path == path:
            if fact.base is None or fact.base in whole:
                whole.add(fact.version)
            elif fact.base in pages:
                pages.setdefault(fact.version, [])
    if version in whole or not (pages or whole):
        return None
    if version in pages:
        return (
            "you have read only part of it, and the rest would be lost. Use edit_file or "
            f"append=true, or read on from offset={_first_unread(pages[version])}."
        )
    return "it has changed since you last read or wrote it. Read it again first."


def _first_unread(pages: list[FileRead]) -> int | None:
    reached = 0
    for page in sorted(pages, key=lambda page: page.start):
        if page.start > reached:
            break
        if page.reached_end:
            return None
        reached = max(reached, page.end)
    return reached
