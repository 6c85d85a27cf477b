"""A script's result, and how it is worded for a model."""

import re
from dataclasses import dataclass, field

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Span
from tallystick.core.spans import spans_outside
from tallystick.sandbox.limits import Limits
from tallystick.sandbox.output import Capture, Output
from tallystick.sandbox.tiers import Tier
from tallystick.sandbox.watching import Observed

_LEFT_OUT = re.compile(r"\n\[\.\.\.output truncated: .*\]\n")


class NotStarted(ToolError):
    def __init__(self, cause: str, noun: str) -> None:
        super().__init__(f"executing {noun}: it could not be started: {cause}")
        self.cause = cause


@dataclass(frozen=True, slots=True)
class ScriptResult:
    """`exit_code` is None when the script was stopped, and `stopped` then says why."""

    exit_code: int | None
    stdout: str
    stderr: str
    sandbox: Tier
    noun: str
    truncated: bool = False
    stopped: str | None = None
    note: str | None = None
    seen: Observed = field(default_factory=Observed)
    hints: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        parts = [
            f"Error: executing {self.noun}: {self.stopped}" if self.stopped else "",
            f"STDOUT:\n{self.stdout}" if self.stdout else "",
            f"STDERR:\n{self.stderr}" if self.stderr else "",
            f"Process exited with code {self.exit_code}" if self.exit_code else "",
        ]
        text = "\n".join(filter(None, parts)) or "No output produced."
        return "\nNote: ".join(filter(None, [text, self.note, *self.hints]))

    @property
    def printed(self) -> tuple[Span, ...]:
        """The parts of `text` that the script itself printed."""
        text, end = self.text, 0
        spans: list[Span] = []
        for heading, stream in (("STDOUT:\n", self.stdout), ("STDERR:\n", self.stderr)):
            if stream:
                start = text.index(heading, end) + len(heading)
                end = start + len(stream)
                spans += spans_outside(_LEFT_OUT, text, start, end)
        return tuple(spans)


def read_result(report: str, output: Output, tier: Tier, limits: Limits, noun: str) -> ScriptResult:
    ending, _, detail = ("limit output" if output.is_over_limit else report).partition(" ")
    if ending == "failed":
        raise NotStarted(detail, noun)
    stdout, stderr, truncated = _texts(output, limits.chars)
    exit_code, stopped = (int(detail), None) if ending == "exit" else (None, _why(detail, limits))
    return ScriptResult(exit_code, stdout, stderr, tier, noun, truncated, stopped)


def _why(limit: str, limits: Limits) -> str:
    return {
        "time": f"timed out after {limits.seconds:g} seconds",
        "memory": f"stopped for using over {limits.memory >> 20} MB of memory",
        "processes": f"stopped for running over {limits.processes} processes",
        "output": f"stopped for printing over {limits.output_bytes >> 20} MB",
    }.get(limit, "stopped because the process that watched it ended")


def _texts(output: Output, chars: int) -> tuple[str, str, bool]:
    """Each stream gets half of `chars`, and whatever the other leaves."""
    out, err = _decoded(output.stdout), _decoded(output.stderr)
    stdout = _clipped(out, output.stdout.size, max(chars // 2, chars - len(err)))
    stderr = _clipped(err, output.stderr.size, max(chars // 2, chars - len(out)))
    return stdout, stderr, (stdout, stderr) != (out, err)


def _decoded(capture: Capture) -> str:
    return (capture.head + capture.tail).decode(errors="replace").replace("\r\n", "\n")


def _clipped(text: str, size: int, limit: int) -> str:
    """Cuts between lines where it can, so that half a number is not taken for a whole one."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2], text[len(text) - limit // 2 :]
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    return f"{head}\n[...output truncated: the middle of {size} bytes is left out...]\n{tail}"
