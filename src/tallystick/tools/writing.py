"""Writing for a model. A change is first drafted, so that a preview shows what a write would do."""

import io
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from tallystick.core.facts import Authored
from tallystick.core.files import FileWritten
from tallystick.core.messages import Outcome
from tallystick.core.tool import ToolContext
from tallystick.tools.text_edit import replace
from tallystick.tools.write_guards import (
    MAX_PARSED_CHARS,
    PARSED_SUFFIXES,
    binary_objection,
    new_syntax_error,
    objection_to_overwriting,
    placeholder_comment,
)
from tallystick.workspace.paths import NoSuchFile, PathRefused, Workspace
from tallystick.workspace.text import TextForm, form_of, form_of_file, text_of
from tallystick.workspace.unified_diff import unified_diff
from tallystick.workspace.versions import version_of

MAX_EDITED_BYTES = 64 * 2**20


@dataclass(slots=True)
class Draft:
    """A file's next content, begun by `drafting` and set by `overwrite`, `append` or `edit`."""

    context: ToolContext
    workspace: Workspace
    given: str
    path: str
    old: BinaryIO | None
    data: bytes = b""
    appends: bool = False
    base: str | None = None
    note: str = ""
    authored: Authored | None = None

    def overwrite(self, content: str) -> None:
        form, old = TextForm(), self._old_text()
        if not old and (objection := binary_objection(self.path, content)):
            raise PathRefused("write to", self.given, objection)
        if self.old and self._old_size():
            self.check_overwrite()
            form = form_of_file(self.old) or form
            self._check_placeholder(old, content)
            self._check_syntax(old, content)
        self.authored = Authored(self.path, content)
        content = content.removeprefix("\ufeff") if form.bom else content
        self.data = form.bom + self._encode(form.with_line_ends(content), form)

    def check_overwrite(self) -> None:
        if self.old and self._old_size():
            version = version_of(self.old)
            if objection := objection_to_overwriting(self.context.facts, self.path, version):
                raise PathRefused("overwrite", self.given, objection)

    def append(self, content: str) -> None:
        if self.old is None or (not self._old_size() and binary_objection(self.path, content)):
            self.overwrite(content)
            return
        self.base, self.appends = version_of(self.old), True
        self.authored = Authored(self.path, content, "appended")
        form = self._text_only(form_of_file(self.old))
        self.data = self._encode(form.with_line_ends(content), form)
        if content.endswith("\n") and content[0] not in "\r\n" and form.ends_mid_line(self.old):
            self.note = "\n[The file had no final line break, so this continues its last line.]"
        if self.path.lower().endswith(PARSED_SUFFIXES):
            self._check_syntax(old := self._old_text(), old + content)

    def edit(self, old: str, new: str, *, everywhere: bool) -> int:
        """Returns the number of replacements."""
        if self.old is None:
            raise NoSuchFile(self.given)
        if self._old_size() > MAX_EDITED_BYTES:
            limit = MAX_EDITED_BYTES // 2**20
            raise PathRefused("edit", self.given, f"it is over {limit} MB. Use a Python script.")
        self.base = version_of(self.old)
        self.authored = Authored(self.path, new, "edited", old)
        data = self._old_data()
        form = self._text_only(form_of(data))
        before = form.decode(data)
        after, count = replace(
            before, old, new, everywhere=everywhere, line_end=form.line_end, given=self.given
        )
        self._check_placeholder(old, new)
        self._check_syntax(before, after)
        self.data = form.bom + self._encode(after, form)
        return count

    def _check_placeholder(self, old: str, new: str) -> None:
        if comment := placeholder_comment(old, new):
            raise PathRefused(
                "change",
                self.given,
                f"`{comment}` would be written as it is, and the lines that it stands for would be "
                "lost. Use edit_file on just the part that changes, or write all of it.",
            )

    def _check_syntax(self, old: str, new: str) -> None:
        """Only warns, as code may be broken between two edits. Breaking a notebook is refused."""
        if not (problem := new_syntax_error(self.path, old, new)):
            return
        if self.path.lower().endswith(".ipynb"):
            raise PathRefused("change", self.given, f"it would no longer be {problem}")
        self.note += f"\n[Warning: the file is no longer {problem}. Mend that next.]"

    def _old_text(self) -> str:
        """The file's existing text. Empty if there is none, or if it is too large to check."""
        is_small = self._old_size() <= MAX_PARSED_CHARS
        return (is_small and text_of(self._old_data())) or ""

    def saved(self, message: str) -> Outcome:
        """Saves the model's text. The draft's `note` follows the message, and neither is data."""
        assert self.authored
        return Outcome(message + self.note, facts=(self.save(), self.authored), evidence=())

    def save(self) -> FileWritten:
        with self.workspace.replacing(self.path) as file:
            if self.old:
                with self.old:  # Windows won't replace a file that is open.
                    if self.appends:
                        self.old.seek(0)
                        shutil.copyfileobj(self.old, file)
            file.write(self.data)
            file.flush()
            return FileWritten(self.path, version_of(file), self.base)

    def diff(self) -> str:
        if self._old_size() > MAX_EDITED_BYTES:
            verb = "Appends to" if self.appends else "Replaces"
            written = unified_diff(self.path, None, text_of(self.data))
            return f"{verb} {self.path}, which is too large to compare:\n{written}"
        old = self._old_data()
        before, after = text_of(old), text_of(old + self.data if self.appends else self.data)
        if before is None or after is None:
            shown = self.data.decode(errors="replace")
            return f"Binary content in {self.path}:\n{unified_diff(self.path, None, shown)}"
        return unified_diff(self.path, before if self.old else None, after)

    def _old_size(self) -> int:
        return os.fstat(self.old.fileno()).st_size if self.old else 0

    def _old_data(self) -> bytes:
        file = self.old or io.BytesIO()
        file.seek(0)
        return file.read()

    def _text_only(self, form: TextForm | None) -> TextForm:
        if form is None:
            raise PathRefused("change", self.given, "it is a binary file")
        return form

    def _encode(self, text: str, form: TextForm) -> bytes:
        try:
            return text.encode(form.codec)
        except UnicodeEncodeError as error:
            raise PathRefused(
                "write to",
                self.given,
                f"it is {form.name} text, which has no {text[error.start]!r}. Use another "
                "character, or write a new file.",
            ) from None


@contextmanager
def drafting(context: ToolContext, given: str) -> Iterator[Draft]:
    """Raises `ToolError` for a path that can't be written, also from within the block."""
    workspace = Workspace.of(context)
    path = workspace.resolve(given, "write to", writing=True)
    try:
        with ExitStack() as stack:
            info = workspace.stat(path)
            if given.endswith("/") or (info and stat.S_ISDIR(info.st_mode)):
                raise PathRefused("write to", given, "it is a directory")
            old = stack.enter_context(_open_old(workspace, given, path, info)) if info else None
            yield Draft(context, workspace, given, path, old)
    except OSError as error:
        raise PathRefused.by_system("write to", given, error) from error


def _open_old(workspace: Workspace, given: str, path: str, info: os.stat_result) -> BinaryIO:
    if not stat.S_ISREG(info.st_mode):
        raise PathRefused("write to", given, "it is not a regular file")
    with workspace.parent_of(path) as (folder, name):
        # A rename would replace a read-only file without complaint.
        if not info.st_mode & 0o222 or not folder.may_write(name):
            raise PathRefused("write to", given, "it is read-only")
        return folder.open(name)


def failing_preview(error: Exception) -> str:
    """What an approval shows for a change that can't be drafted."""
    return f"As things stand, this call would fail: {error}"
