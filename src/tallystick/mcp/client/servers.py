"""A config's servers as tools. Each is started when first needed, and again if it has died."""

import asyncio
import re
import time
import zlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tallystick.core.errors import TallyError, ToolError
from tallystick.core.messages import Call, Json, Outcome
from tallystick.core.model import Declaration, Notice, Notify
from tallystick.core.redaction import Redactor
from tallystick.core.tool import Risk, Tool, ToolContext
from tallystick.mcp.client.config import ServerConfig
from tallystick.mcp.client.errors import ServerFailed, SessionExpired
from tallystick.mcp.client.results import outcome_of

if TYPE_CHECKING:
    from mcp import types

    from tallystick.mcp.client.connection import Connection

RETRY_SECONDS = 60
"""A server that failed to start is left alone for this long, so that each run doesn't wait."""

_LONGEST_NAME = 64
_LONGEST_PREFIX = 32


class Servers:
    def __init__(self, configs: Mapping[str, ServerConfig]) -> None:
        redact = Redactor(secret for config in configs.values() for secret in config.secrets)
        self._servers = [_Server(name, config, redact) for name, config in configs.items()]

    async def tools(self, enabled: Sequence[str] | None, notify: Notify) -> list[Tool]:
        """A server that can't be started is left out, with a notice."""
        wanted = [
            server
            for server in self._servers
            if enabled is None or any(name.startswith(server.prefix) for name in enabled)
        ]
        listings = await asyncio.gather(*(server.listing(notify) for server in wanted))
        tools: dict[str, Tool] = {}
        for server, listing in zip(wanted, listings, strict=True):
            for listed in listing:
                name = server.prefix + _portable(listed.name)
                if name in tools or len(name) > _LONGEST_NAME:
                    checksum = zlib.crc32(f"{server.name}\0{listed.name}".encode())
                    name = f"{name[: _LONGEST_NAME - 9]}_{checksum:08x}"
                tools[name] = server.tool(name, listed)
        return list(tools.values())

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self._servers))


class _Server:
    def __init__(self, name: str, config: ServerConfig, redact: Redactor) -> None:
        self.name = name
        self.prefix = re.sub(r"^(?![A-Za-z_])", "_", _portable(name))[:_LONGEST_PREFIX] + "__"
        self._config = config
        self._redact = redact
        self._connection: Connection | None = None
        self._replacing = asyncio.Lock()
        self._retry_at = 0.0
        self._failure = ""

    async def listing(self, notify: Notify) -> list["types.Tool"]:
        if time.monotonic() >= self._retry_at:
            try:
                connection = await self._connect()
            except TallyError as error:
                self._retry_at = time.monotonic() + RETRY_SECONDS
                self._failure = self._explain(error)
            else:
                return [tool for tool in connection.tools if self._is_usable(tool)]
        notify(Notice(f"Going on without its tools: {self._failure}"))
        return []

    def _is_usable(self, tool: "types.Tool") -> bool:
        needs_tasks = tool.execution is not None and tool.execution.task_support == "required"
        return self._config.offers(tool.name) and not needs_tasks

    def tool(self, name: str, listed: "types.Tool") -> Tool:
        is_read_only = listed.annotations is not None and listed.annotations.read_only_hint
        risk = Risk(f"The MCP server {self.name} acts outside the sandbox, where undo can't reach.")
        return Tool(
            Declaration(name, listed.description or listed.title or "", listed.input_schema),
            "read" if is_read_only else "external",
            partial(self._run, listed.name, name),
            risk=None if is_read_only or self._config.trusts(listed.name) else lambda _: risk,
        )

    async def _run(self, tool: str, name: str, context: ToolContext, args: Json) -> Outcome:
        try:
            try:
                result = await (await self._connect()).call(tool, args)
            except SessionExpired:
                result = await (await self._connect()).call(tool, args)
        except ServerFailed as error:
            raise ToolError(self._explain(error)) from error
        return outcome_of(result, Call(name, args), context, self._redact)

    async def _connect(self) -> "Connection":
        from tallystick.mcp.client.connection import Connection

        async with self._replacing:
            if self._connection is None or self._connection.is_over:
                await self.close()
                self._connection = Connection(self._config)
            connection = self._connection
        await connection.opened()
        return connection

    def _explain(self, error: TallyError) -> str:
        return self._redact(f"the MCP server {self.name} {str(error).rstrip('.')}.")

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()


def _portable(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)
