"""`tally verify`: checking a run's numbers again, with no model."""

import click

from tallystick.cli.options import json_option, run_argument, workspace_option
from tallystick.cli.stored_run import with_run
from tallystick.cli.terminal import one_line, out, out_json
from tallystick.core.wording import listed
from tallystick.receipts.replay.verdicts import NumberCheck
from tallystick.receipts.replay.verify import ScriptCheck, VerifyReport
from tallystick.views import wording

_CHECK_FAILED = 4
_WIDTH = 300
_STYLES = {"holds": "", "untraced": "warn", "unchecked": "warn", "stale": "bad"}


@click.command("verify")
@run_argument
@workspace_option
@json_option
@click.option("--no-sandbox", is_flag=True, help="Run the scripts unconfined, in the copy.")
def command(run: str | None, workspace: str | None, as_json: bool, no_sandbox: bool) -> int:
    """Check that RUN's numbers still hold. Exits 4 if any is stale.

    Calculations and queries are run again, files compared, and scripts run on a scratch copy. No
    model is asked, and the workspace is not touched.
    """
    report = with_run(workspace, run, lambda runs, row: runs.verify(row, no_sandbox=no_sandbox))
    if as_json:
        out_json(report, indent=2)
    else:
        _print(report)
    return _CHECK_FAILED if report.stale else 0


def _print(report: VerifyReport) -> None:
    for path in report.changed_files:
        out(one_line(f"Changed since the run: {path}", _WIDTH), "warn")
    if report.new_files:
        out(one_line(f"New since the run: {listed(report.new_files)}", _WIDTH), "warn")
    for script in report.scripts:
        is_same = script.exit_code == script.exit_code_now and not script.skipped
        out(one_line(_script_line(script), _WIDTH), "dim" if is_same else "warn")
    numbers = list(dict.fromkeys(report.numbers))
    for status, style in _STYLES.items():
        lines = {_number_line(each): each.reason for each in numbers if each.status == status}
        for line, reason in lines.items():
            out(one_line(line, _WIDTH), style)
            if reason and status != "holds":
                out(f"  {one_line(reason, _WIDTH)}", "dim")
    counts = [(sum(each.status == status for each in numbers), status) for status in _STYLES]
    summary = ", ".join(
        f"{count} {'hold' if status == 'holds' and count > 1 else status}"
        for count, status in counts
        if count
    )
    out(f"Run {report.run_id[:8]}: {summary or 'no numbers to check'}.", "bold")


def _script_line(script: ScriptCheck) -> str:
    command = " ".join((script.path, *script.args))
    if script.skipped:
        return f"Did not run {command}: {script.skipped}"
    now = wording.exit_status(script.exit_code_now)
    then = "as before" if script.exit_code == script.exit_code_now else f"was {script.exit_code}"
    return f"Ran {command} again: {now}, {then}"


def _number_line(number: NumberCheck) -> str:
    named = number.text if number.where == "answer" else f"{number.text} in {number.where}"
    if number.source is None:
        return f"{named} is untraced, so there is nothing to check"
    if number.status == "holds":
        remarks = "; ".join(filter(None, (*number.caveats, number.reason)))
        doubts = f" ({remarks})" if remarks else ""
        return f"{named} holds ← {wording.source(number.source)}{doubts}"
    now = f" ({number.text} → {number.now})" if number.now else ""
    return f"{number.cause}: {named} is {number.status}{now}"
