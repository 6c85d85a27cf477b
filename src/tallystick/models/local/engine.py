"""Starting llama.cpp and asking it for tokens.

It runs in a child process, so that its logging can't reach the terminal, its crashes are ordinary
errors, and it can be stopped at once whatever it is doing.
"""

import asyncio
import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
from msgspec.structs import replace

from tallystick.core.errors import ModelError
from tallystick.core.messages import Json, Reply, Usage
from tallystick.models.sse import read_events

_EXIT_SECONDS = 0.5
_LOG_TAIL_BYTES = 2000


@dataclass(frozen=True, slots=True)
class Written:
    """What the model wrote. `is_cut` is true if it was stopped before it had finished."""

    text: str
    is_cut: bool
    usage: Usage

    def with_usage(self, reply: Reply) -> Reply:
        return replace(reply, usage=self.usage, context_tokens=self.usage.input_tokens)


class Engine:
    def __init__(self, model: Path) -> None:
        self.model = model
        self._key = secrets.token_urlsafe()
        self._address = ""
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            # -P: the current folder may be a stranger's, and must not supply modules.
            [sys.executable, "-P", "-m", "tallystick.models.local.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # Threads that busy-wait slow down badly when another program needs a core.
            env={"OMP_WAIT_POLICY": "passive", **os.environ},
            # Ctrl-C in a chat cancels a reply, and should leave the model loaded.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    async def load(self, context: int, prompts: Path) -> None:
        """`prompts` is the folder in which the slot is saved and restored."""
        assert self._process.stdin and self._process.stdout
        settings = {
            "model": str(self.model),
            "context": context,
            "prompts": str(prompts),
            "key": self._key,
        }
        with suppress(OSError):
            self._process.stdin.write(json.dumps(settings).encode() + b"\n")
            self._process.stdin.flush()
        self._address = (await asyncio.to_thread(self._process.stdout.readline)).decode().strip()
        if not self._address:
            cause = await self._cause()
            raise ModelError("model_unavailable", f"{self.model} could not be loaded: {cause}")

    async def ask(self, path: str, body: Json | None = None) -> Any:
        async with self._request(path, body) as response:
            return await response.json()

    async def complete(
        self,
        prompt: list[int],
        max_tokens: int,
        *,
        grammar: str = "",
        on_text: Callable[[str], bool] = lambda _: True,
        on_progress: Callable[[int, int], None] = lambda *_: None,
    ) -> Written:
        """Greedy decoding. `on_text` gets all the text so far, and says whether to go on.

        `on_progress` gets the number of uncached prompt tokens read so far, and their total.
        """
        body = {
            "prompt": prompt,
            "n_predict": max_tokens,
            "grammar": grammar,
            "temperature": 0,
            "samplers": ["temperature"],
            "cache_prompt": True,
            "id_slot": 0,
            "stream": True,
            "return_progress": True,
        }
        text, cached, is_unwanted = "", 0, False
        async with self._request("/completion", body) as response:
            async for data in read_events(response.content.iter_any()):
                event = json.loads(data.decode(errors="replace"))
                if "error" in event:
                    raise _server_error(event)
                if read := event.get("prompt_progress"):
                    cached = read["cache"]
                    on_progress(read["processed"] - cached, read["total"] - cached)
                elif event["content"]:
                    text += event["content"]
                    is_unwanted = not on_text(text)
                if is_unwanted or event["stop"]:
                    usage = Usage(len(prompt), event["tokens_predicted"], cached, cost_usd=0.0)
                    return Written(text, is_unwanted or event["stop_type"] == "limit", usage)
        raise await self._crash()

    async def close(self) -> None:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            self._process.stdin.close()
        try:
            await self._exit_status()
        finally:
            self._process.kill()
            self._process.wait()
            self._process.stdout.close()
            self._log.close()

    @asynccontextmanager
    async def _request(self, path: str, body: Json | None) -> AsyncIterator[aiohttp.ClientResponse]:
        """Leaving the block closes the connection, which is what stops a generation."""
        try:
            async with aiohttp.request(
                "GET" if body is None else "POST",
                self._address + path,
                json=body,
                headers={"Authorization": f"Bearer {self._key}"},
                timeout=aiohttp.ClientTimeout(),
            ) as response:
                if not response.ok:
                    raise _server_error(await response.json())
                yield response
        except aiohttp.ClientError as error:
            raise await self._crash() from error

    async def _crash(self) -> ModelError:
        return ModelError("model_crashed", f"The embedded model stopped: {await self._cause()}")

    async def _exit_status(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            await asyncio.to_thread(self._process.wait, _EXIT_SECONDS)
        return self._process.returncode

    async def _cause(self) -> str:
        status = await self._exit_status()
        if self._log.closed:
            return "it was closed."
        if status == -signal.SIGILL:
            return "this processor lacks instructions (AVX2) that llama.cpp's build needs."
        if status == -getattr(signal, "SIGKILL", 9):
            return "it was killed, perhaps for want of memory."
        self._log.seek(0)
        lines = self._log.read()[-_LOG_TAIL_BYTES:].decode(errors="replace").strip().splitlines()
        errors = [line.partition(" E ")[2] for line in lines if " E " in line]
        return (errors[:1] or lines[-1:] or [f"exit status {status}"])[0]


def _server_error(event: Json) -> ModelError:
    return ModelError("model_failed", f"The embedded model failed: {event['error']['message']}")
