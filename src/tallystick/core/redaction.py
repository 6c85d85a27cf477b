"""Making text safe to store and to send: valid Unicode, with no key in it."""

from collections.abc import Iterable

HIDDEN = "[key hidden]"

_SHORTEST_KEY = 8
"""Hiding anything shorter would mangle ordinary words."""


class Redactor:
    def __init__(self, keys: Iterable[str] = ()) -> None:
        long_enough = {key for key in keys if len(key) >= _SHORTEST_KEY}
        self._keys = sorted(long_enough, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, HIDDEN)
        return text if text.isascii() else text.encode(errors="replace").decode()

    def split(self, text: str) -> tuple[str, str]:
        """For text that goes on: what is safe to show, and an ending that may begin a key."""
        text = self(text)
        longest = len(self._keys[0]) if self._keys else 0
        for start in range(max(0, len(text) - longest), len(text)):
            if any(key.startswith(text[start:]) for key in self._keys):
                return text[:start], text[start:]
        return text, ""
