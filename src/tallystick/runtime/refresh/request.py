"""What the user asks of a refresh."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Request:
    """`confirm` is asked whether to include the edited files, where that makes a difference."""

    swaps: Mapping[str, str] = field(default_factory=dict)
    dry_run: bool = False
    include_edited: bool = False
    no_sandbox: bool = False
    confirm: Callable[[list[str]], bool] | None = None
