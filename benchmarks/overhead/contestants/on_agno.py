"""agno, streaming."""

import asyncio

from agno.agent import Agent
from agno.models.google import Gemini
from genai_client import client
from workload import MODEL, SYSTEM, fetch_page, measure

model = Gemini(id=MODEL, client=client)
agent = Agent(model=model, instructions=SYSTEM, tools=[fetch_page], telemetry=False)


async def run(goal: str) -> str:
    return "".join([event.content or "" async for event in agent.arun(goal, stream=True)])


asyncio.run(measure(run))
