"""Which tools a run may use, and what the model is told when it calls another."""

from collections.abc import Iterable

from tallystick.core.errors import UsageError
from tallystick.core.events import Options
from tallystick.core.tool import HARMLESS, Tool


class Toolbox:
    def __init__(self, tools: Iterable[Tool], options: Options) -> None:
        known: dict[str, Tool] = {}
        for tool in tools:
            if known.setdefault(tool.name, tool) is not tool:
                raise UsageError(f"two tools are named {tool.name}")
        enabled = list(known.values())
        if options.enabled_tools is not None:
            wanted = {_family(known[name]) for name in options.enabled_tools if name in known}
            enabled = [tool for tool in enabled if _family(tool) in wanted]
        self._tools = {
            tool.name: tool for tool in enabled if not options.read_only or tool.effect in HARMLESS
        }
        self._withheld = {tool.name for tool in enabled} - self._tools.keys()
        self.declarations = tuple(
            tool.declaration for tool in self._tools.values() if not tool.alias_of
        )

    def get(self, name: str) -> Tool | None:
        return self._tools.get(name)

    def refusal(self, name: str) -> str:
        if name in self._withheld:
            return f"{name} is not allowed, because this run is read-only. Answer without it."
        available = ", ".join(declaration.name for declaration in self.declarations)
        return f"unknown tool '{name}'. Available tools: {available or 'none'}."


def _family(tool: Tool) -> str:
    return tool.alias_of or tool.name
