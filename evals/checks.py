"""What a goal is, and how its outcome is judged: by the files on disk, or by value."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from tallystick.core.messages import Outcome
from tallystick.core.tool import ToolContext
from tallystick.tools.python import run_python_file

MAX_STEPS = 12

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


@dataclass(frozen=True)
class Attempt:
    """`calls` are the tools that were used, with their results. `untraced` is any sign of
    doubt on a number: that it has no source, a warning or an assumption. `rules` are the
    steering rules that fired.
    """

    answer: str
    workspace: Path
    calls: tuple[tuple[str, str], ...] = ()
    completed: bool = True
    untraced: bool = False
    rules: frozenset[str] = frozenset()

    def text_of(self, path: str) -> str:
        file = self.workspace / path
        return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""


Check = Callable[[Attempt], bool]
Solver = Callable[[str, Path], Awaitable[Attempt]]
"""Attempts a goal in a workspace."""


@dataclass(frozen=True)
class Goal:
    """Besides passing its checks, a run must leave alone each given file not in `may_change`."""

    name: str
    text: str
    files: Mapping[str, str | bytes]
    checks: tuple[Check, ...]
    may_change: tuple[str, ...] = field(default=(), kw_only=True)

    def lay_out(self, workspace: Path) -> None:
        workspace.mkdir(parents=True)
        for path, text in self.files.items():
            (workspace / path).parent.mkdir(parents=True, exist_ok=True)
            (workspace / path).write_bytes(_as_bytes(text))

    def is_met(self, attempt: Attempt) -> bool:
        kept = (path for path in self.files if path not in self.may_change)
        if not all(_is_unchanged(attempt.workspace / path, self.files[path]) for path in kept):
            return False
        return attempt.completed and all(check(attempt) for check in self.checks)


def says(*wanted: str, never: tuple[str, ...] = ()) -> Check:
    """Each is a regular expression, and case is ignored."""
    return lambda attempt: _holds(attempt.answer, wanted, never)


def gives(*values: str) -> Check:
    return lambda attempt: all(_has_value(attempt.answer, value) for value in values)


def file_has(path: str, *wanted: str, never: tuple[str, ...] = ()) -> Check:
    return lambda attempt: _holds(attempt.text_of(path), wanted, never)


def file_gives(path: str, *values: str) -> Check:
    """Any one of the values will do."""
    return lambda attempt: any(_has_value(attempt.text_of(path), value) for value in values)


def file_is(path: str, text: str) -> Check:
    """But for blank lines, and space at the ends of lines."""
    return lambda attempt: _lines(attempt.text_of(path)) == _lines(text)


def ran(output: str) -> Check:
    """A script was run, and printed this."""
    return lambda attempt: any(
        tool == "run_python_file" and output in result for tool, result in attempt.calls
    )


def prints(script: str, output: str, *args: str) -> Check:
    """The script now succeeds, and prints this. A model edited it, so it runs confined."""

    async def run(workspace: Path) -> Outcome:
        context = ToolContext(workspace, workspace.with_name(f"{workspace.name}-check"))
        return await run_python_file.run(context, {"file_path": script, "args": args})

    def check(attempt: Attempt) -> bool:
        text = asyncio.run(run(attempt.workspace)).text
        return output in text and "Process exited" not in text

    return check


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _is_unchanged(file: Path, content: str | bytes) -> bool:
    return file.is_file() and file.read_bytes() == _as_bytes(content)


def _holds(text: str, wanted: tuple[str, ...], never: tuple[str, ...]) -> bool:
    found = {each for each in wanted + never if re.search(each, text, re.IGNORECASE)}
    return found == set(wanted)


def _has_value(text: str, value: str) -> bool:
    """A number that rounds to `value` at the precision given; a whole one must be exact."""
    wanted = Decimal(value)
    slack = Decimal(5).scaleb(-len(value.partition(".")[2]) - 1) if "." in value else 0
    return any(abs(Decimal(n.replace(",", "")) - wanted) <= slack for n in _NUMBER.findall(text))


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]
