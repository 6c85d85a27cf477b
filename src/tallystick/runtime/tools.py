"""Gathering the tools that a run's options call for."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tallystick.agent.toolbox import Toolbox
from tallystick.core.errors import UsageError
from tallystick.core.events import Options
from tallystick.core.model import Notify
from tallystick.core.tool import Tool
from tallystick.settings import Settings
from tallystick.tools import calculator, commands, files, python, search, tables
from tallystick.tools.web import WebTools
from tallystick.user_text import read_user_file

if TYPE_CHECKING:
    from tallystick.mcp.client.servers import Servers

WORKSPACE_TOOLS = (*files.TOOLS, *search.TOOLS, *python.TOOLS, *commands.TOOLS, *tables.TOOLS)
_ADDED_LATER = (*commands.TOOLS, *tables.TOOLS)


def workspace_tools(extra: Sequence[Tool]) -> list[Tool]:
    """The built-in tools. A user's tool replaces one added later, such as `make_chart`, by name."""
    own = {tool.name for tool in extra}
    return [tool for tool in WORKSPACE_TOOLS if tool.name not in own or tool not in _ADDED_LATER]


def check_names(extra: Sequence[Tool], enabled: Sequence[str]) -> None:
    """Refuse a clash or a misspelling before a run is stored. MCP tools' names come later."""
    names = [tool.name for tool in (*workspace_tools(extra), *calculator.TOOLS, *extra)]
    names += ["web_search", "web_fetch"]
    for name in names:
        if names.count(name) > 1:
            raise UsageError(f"two tools are named {name}; rename one with FunctionTool(name=…)")
    for name in enabled:
        if name not in names and "__" not in name:
            raise UsageError(f"there is no tool {name!r}; the tools are {', '.join(names)}")


class SharedTools:
    """Holds whatever connections the tools need, for all the runs of a process."""

    def __init__(self, settings: Settings, extra: Sequence[Tool] = ()) -> None:
        self._settings = settings
        self._extra = tuple(extra)
        self._web: WebTools | None = None
        self._servers: dict[str | None, Servers | None] = {}

    def servers(self, mcp_config: str | None) -> "Servers | None":
        """A config is read once, so a run that edits the file can't have its command started."""
        if mcp_config not in self._servers:
            path = Path(mcp_config) if mcp_config else self._settings.default_mcp_config
            is_wanted = mcp_config or os.path.lexists(path)
            self._servers[mcp_config] = _read_servers(path) if is_wanted else None
        return self._servers[mcp_config]

    async def toolbox(self, options: Options, notify: Notify) -> Toolbox:
        tools = [*(workspace_tools(self._extra) if options.files else ()), *calculator.TOOLS]
        if options.web:
            settings = self._settings
            self._web = self._web or WebTools(settings.tavily_base_url, settings.tavily_api_key)
            tools += self._web.tools
        if servers := self.servers(options.mcp_config):
            tools += await servers.tools(options.enabled_tools, notify)
        return Toolbox([*tools, *self._extra], options)

    async def close(self) -> None:
        if self._web:
            await self._web.close()
        for servers in filter(None, self._servers.values()):
            await servers.close()


def _read_servers(path: Path) -> "Servers":
    from tallystick.mcp.client.config import parse_config
    from tallystick.mcp.client.servers import Servers

    return Servers(parse_config(read_user_file(path), path, os.environ))
