"""Making text safe to store and to send: valid Unicode, with no key in it."""

from collections.abc import Iterable

_SHORTEST_KEY = 8
"""Hiding anything shorter would mangle ordinary words."""


class Redactor:
    def __init__(self, keys: Iterable[str] = ()) -> None:
        long_enough = {key for key in keys if len(key) >= _SHORTEST_KEY}
        self._keys = sorted(long_enough, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key hidden]")
        return text if text.isascii() else text.encode(errors="replace").decode()
