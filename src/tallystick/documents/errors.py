"""Why a workbook or a document can't be read."""

from collections.abc import Iterator
from contextlib import contextmanager

from tallystick.core.errors import ToolError


class Unreadable(ToolError):
    """`reason` completes a sentence such as `Cannot read "x" as …`."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f'Cannot read "{name}" as {reason}')
        self.reason = reason


class PasswordProtected(Unreadable):
    def __init__(self, name: str) -> None:
        super().__init__(name, "it is protected by a password. Save a copy without one.")


@contextmanager
def reporting_damage(name: str, kind: str) -> Iterator[None]:
    """Reports any parser error as damage, since a damaged file can raise nearly any class."""
    try:
        yield
    except (ToolError, MemoryError):
        raise
    except Exception as error:
        detail = " ".join(str(error).split())[:120] or type(error).__name__
        raise Unreadable(name, f"it is damaged, or is not {kind} ({detail})") from error
