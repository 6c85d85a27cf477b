"""A reply's reasoning, gathered from its stream, to be sent back in the form that it came in."""

from tallystick.core.messages import Json

_STREAMED_FIELDS = ("text", "summary")


class Reasoning:
    """DeepSeek names the field `reasoning_content`, and Ollama and Groq name it `reasoning`.

    OpenRouter adds `reasoning_details`, which hold the signatures of the model behind it.
    """

    def __init__(self) -> None:
        self._field = ""
        self._pieces: list[str] = []
        self._details: list[list[Json]] = []

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def add(self, field: str, piece: str) -> None:
        self._field = field
        self._pieces.append(piece)

    def add_detail(self, piece: Json) -> None:
        last = self._details[-1][-1] if self._details else {}
        is_same = all(last.get(key) == piece.get(key) for key in ("type", "index"))
        # A signature ends a block of text, and encrypted data always comes whole.
        if last and is_same and "data" not in piece and not last.get("signature"):
            self._details[-1].append(piece)
        else:
            self._details.append([piece])

    def fields(self) -> Json:
        if self._details:
            return {"reasoning_details": list(map(_merged, self._details))}
        return {self._field: self.text} if self._field else {}


def _merged(pieces: list[Json]) -> Json:
    whole = {key: value for piece in pieces for key, value in piece.items() if value is not None}
    for key in whole.keys() & _STREAMED_FIELDS:
        whole[key] = "".join(str(piece.get(key) or "") for piece in pieces)
    return whole
