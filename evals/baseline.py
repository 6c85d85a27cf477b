"""Attempting goals with the embedded model under pydantic-ai's loop, to compare with ours.

It gets the same weights, llama.cpp settings, tools and step cap, and the system prompt that we
give to Gemini. Calls travel in the model's own tool format, which llama.cpp parses.
"""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import pydantic_ai
import xllamacpp
from pydantic_ai.exceptions import AgentRunError
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from evals.checks import MAX_STEPS, Attempt, Solver
from tallystick.agent.prompt import SYSTEM
from tallystick.core.errors import ToolError
from tallystick.core.tool import Tool, ToolContext
from tallystick.models.local import hub
from tallystick.models.local.model import WINDOW_TOKENS
from tallystick.models.local.server import parameters
from tallystick.models.local.weights import SMOLLM3, obtain
from tallystick.tools import calculator, files, python, search

_REPAIR = Path(__file__).with_name("baseline.jinja")
_PUBLISHED = "HuggingFaceTB/SmolLM3-3B/resolve/main/chat_template.jinja"
_TOOLS = (*files.TOOLS, *search.TOOLS, *python.TOOLS, *calculator.TOOLS)
_REPLY_TOKENS = 512


@asynccontextmanager
async def solver(model: str | None, home: Path) -> AsyncIterator[Solver]:
    file = (model or "").partition(":")[2] or await obtain(SMOLLM3, None, print)
    key = secrets.token_urlsafe()
    params = parameters(str(file), WINDOW_TOKENS, str(home), key)
    params.chat_template = await _template()
    params.use_jinja = True
    server = xllamacpp.Server(params)
    provider = OpenAIProvider(base_url=f"{server.listening_address}/v1", api_key=key)

    async def attempt(goal: str, workspace: Path) -> Attempt:
        calls: list[tuple[str, str]] = []
        context = ToolContext(workspace, home)
        agent = pydantic_ai.Agent(
            OpenAIChatModel("local", provider=provider),
            instructions=SYSTEM,
            tools=[_adapted(tool, context, calls) for tool in _TOOLS if not tool.alias_of],
            model_settings={
                "temperature": 0,
                "max_tokens": _REPLY_TOKENS,
                "extra_body": {"id_slot": 0},
            },
        )
        limits = pydantic_ai.UsageLimits(request_limit=MAX_STEPS)
        try:
            result = await agent.run(goal, usage_limits=limits)
        except AgentRunError as error:
            workspace.with_suffix(".error").write_text(str(error), encoding="utf-8")
            return Attempt("", workspace, tuple(calls), completed=False)
        workspace.with_suffix(".json").write_bytes(result.all_messages_json())
        completed = result.response.finish_reason != "length"
        return Attempt(result.output, workspace, tuple(calls), completed=completed)

    yield attempt


async def _template() -> str:
    """The wording that the model was trained on, repaired so that llama.cpp can parse its calls."""
    async with hub.connect() as http, http.get(f"{hub.endpoint()}/{_PUBLISHED}") as response:
        response.raise_for_status()
        return _REPAIR.read_text(encoding="utf-8") + await response.text()


def _adapted(tool: Tool, context: ToolContext, calls: list[tuple[str, str]]) -> pydantic_ai.Tool:
    async def run(**args: object) -> str:
        try:
            text = (await tool.run(context, args)).text
        except ToolError as error:
            text = f"Error: {error}"
        calls.append((tool.name, text))
        return text

    declared = tool.declaration
    return pydantic_ai.Tool.from_schema(
        run, declared.name, declared.description, declared.schema, sequential=True
    )
