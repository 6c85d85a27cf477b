"""The contract between the loop and a model."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from tallystick.core.history import History
from tallystick.core.messages import Json, Reply

Confirm = Callable[[str], bool]
"""Asks the user a yes-or-no question. It blocks, so it is called from a thread."""


class Declaration(Struct, frozen=True):
    """A tool's description for a model. `schema` is the JSON Schema of its arguments."""

    name: str
    description: str
    schema: Json


class Request(Struct, frozen=True):
    """`system` is the same for every run, which lets it be cached; `instructions` vary by run.

    `output_schema`, when given, is what the final answer's JSON must match. `hint` says what was
    wrong with a discarded attempt at this same request.
    """

    system: str
    tools: tuple[Declaration, ...]
    history: History
    instructions: str = ""
    output_schema: Json | None = None
    workspace: Path | None = None
    hint: str = ""

    @property
    def full_system(self) -> str:
        return "\n\n".join(filter(None, (self.system, self.instructions, self.hint)))


class TextDelta(Struct, frozen=True):
    text: str


class Retrying(Struct, frozen=True):
    """The attempt failed: discard its deltas."""

    message: str
    attempt: int
    delay: float


class Notice(Struct, frozen=True):
    """Something for the user to know. With `progress` (0 to 1) it replaces the one before."""

    message: str
    progress: float | None = None


class StillRunning(Struct, frozen=True):
    """A script or command has taken `seconds` so far. `output` is its latest line."""

    seconds: int
    output: str


Live = TextDelta | Retrying | Notice | StillRunning
"""Shown as it happens, and never stored."""

Notify = Callable[[Live], None]
"""Never blocks. Call it on the event loop's thread."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def context_tokens(self) -> int:
        """How long a request may be, leaving room for the reply."""

    @property
    def sees(self) -> bool:
        """Whether it takes images and PDFs."""

    async def reply(self, request: Request, notify: Notify) -> Reply:
        """One turn, or a `ModelError`. Concurrent runs share a model, and may be cancelled."""

    async def close(self) -> None: ...
