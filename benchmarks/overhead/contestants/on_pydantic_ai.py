"""pydantic-ai, streaming."""

import asyncio
from collections.abc import AsyncIterable

from genai_client import client
from pydantic_ai import Agent, UsageLimits
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider
from workload import MODEL, SYSTEM, fetch_page, measure

model = GoogleModel(MODEL, provider=GoogleProvider(client=client))
agent = Agent(model, instructions=SYSTEM, tools=[fetch_page])


async def drain(_: object, events: AsyncIterable[object]) -> None:
    async for _ in events:
        pass


async def run(goal: str) -> str:
    unlimited = UsageLimits(request_limit=None)
    return (await agent.run(goal, event_stream_handler=drain, usage_limits=unlimited)).output


asyncio.run(measure(run))
