"""Driving a run inside its OpenTelemetry spans, if any are wanted."""

from dataclasses import replace

from tallystick.agent.loop import drive
from tallystick.agent.run import Run
from tallystick.core.errors import UsageError
from tallystick.core.model import Notice
from tallystick.telemetry.export import Export


async def drive_traced(run: Run, export: Export) -> None:
    try:
        tracer = export.tracer()
    except UsageError as error:
        # OTEL_ settings are often inherited, and meant for another program.
        run.notify(Notice(f"No spans will be sent: {error}."))
        tracer = None
    if tracer is None:
        await drive(run)
        return
    from tallystick.telemetry.spans import RunSpans

    spans = RunSpans(tracer, run.state, run.model, has_content=export.has_content)
    with spans.run():
        await drive(replace(run, model=spans, around_call=spans.call))
