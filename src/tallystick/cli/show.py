"""`tally show`: a run's transcript, diffs and receipt."""

import textwrap
import time

import click

from tallystick.cli.display import describe_call, print_answer
from tallystick.cli.options import json_option, run_argument, workspace_option
from tallystick.cli.receipt import receipt_lines, refresh_lines
from tallystick.cli.stored_run import with_run
from tallystick.cli.terminal import out, out_diff, out_json
from tallystick.cli.why import show_why
from tallystick.core import events
from tallystick.core.journal import Entry, RunRow
from tallystick.core.redaction import Redactor
from tallystick.core.shortening import clip
from tallystick.core.state import RunState
from tallystick.runtime.diffs import redacted_diffs
from tallystick.runtime.loading import KILLED
from tallystick.runtime.runs import Runs
from tallystick.settings import Settings
from tallystick.views.receipt import status_word
from tallystick.views.receipt_html import render_page
from tallystick.views.result import result_of

_RESULT_CHARS = 600


@click.command("show")
@run_argument
@workspace_option
@json_option
@click.option("--html", is_flag=True, help="Print the receipt as one self-contained web page.")
@click.option("--full", is_flag=True, help="Print long results whole, and every number.")
@click.option("--why", metavar="NUMBER", help="Follow one number down to its rows.")
@click.option(
    "--csv",
    type=click.Path(dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="With --why, save all those rows in a new file, or with - print them.",
)
def command(
    run: str | None,
    workspace: str | None,
    as_json: bool,
    html: bool,
    full: bool,
    why: str | None,
    csv: str | None,
) -> None:
    """Show RUN, by default the workspace's latest."""
    if (csv and why is None) or (html and why is not None):
        raise click.UsageError("--csv needs --why, and --html already explains every number.")
    if why is not None:
        show_why(workspace, run, why, csv=csv, as_json=as_json)
        return

    async def load(runs: Runs, row: RunRow) -> tuple[Settings, RunState, list[Entry]]:
        state = await runs.state(row.id, with_conversation=True)
        return runs.settings, state, await runs.journal.entries(row.id)

    settings, state, entries = with_run(workspace, run, load)
    if as_json:
        out_json(result_of(state), indent=2)
    elif html:
        click.echo(Redactor(settings.secrets)(render_page(state, settings.home)).encode())
    else:
        started = time.strftime("%Y-%m-%d %H:%M", time.localtime(entries[0].at))
        out(
            f"Run {state.run_id} · {started} · {state.options.model} · {status_word(state)}", "bold"
        )
        for entry in entries:
            _print_event(entry.event, full)
        if state.ending.error_message == KILLED.error_message:
            _print_event(KILLED, full)
        print_changes(state, settings)
        out()
        for line, style in refresh_lines(state) + receipt_lines(state, is_full=full):
            out(line, style)


def print_changes(state: RunState, settings: Settings) -> None:
    for each in redacted_diffs(state, settings):
        out()
        out_diff(each.shown)


def _print_event(event: events.Event, full: bool) -> None:
    match event:
        case events.RunStarted(goal=goal, parent=parent):
            out(f"In {event.workspace}" + (f", following up {parent[:8]}" if parent else ""), "dim")
            if event.refresh:
                out(f"A refresh of {event.refresh.source[:8]}", "dim")
            out(f"\nGoal: {goal}\n")
        case events.ModelReplied(reply=reply):
            if reply.thought and full:
                out(reply.thought.strip(), "dim")
            if reply.steering and full:
                out(f"Steered by: {', '.join(reply.steering)}", "dim")
            if reply.calls and reply.text.strip():
                out(reply.text.strip())
        case events.ToolStarted(call=call):
            out(f"→ {call.name}({call.args!r})" if full else f"→ {describe_call(call)}", "info")
        case events.ToolFinished(outcome=outcome):
            text = outcome.text if full else clip(outcome.text, _RESULT_CHARS)
            out(textwrap.indent(text.rstrip(), "    "), "warn" if outcome.is_error else "dim")
        case events.AnswerReturned(feedback=feedback):
            out(f"Answer handed back: {feedback}", "warn")
        case events.ApprovalRequested(call=call):
            out(f"Asked to approve {describe_call(call)}", "warn")
        case events.ApprovalDecided(allowed=allowed, reason=reason):
            out("Approved." if allowed else f"Denied. {reason}".strip(), "warn")
        case events.HistoryCompacted():
            out("The older history was shortened for the model.", "dim")
        case events.AttachmentsDropped(refusal=refusal):
            out(f"An attachment was taken out. {refusal}", "warn")
        case events.RunStopped(answer=answer, error_message=message):
            if answer:
                out()
                print_answer(answer)
            if message:
                out(message, "warn")
        case events.RunResumed(options=options):
            out(f"Resumed on {options.model}.", "dim")
        case events.RunUndone(redo=redo):
            out("The undo was taken back." if redo else "The run was undone.", "warn")
