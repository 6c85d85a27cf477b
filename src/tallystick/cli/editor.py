"""The chat's line editor."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from tallystick.cli.mentions import completions
from tallystick.runtime.runs import Runs
from tallystick.workspace.paths import Workspace


class _PrivateHistory(FileHistory):
    """If the history file can't be read or written, as on a full disk, the chat does without."""

    def __init__(self, runs: Runs) -> None:
        path = runs.settings.home / "chat-history"
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        super().__init__(path)
        self._redact = runs.redact

    def load_history_strings(self) -> Iterator[str]:
        with suppress(OSError):
            yield from super().load_history_strings()

    def store_string(self, string: str) -> None:
        with suppress(OSError):
            super().store_string(self._redact(string))


class _Completer(Completer):
    """Completes a slash command, a path after `@`, or a path in a `!command`."""

    def __init__(self, commands: list[str], workspace: Workspace) -> None:
        self._commands = commands
        self._workspace = workspace

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        before = document.text_before_cursor
        word = re.split(r"\s", before)[-1]
        if word == before and word.startswith("/"):
            found = [each for each in self._commands if each.startswith(word)]
        elif word.startswith("@"):
            paths = completions(word[1:], self._workspace)
            found = [f'@"{path}"' if " " in path else f"@{path}" for path in paths]
        elif before.startswith("!") and word != before:
            found = list(map(shlex.quote, completions(word, self._workspace)))
        else:
            found = []
        return (Completion(each, -len(word)) for each in found)


def message_editor(runs: Runs, commands: list[str], workspace: Workspace) -> PromptSession[str]:
    keys = KeyBindings()

    @keys.add("escape", "enter")
    def _(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    return PromptSession(
        history=_PrivateHistory(runs),
        completer=_Completer(commands, workspace),
        complete_while_typing=False,
        key_bindings=keys,
        output=create_output(sys.stderr),
    )
