"""A document's text, in pieces that each record where they come from."""

from dataclasses import dataclass

from tallystick.core.evidence import Place


@dataclass(frozen=True, slots=True)
class Passage:
    """`label` is our own wording before the text, such as `[Page 2]`, and is not data.

    `where` names the place for a search result, as in `report.pdf#page=2`.
    """

    label: str
    text: str = ""
    place: Place | None = None
    where: str = ""

    @property
    def line(self) -> str:
        return f"{self.label}{self.text}\n"
