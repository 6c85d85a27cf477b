"""Gathering the tools that a run's options call for."""

from collections.abc import Sequence

from tallystick.agent.toolbox import Toolbox
from tallystick.core.errors import UsageError
from tallystick.core.events import Options
from tallystick.core.model import Notify
from tallystick.core.tool import Tool
from tallystick.settings import Settings
from tallystick.tools import calculator, files, python, search
from tallystick.tools.web import WebTools

WORKSPACE_TOOLS = (*files.TOOLS, *search.TOOLS, *python.TOOLS)


def check_names(extra: Sequence[Tool], enabled: Sequence[str]) -> None:
    """Refuse a clash or a misspelling before a run is stored. MCP tools' names come later."""
    names = [tool.name for tool in (*WORKSPACE_TOOLS, *calculator.TOOLS, *extra)]
    names += ["web_search", "web_fetch"]
    for name in names:
        if names.count(name) > 1:
            raise UsageError(f"two tools are named {name}; rename one with FunctionTool(name=…)")
    for name in enabled:
        if name not in names and "__" not in name:
            raise UsageError(f"there is no tool {name!r}; the tools are {', '.join(names)}")


class ToolSupply:
    """Holds whatever connections the tools need, for all the runs of a process."""

    def __init__(self, settings: Settings, extra: Sequence[Tool] = ()) -> None:
        self._settings = settings
        self._extra = tuple(extra)
        self._web: WebTools | None = None

    async def toolbox(self, options: Options, notify: Notify) -> Toolbox:
        tools = [*(WORKSPACE_TOOLS if options.files else ()), *calculator.TOOLS]
        if options.web:
            settings = self._settings
            self._web = self._web or WebTools(settings.tavily_base_url, settings.tavily_api_key)
            tools += self._web.tools
        return Toolbox([*tools, *self._extra], options)

    async def close(self) -> None:
        if self._web:
            await self._web.close()
