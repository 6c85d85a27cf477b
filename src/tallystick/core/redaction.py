"""Making text safe to store and to send: valid Unicode, with no key in it."""

import html
import json
import re
from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from tallystick.core.messages import Outcome
from tallystick.core.spans import edited

HIDDEN = "[key hidden]"

_SHORTEST_KEY = 8
"""Hiding anything shorter would mangle ordinary words."""

_Struct = TypeVar("_Struct", bound=msgspec.Struct)


class Redactor:
    def __init__(self, keys: Iterable[str] = ()) -> None:
        forms = {form for key in keys if len(key) >= _SHORTEST_KEY for form in _written_as(key)}
        self._keys = sorted(forms, key=len, reverse=True)
        self._initials = {key[0] for key in self._keys}

    def __call__(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, HIDDEN)
        return text if text.isascii() else text.encode(errors="replace").decode()

    def struct(self, value: _Struct) -> _Struct:
        """Redact a struct built from the user's files, which the journal never cleaned."""
        return msgspec.json.decode(self(msgspec.json.encode(value).decode()), type=type(value))

    def outcome(self, outcome: Outcome) -> Outcome:
        """Redact an outcome's text, facts and evidence. Each span still marks the same data."""
        if present := [key for key in self._keys if key in outcome.text]:
            found = re.finditer("|".join(map(re.escape, present)), outcome.text)
            outcome = edited(outcome, [(*key.span(), HIDDEN) for key in found])
        facts, evidence = self._within((outcome.facts, outcome.evidence))
        return replace(outcome, text=self(outcome.text), facts=facts, evidence=evidence)

    def _within(self, value: Any) -> Any:
        if isinstance(value, str):
            return self(value)
        if isinstance(value, tuple):
            return tuple(map(self._within, value))
        return type(value)(*self._within(astuple(value))) if isinstance(value, Struct) else value

    def split(self, text: str) -> tuple[str, str]:
        """Split streamed text into what is safe to show, and a tail that may begin a key."""
        text = self(text)
        longest = len(self._keys[0]) if self._keys else 0
        for start in range(max(0, len(text) - longest), len(text)):
            if text[start] in self._initials and any(
                key.startswith(text[start:]) for key in self._keys
            ):
                return text[:start], text[start:]
        return text, ""


def _written_as(key: str) -> set[str]:
    """The key and its escaped forms, since JSON, HTML and CSV may escape a quote or an `&`."""
    in_json = json.dumps(key, ensure_ascii=False)[1:-1]
    return {key, in_json, html.escape(key), key.replace('"', '""')}
