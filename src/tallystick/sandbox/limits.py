"""How much a script may use."""

from dataclasses import dataclass

from tallystick.core.script_options import DEFAULT_SECONDS


@dataclass(frozen=True, slots=True)
class Limits:
    """`memory` is in bytes. Both streams together may print `output_bytes`; `chars` are kept."""

    seconds: float = DEFAULT_SECONDS
    memory: int = 4 << 30
    processes: int = 256
    chars: int = 10_000
    output_bytes: int = 100 << 20


DEFAULT_LIMITS = Limits()
