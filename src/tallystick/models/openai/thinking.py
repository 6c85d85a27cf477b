"""Separating a reply's streamed content from the `<think>` block that some servers leave in it."""

import re

_OPEN, _CLOSE = "<think>", "</think>"
_LONE_CLOSE = re.compile(r"""(?<![ `"'(])</think>""")
"""A closing tag after a space or a quote is only being mentioned, and closes nothing."""


class ThinkTagSplitter:
    def __init__(self) -> None:
        self._held_back = ""
        self._thought: list[str] | None = None
        self._text: list[str] = []

    def add(self, piece: str) -> str:
        """Returns the text that can be shown, from `piece` and from what was held back."""
        if not self._text:
            piece = self._strip_thought(piece)
        if piece:
            self._text.append(piece)
        return piece

    def _strip_thought(self, piece: str) -> str:
        head = self._held_back + piece
        if self._thought is None:
            head = head.lstrip()
            if not head.startswith(_OPEN):
                self._held_back = head if _OPEN.startswith(head) else ""
                return "" if self._held_back else head
            self._thought, head = [], head.removeprefix(_OPEN)
        if self._thought[-1:] != [_CLOSE]:
            thought, closed, head = head.partition(_CLOSE)
            if not closed:
                self._thought.append(thought[: 1 - len(_CLOSE)])
                self._held_back = thought[1 - len(_CLOSE) :]
                return ""
            self._thought += [thought, _CLOSE]
        self._held_back = ""
        return head.lstrip()

    def parts(self) -> tuple[str, str]:
        """The thought, and the text."""
        text = "".join(self._text)
        if self._thought is not None:
            return ("".join(self._thought).removesuffix(_CLOSE) + self._held_back).strip(), text
        # Where the chat template opens the block, the model writes only its end.
        thought, *rest = _LONE_CLOSE.split(text, maxsplit=1)
        if rest and _OPEN not in thought:
            return thought.strip(), rest[0].lstrip()
        return "", text + self._held_back
