"""The terminal's last few lines while a run is going: the answer so far, and what it has spent."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.segment import Segment
from rich.spinner import Spinner
from rich.text import Text

from tallystick.cli.markdown import markdown
from tallystick.cli.terminal import one_line
from tallystick.core.events import ModelReplied, ToolFinished, ToolStarted
from tallystick.core.model import Notice, Retrying, StillRunning, TextDelta
from tallystick.core.state import RunState
from tallystick.views import wording

_MAX_RENDERED_CHARS = 20_000


class LiveArea:
    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._live: Live | None = None
        self._spinner = Spinner("dots", style="cyan")
        self._since = time.monotonic()
        self._text = ""
        self._activity = "Thinking"
        self._spend = ""

    @contextmanager
    def hidden(self) -> Iterator[None]:
        was_shown = self._live is not None
        self.stop()
        try:
            yield
        finally:
            if was_shown:
                self.start()

    def start(self) -> None:
        self._live = Live(
            self,
            console=self._console,
            transient=True,
            refresh_per_second=8,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._live.start(refresh=True)

    def stop(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def update(self, state: RunState, happened: object) -> None:
        match happened:
            case TextDelta(text=text):
                self._text += text
                self._activity = "Writing"
            case Retrying():
                self._text, self._activity = "", "Retrying"
            case ModelReplied():
                self._text, self._activity = "", "Thinking"
                tokens = state.usage.input_tokens + state.usage.output_tokens
                cost = state.usage.cost_usd
                price = "price unknown" if cost is None else wording.dollars(cost)
                self._spend = f" · step {state.steps} · {tokens:,} tokens · {price}"
            case ToolStarted(call=call):
                self._activity = f"Running {call.name}"
            case StillRunning(seconds=seconds, output=output):
                self._activity = (
                    f"Running for {seconds} s: {one_line(output, 60) or 'no output yet'}"
                )
            case ToolFinished():
                self._activity = "Thinking"
            case Notice(message=message, progress=float(progress)):
                self._activity = f"{message} {progress:.0%}" if progress < 1 else "Thinking"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self._text:
            # Lines that scroll off the screen could not be erased, so only the last ones show.
            rendered = markdown(self._text[-_MAX_RENDERED_CHARS:])
            lines = console.render_lines(rendered, options, pad=False)
            for line in lines[-max(1, console.height - 3) :]:
                yield from line
                yield Segment.line()
        status = f"{one_line(self._activity, 100)} · {time.monotonic() - self._since:.0f} s"
        self._spinner.update(text=Text(status + self._spend, "dim"))
        yield self._spinner
