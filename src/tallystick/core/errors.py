"""The failures that Tallystick expects. Any other exception is a bug, and propagates.

TallyError
├── UsageError            wrong usage or settings
│   └── RunNotFound
├── RunBusy               another process drives the run, or has taken it over
├── JournalError          the journal can't be opened or written
│   └── DamagedRun
├── ToolError             becomes an error result for the model
└── ModelError            ends the run, with a stable `code`
    ├── TransientError    worth sending again
    ├── UnusableReply     worth asking again, with a hint
    └── ContextOverflow   worth sending again once the history is shorter
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tallystick.core.messages import Usage


class TallyError(Exception):
    """An expected failure, whose message is written for the person or model that sees it."""


class UsageError(TallyError):
    pass


class RunNotFound(UsageError):
    pass


class RunBusy(TallyError):
    pass


class JournalError(TallyError):
    pass


class DamagedRun(JournalError):
    """One run can't be read. The others can."""


class ToolError(TallyError):
    """The model reads the message after `Error: `, so it should say what to try next."""


class ModelError(TallyError):
    """`usage` is what the provider billed for the attempts that failed."""

    def __init__(self, code: str, message: str, *, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.usage = usage


class TransientError(ModelError):
    def __init__(self, code: str, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(code, message)
        self.retry_after = retry_after


class UnusableReply(ModelError):
    def __init__(
        self, code: str, message: str, *, hint: str, retries: int, usage: Usage | None = None
    ) -> None:
        super().__init__(code, message, usage=usage)
        self.hint = hint
        self.retries = retries


class ContextOverflow(ModelError):
    def __init__(self, message: str) -> None:
        super().__init__("context_overflow", message)
