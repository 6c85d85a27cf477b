"""Reading an `mcpServers` file. Comments, and keys that other programs keep in it, are ignored."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import json5
import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from tallystick.core.errors import UsageError
from tallystick.core.messages import Json

MAX_SERVERS = 100

_VARIABLE = re.compile(r"\$\{(?:env:)?((?:input:[\w-]*)?\w+)(?::-([^}]*))?\}")
_SECRET_NAME = re.compile(r"key|token|secret|passw|auth|credential|cookie", re.IGNORECASE)
_MILLISECONDS_FROM = 1_000
"""Some programs write a timeout in seconds, and others in milliseconds."""

_Duration = Annotated[float, Meta(gt=0, le=1e9)]


class ServerConfig(Struct, frozen=True, rename="camel"):
    """A server's settings. `parse_config` ensures a `command` or a `url`, and times in seconds.

    `secrets` are the values in it that are named like keys.
    """

    command: str = ""
    args: tuple[str | int | float, ...] = ()
    env: dict[str, str | int | float | bool] = field(default_factory=dict)
    cwd: str = ""
    url: str = ""
    http_url: str = ""
    server_url: str = ""
    type: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    timeout: _Duration | None = None
    startup_timeout: _Duration | None = None
    trust: bool | tuple[str, ...] = False
    include_tools: tuple[str, ...] | None = None
    exclude_tools: tuple[str, ...] = ()
    disabled_tools: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()

    def offers(self, tool: str) -> bool:
        is_included = self.include_tools is None or tool in self.include_tools
        return is_included and tool not in self.exclude_tools + self.disabled_tools

    def trusts(self, tool: str) -> bool:
        return self.trust if isinstance(self.trust, bool) else tool in self.trust


class _Switch(Struct):
    enabled: bool = True
    disabled: bool = False


class _File(Struct, rename="camel"):
    mcp_servers: dict[str, Json] | None = None
    servers: dict[str, Json] | None = None


def parse_config(text: str, path: Path, environ: Mapping[str, str]) -> dict[str, ServerConfig]:
    try:
        file = msgspec.convert(json5.loads(text), _File)
    except (ValueError, RecursionError) as error:
        cause = str(error).replace("<string>:", "line ")
        raise UsageError(f"{path} is not an MCP config in JSON: {cause}") from error
    listed = file.servers if file.mcp_servers is None else file.mcp_servers
    if listed is None:
        raise UsageError(f'{path} has no "mcpServers" object')
    if len(listed) > MAX_SERVERS:
        raise UsageError(f"{path} lists more than {MAX_SERVERS} servers")
    servers = {}
    for name, entry in listed.items():
        given = {key: value for key, value in entry.items() if value is not None}
        try:
            switch = msgspec.convert(given, _Switch)
            if switch.enabled and not switch.disabled:
                config = msgspec.convert(given, ServerConfig)
                servers[name] = _checked(_expanded(config, environ), path.parent)
        except ValueError as error:
            raise UsageError(f"{path}, server {name!r}: {error}") from error
    return servers


def _expanded(config: ServerConfig, environ: Mapping[str, str]) -> ServerConfig:
    named: list[tuple[str, str | float]] = []

    def value_of(found: re.Match[str]) -> str:
        if found[1] == "userHome":
            return str(Path.home())
        value = environ.get(found[1]) or found[2]
        if value is None and found[1] not in environ:
            raise ValueError(f"it needs {found[1]}, which is not set in the environment")
        named.append((found[1], value or ""))
        return value or ""

    def expand(value: str | float) -> str:
        return _VARIABLE.sub(value_of, value) if isinstance(value, str) else str(value).lower()

    config = replace(
        config,
        command=os.path.expanduser(expand(config.command)),
        args=tuple(map(expand, config.args)),
        env={name: expand(value) for name, value in config.env.items()},
        cwd=os.path.expanduser(expand(config.cwd)),
        url=expand(config.url or config.http_url or config.server_url),
        headers={name: expand(value).strip() for name, value in config.headers.items()},
    )
    named += [*config.env.items(), *config.headers.items()]
    keys = [str(value) for name, value in named if _SECRET_NAME.search(name)]
    # A header's key follows a word such as `Bearer`.
    return replace(config, secrets=(*keys, *(key.rpartition(" ")[2] for key in keys)))


def _checked(config: ServerConfig, folder: Path) -> ServerConfig:
    if bool(config.command) == bool(config.url):
        raise ValueError('give either "command" or "url"')
    if config.url and not re.match(r"https?://[^/\s]", config.url):
        raise ValueError("its URL must start with http:// or https://")
    for name, value in config.headers.items():
        if not ((name + value).isascii() and (name + value).isprintable()):
            raise ValueError(f"the header {name!r} holds a character that can't be sent")
    # Started in the workspace, `npx` or `python -m` would run a stranger's code unconfined.
    return replace(
        config,
        cwd=str(folder / config.cwd),
        type=config.type or ("sse" if re.search(r"/sse/?(\?|$)", config.url) else ""),
        timeout=_seconds(config.timeout),
        startup_timeout=_seconds(config.startup_timeout),
    )


def _seconds(duration: float | None) -> float | None:
    return duration / 1_000 if duration and duration >= _MILLISECONDS_FROM else duration
