"""The chat's line editor."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from tallystick.runtime.runs import Runs


class _PrivateHistory(FileHistory):
    """A history that can't be read or written, as on a full disk, is done without."""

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


def message_editor(runs: Runs, commands: list[str]) -> PromptSession[str]:
    keys = KeyBindings()

    @keys.add("escape", "enter")
    def _(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    return PromptSession(
        history=_PrivateHistory(runs),
        completer=WordCompleter(commands, pattern=re.compile(r"\S+")),
        complete_while_typing=False,
        key_bindings=keys,
        output=create_output(sys.stderr),
    )
