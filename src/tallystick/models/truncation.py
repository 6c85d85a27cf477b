"""How much of a context window a request may fill, and detecting that a server truncated one.

Some servers drop part of a long request with no error. Only their count of input tokens shows it.
"""

from tallystick.core.model import Notify, Request, Retrying
from tallystick.core.shortening import CHARS_PER_TOKEN, estimate_tokens
from tallystick.models.errors import Overflow

_MAX_CHARS_PER_TOKEN = 8
"""Prose has about 4 characters a token, so a ratio above this means the request was truncated."""

_MAX_CHARS_PER_TOKEN_NEAR_WINDOW = 5
"""A lower threshold, for a request that is estimated to fill the window."""

_MIN_TRUNCATED_TOKENS = 1_000
_WINDOW_MARGIN_TOKENS = 16


def request_limit(window: int) -> int:
    """A sixth of the window is kept for the reply."""
    return window - window // 6


def seems_truncated(request: Request, counted: int) -> bool:
    """Whether `counted` tokens are too few for the request. For a server of unknown window."""
    return _MIN_TRUNCATED_TOKENS <= counted < _chars(request) / _MAX_CHARS_PER_TOKEN


def check_not_truncated(request: Request, counted: int, window: int, notify: Notify) -> None:
    """Raises `Overflow`, so that the reply is discarded and the history is shortened by us."""
    chars = _chars(request)
    lost_messages = (
        chars > window * CHARS_PER_TOKEN and 0 < counted < chars / _MAX_CHARS_PER_TOKEN_NEAR_WINDOW
    )
    if lost_messages or counted > window - _WINDOW_MARGIN_TOKENS:
        message = (
            f"The request doesn't fit the server's context of {window:,} tokens, so the model "
            "read only part of it."
        )
        notify(Retrying(message, 1, 0.0))
        raise Overflow(message, window)


def _chars(request: Request) -> int:
    """Reasoning is not counted, as most chat templates leave it out."""
    turns = sum(map(estimate_tokens, request.history.turns)) * CHARS_PER_TOKEN
    return len(request.full_system) + sum(len(tool.description) for tool in request.tools) + turns
