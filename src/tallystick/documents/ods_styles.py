"""Which styles of an ods file strike a cell out, or change the sign or scale that it shows."""

from tallystick.documents.format_codes import figure_change
from tallystick.documents.grid import FigureChange

_SIGN_TESTS = ("value()>=0", "value()>0", "value()<0", "value()=0")
_SCALING_COMMAS = {"1000": ",", "1000000": ",,", "1000000000": ",,,"}


class StyleReader:
    """Handles expat's events, and turns each number style into a format code like `"-"0.0,`."""

    def __init__(self) -> None:
        self.is_struck: dict[str, bool] = {}
        self._name = self._tag = ""
        self._number_styles: dict[str, str] = {}
        self._codes: dict[str, str] = {}
        self._earlier_sections: dict[str, str] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._tag = tag
        if tag.endswith("style"):
            self._name = attributes.get("style:name", "")
            self._codes[self._name] = self._earlier_sections[self._name] = ""
            parent = attributes.get("style:parent-style-name", "")
            inherited = self._number_styles.get(parent, "")
            self._number_styles[self._name] = attributes.get("style:data-style-name", inherited)
            self.is_struck[self._name] = self.is_struck.get(parent, False)
        elif tag == "style:text-properties":
            self._add(f"[{attributes['fo:color']}]" if "fo:color" in attributes else "")
            if line := attributes.get("style:text-line-through-style"):
                self.is_struck[self._name] = line != "none"
        elif tag == "number:number":
            self._add("#,##" if attributes.get("number:grouping") == "true" else "")
            self._add("0" if attributes.get("number:decimal-places") == "0" else "0.0")
            self._add(_SCALING_COMMAS.get(attributes.get("number:display-factor", ""), ""))
        elif tag == "style:map":
            code = self._codes.get(attributes.get("style:apply-style-name", ""), "")
            condition = "" if attributes.get("style:condition") in _SIGN_TESTS else "[=]"
            earlier = self._earlier_sections.get(self._name, "")
            self._earlier_sections[self._name] = f"{earlier}{condition}{code};"

    def text(self, text: str) -> None:
        if self._tag == "number:text":
            self._add(f'"{text}"')

    def changes_by_style(self) -> dict[str, FigureChange]:
        codes = {
            style: self._earlier_sections.get(name, "") + self._codes.get(name, "")
            for style, name in self._number_styles.items()
        }
        return {style: found for style, code in codes.items() if (found := figure_change(code))}

    def _add(self, code: str) -> None:
        self._codes[self._name] = self._codes.get(self._name, "") + code
