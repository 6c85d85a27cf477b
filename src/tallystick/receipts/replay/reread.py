"""Reading a file again, to see whether it still says what a run was shown."""

from contextlib import suppress
from dataclasses import dataclass

from tallystick.core.errors import ToolError
from tallystick.core.files import FileRead
from tallystick.documents.text import is_document, read_passages
from tallystick.receipts.match.origins import Origin
from tallystick.workspace.paths import PathRefused, Workspace
from tallystick.workspace.text import form_of_file
from tallystick.workspace.versions import version_of

_MOST_CHARS = 2**25


@dataclass(frozen=True, slots=True)
class Reread:
    """`text` is None for a file that is gone. A `generated` one was just made by a script."""

    text: str | None
    is_same: bool
    generated: bool = False


def reread(workspace: Workspace, origin: Origin, *, generated: bool) -> Reread:
    """A file that was only saved in another encoding, or with other line ends, is the same."""
    shown, path = origin.index.text, origin.detail
    facts = origin.done.outcome.facts if origin.done else ()
    read = next((fact for fact in facts if isinstance(fact, FileRead)), None)
    with suppress(PathRefused, OSError), workspace.open(workspace.resolve(path)) as file:
        if read and version_of(file) == read.version:
            return Reread(shown, is_same=True)
        text = ""
        if is_document(file, path):
            with suppress(ToolError):
                text = "\n".join(each.text for each in read_passages(file, path) if each.text)
        elif form := form_of_file(file):
            text = form.reader(file).read(_MOST_CHARS)
        if read is None:
            return Reread(text, all(line.strip("…") in text for line in shown.split("\n")))
        page = shown.rstrip()
        is_same = (
            bool(page)
            and page in text
            and (read.start > 0 or text.startswith(page))
            and (not read.reached_end or text.rstrip().endswith(page))
            and (read.start > 0 or not read.reached_end or text.rstrip() == page)
        )
        return Reread(text, is_same, generated)
    return Reread(None, is_same=False)
