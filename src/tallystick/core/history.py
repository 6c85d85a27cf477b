"""The conversation as a model sees it."""

from collections.abc import Callable, Iterable

from tallystick.core.messages import Turn


class History:
    """Append-only turns, so that each is encoded once however many requests repeat it.

    The first turn is a `UserTurn`, and every odd index has a `Reply`. A reply with calls is
    followed by its `Results`.
    """

    def __init__(self, turns: Iterable[Turn] = ()) -> None:
        self.turns = list(turns)
        self._encodings: dict[str, list[bytes]] = {}

    def encoded(self, wire_format: str, encode: Callable[[Turn], bytes]) -> list[bytes]:
        """Every turn's bytes. The list is the cache itself: edit it to change later requests."""
        cache = self._encodings.setdefault(wire_format, [])
        cache.extend(map(encode, self.turns[len(cache) :]))
        return cache
