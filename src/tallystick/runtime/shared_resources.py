"""What the runs of one process share: its models, its tools and its telemetry."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace

from tallystick.agent.loop import drive
from tallystick.agent.run import Run
from tallystick.core.errors import UsageError
from tallystick.core.events import Options
from tallystick.core.model import Confirm, Model, Notice
from tallystick.core.tool import Tool
from tallystick.runtime.models import make_model
from tallystick.runtime.script_options import check_script_options
from tallystick.runtime.tools import SharedTools
from tallystick.settings import Settings
from tallystick.telemetry.export import Export


class SharedResources:
    """`models` replace those of the same name; `tools` add to the built-in ones."""

    def __init__(
        self,
        settings: Settings,
        models: Sequence[Model],
        tools: Sequence[Tool],
        confirm: Confirm | None,
    ) -> None:
        self.tools = SharedTools(settings, tools)
        self._settings = settings
        self._models = {model.name: model for model in models}
        self._confirm = confirm
        self._export = Export()
        self._opened = AsyncExitStack()
        self._opened.callback(self._export.close)
        self._opened.push_async_callback(self.tools.close)

    def model(self, name: str) -> Model:
        """Each model is made once, so connections stay open and the embedded model stays loaded."""
        if name not in self._models:
            self._models[name] = make_model(name, self._settings, self._confirm)
            self._opened.push_async_callback(self._models[name].close)
        return self._models[name]

    def check(self, options: Options) -> None:
        """Raises `UsageError` for a model, an MCP config or an option that can't be used."""
        check_script_options(options, self._settings)
        self.model(options.model)
        self.tools.servers(options.mcp_config)

    async def drive(self, run: Run) -> None:
        """Runs the loop, inside OpenTelemetry spans if any are wanted."""
        try:
            tracer = self._export.tracer()
        except UsageError as error:
            # OTEL_ settings are often inherited, and meant for another program.
            run.notify(Notice(f"No spans will be sent: {error}."))
            tracer = None
        if tracer is None:
            await drive(run)
            return
        from tallystick.telemetry.spans import RunSpans

        spans = RunSpans(tracer, run.state, run.model, has_content=self._export.has_content)
        with spans.run():
            await drive(replace(run, model=spans, around_call=spans.call))

    async def aclose(self) -> None:
        await self._opened.aclose()
