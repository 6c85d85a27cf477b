"""Google's Agent Development Kit, streaming, with sessions in memory."""

import asyncio

from genai_client import client
from google.adk.agents import Agent
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.models.google_llm import Gemini
from google.adk.runners import InMemoryRunner
from google.genai import types
from workload import MODEL, SYSTEM, fetch_page, measure

model = Gemini(model=MODEL, client=client)
runner = InMemoryRunner(Agent(name="bench", model=model, instruction=SYSTEM, tools=[fetch_page]))
CONFIG = RunConfig(streaming_mode=StreamingMode.SSE, max_llm_calls=10_000)


async def run(goal: str) -> str:
    session = await runner.session_service.create_session(app_name=runner.app_name, user_id="u")
    message = types.Content(role="user", parts=[types.Part(text=goal)])
    stream = runner.run_async(
        user_id="u", session_id=session.id, new_message=message, run_config=CONFIG
    )
    events = [event async for event in stream]
    return "".join(part.text or "" for part in events[-1].content.parts)


asyncio.run(measure(run))
