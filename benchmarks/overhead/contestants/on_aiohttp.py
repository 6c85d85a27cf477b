"""The floor: a loop on aiohttp with no journal, validation, retries or limits."""

import asyncio
import json
from typing import Any

import aiohttp
from workload import KEY, MODEL, SYSTEM, URL, fetch_page, measure

DECLARATION = {
    "name": "fetch_page",
    "description": fetch_page.__doc__,
    "parametersJsonSchema": {"type": "object", "properties": {"number": {"type": "integer"}}},
}


async def main() -> None:
    async def run(goal: str) -> str:
        contents: list[dict[str, Any]] = [{"role": "user", "parts": [{"text": goal}]}]
        body = {
            "systemInstruction": {"parts": [{"text": SYSTEM}]},
            "tools": [{"functionDeclarations": [DECLARATION]}],
            "contents": contents,
        }
        while True:
            parts = []
            async with session.post(url, json=body) as response:
                async for line in response.content:
                    if line.startswith(b"data:"):
                        parts += json.loads(line[5:])["candidates"][0]["content"]["parts"]
            call = parts[0].get("functionCall")
            if not call:
                return "".join(part["text"] for part in parts)
            output = {"output": await fetch_page(**call["args"])}
            result = {"name": call["name"], "id": call["id"], "response": output}
            contents.append({"role": "model", "parts": parts[:1]})
            contents.append({"role": "user", "parts": [{"functionResponse": result}]})

    url = f"{URL}/v1beta/models/{MODEL}:streamGenerateContent?alt=sse"
    connector = aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(
        headers={"x-goog-api-key": KEY}, connector=connector
    ) as session:
        await measure(run)


asyncio.run(main())
