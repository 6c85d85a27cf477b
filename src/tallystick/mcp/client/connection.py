"""One connection to a server, from start to close, with a message for each way it can fail."""

import asyncio
import logging
import os
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from importlib.metadata import version
from typing import IO, Any, TextIO, cast

import httpx2
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from tallystick.core.messages import Json
from tallystick.mcp.client.config import ServerConfig
from tallystick.mcp.client.errors import ServerFailed, SessionExpired

START_SECONDS = 30
CALL_SECONDS = 60
MAX_TOOLS = 500

_LAST_WORDS_BYTES = 400
_QUIET = logging.NullHandler()


class Connection:
    """The SDK's contexts must be left by the task that entered them, so one task holds them."""

    def __init__(self, config: ServerConfig) -> None:
        # With no handler, Python prints the SDK's tracebacks, as for a stray line on stdout.
        for name in ("mcp", "client"):
            logging.getLogger(name).addHandler(_QUIET)
        self.tools: list[types.Tool] = []
        self._config = config
        self._stderr: IO[bytes] | None = None
        self._http_status = 0
        self._failure = "was closed"
        self._ready: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._ending = asyncio.Event()
        self._task = asyncio.create_task(self._hold())

    @property
    def is_over(self) -> bool:
        return self._ending.is_set()

    async def opened(self) -> None:
        either: list[asyncio.Future[Any]] = [self._ready, self._task]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not self._ready.done():
            raise ServerFailed(self._failure)

    async def call(self, tool: str, args: Json) -> types.CallToolResult:
        seconds = self._config.timeout or CALL_SECONDS
        if self._stderr:
            self._stderr.truncate(0)
        try:
            return await asyncio.wait_for(self._ready.result().call_tool(tool, args), seconds)
        except TimeoutError:
            raise ServerFailed(await self._after_silence(seconds)) from None
        except SessionNotFoundError as error:
            self._ending.set()
            raise SessionExpired("no longer knows this connection") from error
        except ConnectionClosedError as error:
            self._ending.set()
            raise ServerFailed(f"{self._describe(error)}; the call's outcome is unknown") from error
        except (MCPError, ValueError, RuntimeError) as error:
            raise ServerFailed(self._describe(error)) from error

    async def close(self) -> None:
        self._ending.set()
        if not self._ready.done():
            self._task.cancel()
        await asyncio.wait([self._task])

    async def _after_silence(self, seconds: float) -> str:
        """Describes a timeout. A server that is only slow keeps its state; a stuck one restarts."""
        try:
            listing = self._ready.result().list_tools()
            await asyncio.wait_for(listing, min(seconds, 2))
        except (TimeoutError, MCPError, ValueError, RuntimeError):
            self._ending.set()
        return f"did not answer within {seconds:g} seconds; the call's outcome is unknown"

    async def _hold(self) -> None:
        seconds = self._config.startup_timeout or max(self._config.timeout or 0, START_SECONDS)
        with tempfile.TemporaryFile("a+b", buffering=0) as self._stderr:
            try:
                async with AsyncExitStack() as stack:
                    async with asyncio.timeout(seconds):
                        client = await self._greet(stack)
                        await self._list_tools(client)
                    self._ready.set_result(client)
                    await self._ending.wait()
            except Exception as error:
                self._failure = self._describe(error)
            finally:
                self._ending.set()
                self._stderr = None

    async def _greet(self, stack: AsyncExitStack) -> Client:
        """Tries the old handshake first: the newer protocol's probe crashes many older servers."""
        try:
            return await stack.enter_async_context(await self._client(stack, "legacy"))
        except Exception as error:
            refusal = _innermost(error)
            if not isinstance(refusal, MCPError) or isinstance(refusal, ConnectionClosedError):
                raise
        return await stack.enter_async_context(await self._client(stack, "auto"))

    async def _client(self, stack: AsyncExitStack, mode: str) -> Client:
        config = self._config
        if config.command:
            command = StdioServerParameters(
                command=config.command,
                args=list(map(str, config.args)),
                env={name: str(value) for name, value in config.env.items()},
                cwd=config.cwd,
            )
            transport = stdio_client(command, cast(TextIO, self._stderr))
        elif config.type == "sse":
            transport = sse_client(config.url, config.headers)
        else:
            http = httpx2.AsyncClient(
                headers=config.headers,
                timeout=httpx2.Timeout(START_SECONDS, read=None),
                event_hooks={"response": [self._note_status]},
            )
            transport = streamable_http_client(
                config.url,
                http_client=await stack.enter_async_context(http),
                keep_open_on_network_error=True,
            )
        identity = types.Implementation(name="tallystick", version=version("tallystick"))
        return Client(
            transport,
            mode=mode,
            client_info=identity,
            validate_tool_results=False,
            middleware=[_mend_result],
            cache=None,
        )

    async def _note_status(self, response: httpx2.Response) -> None:
        """Records the status, as the SDK reports every HTTP error alike, even a refused key."""
        if response.request.method == "POST":
            self._http_status = response.status_code

    async def _list_tools(self, client: Client) -> None:
        cursor = None
        while client.server_capabilities.tools is not None:
            page = await client.list_tools(cursor=cursor)
            self.tools += page.tools
            if len(self.tools) > MAX_TOOLS:
                raise ServerFailed(f"lists more than {MAX_TOOLS} tools")
            if not (cursor := page.next_cursor):
                break

    def _describe(self, error: BaseException) -> str:
        error = _innermost(error)
        cause = error.__cause__ if isinstance(error, ConnectionClosedError) else error
        if isinstance(cause, httpx2.HTTPStatusError):  # Its text quotes the URL, and so any key.
            return f"answered HTTP {cause.response.status_code}"
        if isinstance(cause, httpx2.RequestError):
            return f"can't be reached: {str(cause) or type(cause).__name__}"
        match error:
            case ServerFailed():
                return str(error)
            case TimeoutError():
                return f"did not start in time{self._last_words()}"
            case OSError():
                return f"can't be started: {error.strerror}: {error.filename}"
            case ConnectionClosedError():
                return f"stopped{self._last_words()}"
            case MCPError() if self._http_status >= 400:
                return f"answered HTTP {self._http_status}: {error.message}"
            case MCPError():
                return f"answered with an error: {error.message}"
            case _:
                return f"failed: {' '.join(str(error).split())[:300]}"

    def _last_words(self) -> str:
        if self._stderr is None:
            return ""
        self._stderr.seek(max(0, self._stderr.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES))
        words = " ".join(self._stderr.read(_LAST_WORDS_BYTES).decode(errors="replace").split())
        return f' (it said "{words}")' if words else ""


async def _mend_result(message: Any, send: Callable[[Any], Awaitable[Json]]) -> Json:
    """The SDK refuses a whole listing for one tool's lax schema, and a result with no content."""
    result = await send(message)
    if message.method == "tools/call":
        result.setdefault("content", [])
    if message.method == "tools/list" and isinstance(tools := result.get("tools"), list):
        for tool in (each for each in tools if isinstance(each, dict)):
            schema = tool.get("inputSchema")
            tool["inputSchema"] = (schema if isinstance(schema, dict) else {}) | {"type": "object"}
            tool.pop("outputSchema", None)
    return result


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
