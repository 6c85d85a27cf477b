"""The contract between the loop and a tool."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tallystick.core.facts import Fact
from tallystick.core.messages import Json, Outcome
from tallystick.core.model import Declaration
from tallystick.core.script_options import DEFAULT_OPTIONS, ScriptOptions

Effect = Literal["read", "network", "write", "execute", "external"]
"""`read` and `network` change nothing, so they run concurrently and may be repeated. `write`
changes one path and `execute` any, both undoably. `external` acts where undo can't reach."""

HARMLESS: frozenset[Effect] = frozenset({"read", "network"})


@dataclass(frozen=True, slots=True)
class ToolContext:
    """What a tool may know. `said` and `facts` cover the whole conversation, oldest first.

    In a refresh, `swaps` pairs each replaced input with the file that takes its place. In a dry
    run, `workspace` is a copy of `original`. A long command calls `on_output` with its elapsed
    seconds and its latest line. `quota` is the most bytes that the workspace may hold.
    """

    workspace: Path
    home: Path
    said: Sequence[str] = ()
    facts: Sequence[Fact] = ()
    max_chars: int = 10_000
    model_sees: bool = False
    no_sandbox: bool = False
    has_neighbours: bool = False
    swaps: tuple[tuple[str, str], ...] = ()
    original: Path | None = None
    script_options: ScriptOptions = DEFAULT_OPTIONS
    quota: int | None = None
    on_output: Callable[[int, str], None] | None = None


@dataclass(frozen=True, slots=True)
class Risk:
    """Why a person must agree to a call.

    If nobody is there to ask, the model is told `refusal`. If that is empty, the run pauses.
    """

    reason: str
    refusal: str = ""


@dataclass(frozen=True, slots=True)
class Tool:
    """`run` validates its arguments, and raises `ToolError` for an expected failure.

    An alias (`alias_of`) is accepted from a model, but not declared to it. A `write` tool names
    the argument that holds its path in `path_argument`. `preview` returns what a person should see
    before approving a call, and `risk` returns why they must be asked, if so. Both may block.
    """

    declaration: Declaration
    effect: Effect
    run: Callable[[ToolContext, Json], Awaitable[Outcome]]
    alias_of: str | None = None
    path_argument: str | None = None
    preview: Callable[[ToolContext, Json], str] | None = None
    risk: Callable[[ToolContext], Risk | None] | None = None

    @property
    def name(self) -> str:
        return self.declaration.name

    def path_in(self, args: Json) -> str | None:
        """The one path that a call changes. None if it may change any."""
        path = args.get(self.path_argument) if self.path_argument else None
        return path if isinstance(path, str) else None
