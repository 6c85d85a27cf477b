"""Serving tools to an MCP client over standard input and output."""

import json
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from tallystick.core.errors import TallyError
from tallystick.core.messages import Json, Outcome
from tallystick.core.tool import HARMLESS, Tool, ToolContext
from tallystick.tools import calculator

Perform = Callable[[Tool, Json], Awaitable[Outcome]]

_ANSWER: Json = {
    "expression": {"type": "string"},
    "result": {"type": ["number", "string"], "description": "The JSON number nearest to text."},
    "text": {"type": "string", "description": "The value. Every digit is certain."},
    "exact": {"type": "boolean", "description": "Whether text is the whole value."},
    "fraction": {"type": "string"},
    "notes": {"type": "array", "items": {"type": "string"}},
}
_ITEM: Json = {
    "type": "object",
    "properties": _ANSWER | {"error": {"type": "string"}},
    "required": ["expression"],
}
_CALCULATOR_OUTPUT: Json = {
    "type": "object",
    "properties": _ANSWER | {"results": {"type": "array", "items": _ITEM}},
}
# The agent's own description is kept short for a small model. A client's model can read more.
_CALCULATOR_GUIDE = """
Give either `expression` or `expressions`. Also: variables (`rate = 5%; 1000 * (1 + rate)^2`), \
`15% of 200`, pi, e, `30°`, `5!`, LaTeX, trigonometry, ln, log10, comb, gcd, pow(b, e, m), min, \
max, median, stdev, pmt, pv, fv, npv and bitwise functions. `^` is a power, log is natural and \
angles are radians. Put a space after each comma between arguments. Leave out units."""


async def serve(tools: Sequence[Tool] = (), perform: Perform | None = None) -> None:
    """Serve the calculator, and `tools` through `perform`, until the client hangs up."""
    known = {tool.name: tool for tool in (*calculator.TOOLS, *tools)}
    listed = [_describe(tool) for tool in known.values() if not tool.alias_of]

    async def list_tools(
        _: ServerRequestContext[Any], __: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        _: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        tool = known.get(params.name)
        if tool is None:
            names = ", ".join(each.name for each in listed)
            return _result(Outcome.failure(f"unknown tool '{params.name}'. Available: {names}."))
        run = perform if perform and tool in tools else _calculate
        try:
            outcome = await run(tool, params.arguments or {})
        except TallyError as error:
            outcome = Outcome.failure(str(error))
        return _result(outcome, structured=tool is calculator.calculator)

    server = Server(
        "tallystick",
        version=version("tallystick"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _calculate(tool: Tool, args: Json) -> Outcome:
    """The calculator touches no folder, so any context will do."""
    return await tool.run(ToolContext(workspace=Path(), home=Path()), args)


def _describe(tool: Tool) -> types.Tool:
    harmless = tool.effect in HARMLESS
    is_calculator = tool is calculator.calculator
    return types.Tool(
        name=tool.name,
        description=tool.declaration.description + (_CALCULATOR_GUIDE if is_calculator else ""),
        input_schema=tool.declaration.schema,
        output_schema=_CALCULATOR_OUTPUT if is_calculator else None,
        annotations=types.ToolAnnotations(
            read_only_hint=harmless,
            destructive_hint=not harmless,
            idempotent_hint=harmless,
            open_world_hint=False,
        ),
    )


def _result(outcome: Outcome, *, structured: bool = False) -> types.CallToolResult:
    parsed = json.loads(outcome.text) if structured and not outcome.is_error else None
    return types.CallToolResult(
        content=[types.TextContent(text=outcome.text)],
        structured_content=parsed,
        is_error=outcome.is_error,
    )
