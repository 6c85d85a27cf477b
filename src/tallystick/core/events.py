"""The events that make up a run. They are the stored format: new fields need defaults."""

import os
from typing import Any, Literal

from msgspec import Struct

from tallystick.core.files import Change
from tallystick.core.messages import Call, Json, Outcome, Reply, Usage
from tallystick.core.numbers import Number
from tallystick.core.refreshing import Refreshing, Review, Update
from tallystick.core.script_options import DEFAULT_SECONDS, ScriptOptions
from tallystick.core.tool import Effect

Status = Literal["running", "paused", "completed", "partial", "failed", "cancelled"]
NumbersMode = Literal["repair", "flag", "strict", "off"]

NO_MODEL = "mcp"
"""The `model` of a run whose calls were made by an MCP client."""

NO_MODEL_REFRESH = "none"
"""The `model` of a refresh."""


class Options(Struct, frozen=True, kw_only=True):
    """How a run was asked to behave. Stored whole, so that a changed default can't alter it."""

    model: str
    max_steps: int = 40
    max_cost: float = 1.0
    ask: bool = False
    read_only: bool = False
    web: bool = False
    no_sandbox: bool = False
    files: bool = True
    numbers: NumbersMode = "repair"
    enabled_tools: tuple[str, ...] | None = None
    output_schema: Json | None = None
    mcp_config: str | None = None
    timeout: float = DEFAULT_SECONDS
    python: str | None = None
    allow_read: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    check: str | None = None

    @property
    def for_scripts(self) -> ScriptOptions:
        return ScriptOptions(self.timeout, self.python, self.allow_read, self.env)


class _Event(Struct, frozen=True, omit_defaults=True):
    pass


class RunStarted(_Event, frozen=True, tag="run_started"):
    """The run follows up the first `parent_seq` events of `parent`. `owner` is a service user.

    `calls` come from the user, and are made first. If `is_command`, the run ends after them.
    """

    goal: str
    workspace: str
    options: Options
    instructions: str = ""
    parent: str | None = None
    parent_seq: int = 0
    owner: str | None = None
    neighbours: bool | None = None
    refresh: Refreshing | None = None
    calls: tuple[Call, ...] = ()
    is_command: bool = False

    @property
    def has_neighbours(self) -> bool:
        """Whether the folders beside the workspace are other users'.

        Version 0.1.0 stored no `neighbours`, but gave each such folder its owner's name.
        """
        if self.neighbours is None:
            return os.path.basename(self.workspace) == self.owner
        return self.neighbours


class RunResumed(_Event, frozen=True, tag="run_resumed"):
    options: Options


class ModelReplied(_Event, frozen=True, tag="model_replied"):
    reply: Reply


class AnswerReturned(_Event, frozen=True, tag="answer_returned"):
    """The answer failed a check, and went back to the model with `feedback`."""

    check: str
    feedback: str


class ApprovalRequested(_Event, frozen=True, tag="approval_requested"):
    call: Call
    preview: str
    risk: str | None = None


class ApprovalDecided(_Event, frozen=True, tag="approval_decided"):
    """`always` also allows the tool's later calls in the conversation."""

    call_id: str
    allowed: bool
    reason: str = ""
    always: bool = False


class ToolStarted(_Event, frozen=True, tag="tool_started"):
    """`effect` is None for a call that is refused without running.

    `is_check` marks a run of the user's `check` command, which no model asked for.
    """

    call: Call
    effect: Effect | None
    is_check: bool = False


class ToolFinished(_Event, frozen=True, tag="tool_finished"):
    call_id: str
    tool: str
    outcome: Outcome


class HistoryCompacted(_Event, frozen=True, tag="history_compacted"):
    """The turns before index `keep_from` become `summary`, or have their results cut to `clip`."""

    keep_from: int
    clip: int = 0
    summary: str | None = None


class AttachmentsDropped(_Event, frozen=True, tag="attachments_dropped"):
    """The turns from index `start` on lose their attachments, which got the request refused."""

    start: int
    refusal: str


class RunStopped(_Event, frozen=True, tag="run_stopped"):
    """Any status but `completed` can be resumed. `usage` is what failed attempts cost.

    `left` holds the file changes made by calls that were interrupted.
    """

    status: Status
    answer: str | None = None
    error: str | None = None
    error_message: str | None = None
    numbers: tuple[Number, ...] = ()
    output: Any = None
    usage: Usage | None = None
    updates: tuple[Update, ...] = ()
    review: tuple[Review, ...] = ()
    left: tuple[Outcome, ...] = ()

    @classmethod
    def failure(cls, code: str, message: str) -> "RunStopped":
        return cls("failed", error=code, error_message=message)


class ApprovalsWithdrawn(_Event, frozen=True, tag="approvals_withdrawn"):
    """The tools that were allowed for the whole conversation are asked about again."""


class RunUndone(_Event, frozen=True, tag="run_undone"):
    """`changes` are what the undo did to the workspace. With `redo`, an undo was reversed."""

    changes: tuple[Change, ...]
    redo: bool = False


Event = (
    RunStarted
    | RunResumed
    | ModelReplied
    | AnswerReturned
    | ApprovalRequested
    | ApprovalDecided
    | ToolStarted
    | ToolFinished
    | HistoryCompacted
    | AttachmentsDropped
    | RunStopped
    | RunUndone
    | ApprovalsWithdrawn
)
