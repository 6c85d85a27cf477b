"""Showing a run as it happens: the answer on stdout, progress and the receipt on stderr."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from tallystick.cli.receipt import receipt_lines
from tallystick.cli.terminal import err, one_line, out, out_json
from tallystick.core.events import (
    AnswerReturned,
    AttachmentsDropped,
    HistoryCompacted,
    ModelReplied,
    RunStarted,
    RunStopped,
    ToolFinished,
    ToolStarted,
)
from tallystick.core.journal import Entry
from tallystick.core.messages import Call
from tallystick.core.model import Live, Notice, Retrying, StillRunning
from tallystick.core.state import RunState
from tallystick.views.payloads import payload_of
from tallystick.views.result import result_of

if TYPE_CHECKING:
    from tallystick.cli.live import LiveArea

_HOW_TO_RESUME = {
    "max_iterations_reached": " --max-steps N",
    "max_cost_reached": " --max-cost USD",
    "approval_required": " (add --approve or --deny to answer without a terminal)",
}
_QUIET_SECONDS = 10
_RETURNED = {
    "numbers": "Some numbers have no source. Asking the model to check them.",
    "command": "The check failed. Handing its output to the model.",
    "output": "The answer doesn't match the schema. Asking the model to correct it.",
}


@dataclass(frozen=True)
class Format:
    verbose: bool = False
    as_json: bool = False
    events: bool = False

    def __post_init__(self) -> None:
        if self.as_json and self.events:
            raise click.UsageError("choose either --json or --events")

    @property
    def is_data(self) -> bool:
        return self.as_json or self.events


def describe_call(call: Call) -> str:
    args = ", ".join(one_line(repr(value), 60) for value in call.args.values())
    return one_line(f"{call.name}({args})", 120)


def print_answer(answer: str) -> None:
    """Renders the Markdown on a terminal. A pipe gets the answer as the model wrote it."""
    if sys.stdout.isatty():
        from tallystick.cli.markdown import print_markdown

        print_markdown(answer)
    else:
        out(answer.removesuffix("\n"))


class Display:
    """A `Listener`. Text that may yet be retried or repaired appears only in the live area."""

    def __init__(self, shown: Format) -> None:
        self._shown = shown
        self._live: LiveArea | None = None
        self._tenths_shown = -1
        self._seconds_shown = 0
        self._has_ended = False

    @contextmanager
    def running(self) -> Iterator[None]:
        self._has_ended = False
        if not sys.stderr.isatty() or self._shown.events:
            yield
            return
        from tallystick.cli.live import LiveArea

        self._live = LiveArea()
        self._live.start()
        try:
            yield
        finally:
            self._live.stop()
            self._live = None

    def paused(self) -> AbstractContextManager[None]:
        """Clears the live area, so that something else can use the terminal."""
        return self._live.hidden() if self._live else nullcontext()

    def __call__(self, state: RunState, item: Entry | Live) -> None:
        happened = item.event if isinstance(item, Entry) else item
        self._has_ended = isinstance(happened, RunStopped)
        if self._shown.events:
            out_json(payload_of(state, item))
            return
        if self._live:
            self._live.update(state, happened)
        verbose = list(_verbose_lines(happened)) if self._shown.verbose else []
        progress = list(self._progress_lines(happened))
        if verbose or progress:
            with self.paused():
                for line in verbose:
                    (err if self._shown.as_json else out)(line)
                for line, style in progress:
                    err(line, style)

    def _progress_lines(self, happened: object) -> Iterator[tuple[str, str]]:
        match happened:
            case ModelReplied(reply=reply) if reply.calls and reply.text.strip():
                yield one_line(reply.text, 300), "dim"
            case ToolStarted(call=call) if not self._shown.verbose:
                yield f" - Calling function: {describe_call(call)}", "dim"
            case ToolFinished(outcome=outcome) if outcome.is_error and not self._shown.verbose:
                yield f"   {one_line(outcome.text, 160)}", "warn"
            case AnswerReturned(check=check):
                yield _RETURNED[check], "warn"
            case HistoryCompacted():
                yield "Shortened the older history to fit the model's context.", "dim"
            case AttachmentsDropped(refusal=refusal):
                yield f"{one_line(refusal, 300)} Going on without the attachment.", "warn"
            case Retrying(message=message, delay=delay):
                when = f" in {delay:.0f} s" if delay else ""
                yield f"{one_line(message, 300)} Retrying{when}.", "warn"
            case StillRunning(seconds=seconds, output=output) if not self._live:
                if seconds // _QUIET_SECONDS > self._seconds_shown // _QUIET_SECONDS:
                    yield one_line(f"   {seconds} s: {output or 'no output yet'}", 160), "dim"
                self._seconds_shown = seconds
            case Notice(message=message, progress=None):
                yield message, "warn"
            case Notice(message=message, progress=float(progress)) if not self._live:
                if self._tenths_shown != (tenths := int(progress * 10)):
                    self._tenths_shown = tenths
                    yield f"{message} {progress:.0%}", "dim"

    def finish(self, state: RunState) -> None:
        ending = state.ending
        if self._shown.events:
            if not self._has_ended:
                out_json(payload_of(state, Entry(0, 0.0, ending)))
            return
        if self._shown.as_json:
            out_json(result_of(state), indent=2)
        elif state.started.is_command and state.finished:
            out(state.finished[-1].outcome.text.removeprefix("STDOUT:\n").rstrip())
        elif ending.output is not None:
            out_json(ending.output, indent=2)
        elif ending.answer:
            if self._shown.verbose:
                out("Final response:")
            print_answer(ending.answer)
        if ending.error_message:
            err(ending.error_message, "bad" if ending.status == "failed" else "warn")
        if not self._shown.as_json and (state.steps or state.usage.input_tokens or state.changes):
            for line, style in receipt_lines(state):
                err(line, style)
        if ending.error and ending.error != "blocked":
            how = _HOW_TO_RESUME.get(ending.error, "")
            err(f"To carry on: tally resume {state.run_id[:8]}{how}", "dim")


def _verbose_lines(happened: object) -> Iterator[str]:
    match happened:
        case RunStarted(goal=goal):
            yield f"User prompt: {goal}"
        case ModelReplied(reply=reply):
            yield f"Prompt tokens: {reply.usage.input_tokens}"
            yield f"Response tokens: {reply.usage.output_tokens}"
            if reply.steering:
                yield f"Steered by: {', '.join(reply.steering)}"
            if reply.calls:
                yield "Response:"
        case ToolStarted(call=call):
            yield f"Calling function: {call.name}({call.args!r})"
        case ToolFinished(outcome=outcome):
            yield f"-> { ({'result': outcome.text})!r}"
