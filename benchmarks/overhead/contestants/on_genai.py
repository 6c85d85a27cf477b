"""A hand-written loop on google-genai."""

import asyncio

from genai_client import client
from google.genai import types
from workload import MODEL, SYSTEM, fetch_page, measure

DECLARATION = types.FunctionDeclaration(
    name="fetch_page",
    description=fetch_page.__doc__,
    parameters_json_schema={"type": "object", "properties": {"number": {"type": "integer"}}},
)
CONFIG = types.GenerateContentConfig(
    system_instruction=SYSTEM, tools=[types.Tool(function_declarations=[DECLARATION])]
)


async def run(goal: str) -> str:
    contents = [types.Content(role="user", parts=[types.Part(text=goal)])]
    while True:
        stream = await client.aio.models.generate_content_stream(
            model=MODEL, contents=contents, config=CONFIG
        )
        parts = [part async for chunk in stream for part in chunk.parts]
        call = parts[0].function_call
        if not call:
            return "".join(part.text for part in parts)
        output = {"output": await fetch_page(**call.args)}
        result = types.FunctionResponse(name=call.name, id=call.id, response=output)
        contents.append(types.Content(role="model", parts=parts[:1]))
        contents.append(types.Content(role="user", parts=[types.Part(function_response=result)]))


asyncio.run(measure(run))
