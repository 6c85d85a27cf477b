"""What the user lets scripts and commands have."""

from dataclasses import dataclass

DEFAULT_SECONDS = 120.0


@dataclass(frozen=True, slots=True)
class ScriptOptions:
    """`python` and `allow_read` are full paths. `env` holds names, so that no value is stored."""

    seconds: float = DEFAULT_SECONDS
    python: str | None = None
    allow_read: tuple[str, ...] = ()
    env: tuple[str, ...] = ()


DEFAULT_OPTIONS = ScriptOptions()
