"""The settings in force, from the environment and from a `.env` in the current folder."""

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from tallystick.core.errors import UsageError
from tallystick.models.services import GEMINI, OPENAI, PRESETS
from tallystick.user_text import read_user_file

DEFAULT_GEMINI_MODEL = "gemini-3.8-flash"

_GEMINI_KEYS = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_PRESET_KEYS = sorted(service.key_variable for service in PRESETS)
_PRESET_URLS = sorted(service.url_variable for service in PRESETS)
_SAFE_IN_DOTENV = frozenset(
    {
        *_PRESET_KEYS,
        *_GEMINI_KEYS,
        "OPENAI_API_KEY",
        "TAVILY_API_KEY",
        "API_KEY",
        "TALLY_API_KEYS",
        "GEMINI_MODEL",
        "TALLY_MODEL",
        "AGENT_WORKSPACE",
        "MAX_AGENT_ITERATIONS",
        "MAX_CHARS",
        "TALLY_MAX_RUNS",
        "TALLY_MAX_UPLOAD_MB",
        "TALLY_QUOTA_MB",
        "LOG_LEVEL",
    }
)
"""A folder may come from a stranger, so its `.env` can't redirect data or weaken confinement."""

_OURS = re.compile(r"TALLY_\w+|(GOOGLE_GEMINI|OPENAI|TAVILY)_BASE_URL")
_ASSIGNED = re.compile(r"""^ *(?:set +|\$env:)?["']?(\w+) *[=:]""", re.IGNORECASE | re.MULTILINE)
_PLAIN_WORDS = re.compile(r"(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,12})(?:[ _-](?:[a-z]{1,11}|[A-Z]{1,11}))?")
_LOG_LEVELS = {name: name for name in ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")}
_LOG_LEVELS |= {"WARN": "WARNING", "TRACE": "DEBUG", "FATAL": "CRITICAL"}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`notices` say what in `.env` was ignored. A limit of None leaves the usual default.

    `presets` has the variables of the other providers, as they were set. Other programs use those
    too, so they are checked only when such a model is chosen.
    """

    model: str
    home: Path
    cache: Path
    default_mcp_config: Path
    workspace: Path | None
    max_steps: int | None
    max_chars: int
    max_runs: int | None
    max_upload_mb: int | None
    context_tokens: int | None
    silence_seconds: float | None
    script_seconds: int | None = None
    quota_mb: int | None = None
    log_level: str | None
    gemini_base_url: str
    openai_base_url: str
    openai_api: str | None
    tavily_base_url: str
    gemini_api_key: str | None = field(repr=False)
    openai_api_key: str | None = field(repr=False)
    tavily_api_key: str | None = field(repr=False)
    api_key: str | None = field(repr=False)
    api_keys: str | None = field(repr=False)
    database_url: str | None = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)
    notices: tuple[str, ...]
    presets: Mapping[str, str] = field(repr=False)

    def key(self, variable: str) -> str | None:
        return _key(self.presets, variable)


def load_settings(environ: Mapping[str, str] | None = None, folder: Path | None = None) -> Settings:
    from_environment = _present(os.environ if environ is None else environ)
    try:
        from_file, notices = _read_dotenv(folder or Path())
    except UsageError as error:
        # It may be another program's, and encrypted. Without a key, it may be where the key is.
        if from_environment.keys().isdisjoint(_GEMINI_KEYS):
            raise
        from_file, notices = {}, (f"Ignoring .env: {error}.",)
    values = from_file | from_environment
    keys = (_key(source, name) for source in (from_environment, from_file) for name in _GEMINI_KEYS)
    gemini_key = next(filter(None, keys), None)
    gemini_model = values.get("GEMINI_MODEL", DEFAULT_GEMINI_MODEL)
    home, workspace = values.get("TALLY_HOME"), values.get("AGENT_WORKSPACE")
    return Settings(
        model=values.get("TALLY_MODEL") or (gemini_model if gemini_key else "local"),
        home=_path(home) if home else platformdirs.user_data_path("tallystick", False),
        cache=platformdirs.user_cache_path("tallystick", False),
        default_mcp_config=platformdirs.user_config_path("tallystick", False) / "mcp.json",
        workspace=_path(workspace) if workspace else None,
        max_steps=_count(values, "MAX_AGENT_ITERATIONS"),
        max_chars=_count(values, "MAX_CHARS") or 10_000,
        max_runs=_count(values, "TALLY_MAX_RUNS"),
        max_upload_mb=_count(values, "TALLY_MAX_UPLOAD_MB"),
        context_tokens=_count(values, "TALLY_CONTEXT_TOKENS"),
        silence_seconds=_count(values, "TALLY_SILENCE_SECONDS"),
        script_seconds=_count(values, "TALLY_SCRIPT_SECONDS"),
        quota_mb=_count(values, "TALLY_QUOTA_MB"),
        log_level=_log_level(values),
        gemini_base_url=_url(values, GEMINI.url_variable, GEMINI.url),
        openai_base_url=_url(values, OPENAI.url_variable, OPENAI.url),
        openai_api=values.get("TALLY_OPENAI_API"),
        tavily_base_url=_url(values, "TAVILY_BASE_URL", "https://api.tavily.com"),
        gemini_api_key=gemini_key,
        openai_api_key=_key(values, "OPENAI_API_KEY"),
        tavily_api_key=_key(values, "TAVILY_API_KEY"),
        api_key=_key(values, "API_KEY"),
        api_keys=values.get("TALLY_API_KEYS"),
        database_url=values.get("TALLY_DATABASE_URL"),
        secrets=(*_secrets(_without_placeholder(from_file)), *_secrets(from_environment)),
        notices=notices,
        presets={name: values[name] for name in _PRESET_KEYS + _PRESET_URLS if name in values},
    )


def _present(values: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value.strip() for name, value in values.items() if value and value.strip()}


def _read_dotenv(folder: Path) -> tuple[dict[str, str], tuple[str, ...]]:
    """Its values never enter the environment, and can't quote from it."""
    path = folder / ".env"
    if not os.path.isfile(path):
        is_misnamed = os.path.isfile(folder / ".env.txt")  # As Notepad saves it.
        return {}, ("Ignoring .env.txt: rename it to .env.",) if is_misnamed else ()
    from dotenv.parser import parse_stream

    lines = list(parse_stream(io.StringIO(read_user_file(path), newline=None)))
    values = _present({line.key: line.value for line in lines if line.key})
    # Such as `set NAME=value`, or a whole line in quotes.
    meant = {name for line in lines for name in _ASSIGNED.findall(line.original.string)}
    malformed = (meant & _SAFE_IN_DOTENV) - {line.key for line in lines}
    why = dict.fromkeys(sorted(malformed), "write its line as NAME=value")
    for name, value in values.items():
        if name == "LOG_LEVEL" and value.upper() not in _LOG_LEVELS:
            why[name] = f"{value!r} is not a level that Tallystick has"
        elif _is_unsafe(name, value, folder):
            why[name] = "for safety, only the environment may set it so"
    safe = {n: value for n, value in values.items() if n in _SAFE_IN_DOTENV and n not in why}
    if "AGENT_WORKSPACE" in safe:
        safe["AGENT_WORKSPACE"] = str(folder / safe["AGENT_WORKSPACE"])
    return safe, tuple(f"Ignoring {name} in .env: {reason}." for name, reason in why.items())


def _is_unsafe(name: str, value: str, folder: Path) -> bool:
    if name == "AGENT_WORKSPACE":
        target = os.path.realpath(folder / os.path.expanduser(value))
        return not Path(target).is_relative_to(folder.resolve())
    if name in _SAFE_IN_DOTENV:
        # A model file is parsed by native code, outside the sandbox.
        return name.endswith("_MODEL") and value.startswith("local:")
    return name in _PRESET_URLS or bool(_OURS.fullmatch(name))


def _secrets(values: Mapping[str, str]) -> list[str]:
    names = [name for name in _SAFE_IN_DOTENV if name.endswith("API_KEY")]
    names += [*_PRESET_KEYS, "TALLY_DATABASE_URL", "HF_TOKEN"]
    per_user = [pair.partition(":")[2] for pair in values.get("TALLY_API_KEYS", "").split(",")]
    # A server of one's own needs no key, so its variable often holds a word such as "ollama".
    unused = {name for name in _PRESET_KEYS if _PLAIN_WORDS.fullmatch(values.get(name, ""))}
    keys = [values[name] for name in dict.fromkeys(names) if name in values and name not in unused]
    return keys + [key.strip() for key in per_user]


def _without_placeholder(values: Mapping[str, str]) -> dict[str, str]:
    """Many projects have an `API_KEY` of their own, and set it to a word that their code uses."""
    return {n: v for n, v in values.items() if not (n == "API_KEY" and _PLAIN_WORDS.fullmatch(v))}


def _path(value: str) -> Path:
    return Path(os.path.expanduser(value)).absolute()


def _key(values: Mapping[str, str], name: str) -> str | None:
    key = values.get(name)
    if key and not (key.isascii() and key.isprintable()):
        raise UsageError(f"{name} holds a character that can't be sent in a header; copy it again")
    return key


def _count(values: Mapping[str, str], name: str) -> int | None:
    text = values.get(name)
    if text is not None and not re.fullmatch(r"0*[1-9][0-9]{0,8}", text):
        raise UsageError(f"{name} must be a whole number from 1 to 999999999, not {text!r}")
    return None if text is None else int(text)


def _url(values: Mapping[str, str], name: str, default: str) -> str:
    return checked_url(name, values.get(name, default))


def checked_url(name: str, url: str) -> str:
    if not re.match(r"https?://(\[[0-9A-Fa-f:.]+\]|[^/\s\[\]]+)(:\d+)?(/|$)", url):
        raise UsageError(f"{name} must be a URL that starts with http:// or https://")
    return url


def _log_level(values: Mapping[str, str]) -> str | None:
    level = values.get("LOG_LEVEL", "").upper()
    if level and level not in _LOG_LEVELS:
        raise UsageError(f"LOG_LEVEL must be one of {', '.join(_LOG_LEVELS)}, not {level!r}")
    return _LOG_LEVELS.get(level)
