"""Tallystick as shipped: the journal, number tracing, pricing and the built-in tools are all on."""

import asyncio

from workload import MODEL, fetch_page, measure

from tallystick import Agent

agent = Agent(workspace=".", model=MODEL, tools=[fetch_page], max_steps=10_000)


async def run(goal: str) -> str:
    result = await agent.run(goal)
    is_traced = [number.status for number in result.numbers] == ["traced"]
    return result.answer if result.answer and is_traced else f"failed: {result.error_message}"


asyncio.run(measure(run))
