"""Rendering an answer's Markdown in a terminal without losing or changing any of its text."""

from collections import Counter
from itertools import chain
from typing import ClassVar

from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import ListItem, Markdown, MarkdownElement, TableElement
from rich.table import Table
from rich.text import Text

from tallystick.cli.terminal import plain
from tallystick.views.markdown import parse


class _Item(ListItem):
    """A list item that keeps its number. rich would renumber it, turning a year into a 4."""

    number = 0

    @classmethod
    def create(cls, markdown: Markdown, token: Token) -> "_Item":
        item = cls()
        item.number = int(token.info or 0)
        return item

    def render_number(
        self, console: Console, options: ConsoleOptions, number: int, last_number: int
    ) -> RenderResult:
        lines = super().render_number(console, options, self.number, max(self.number, last_number))
        # An answer such as `42.` is an empty item, which rich would leave out.
        return list(lines) or [Text(f"{self.number}.")]


class _Table(TableElement):
    """Where rich would cut a word or a number to fit its column, the rows become paragraphs."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        (table,) = super().__rich_console__(console, options)
        assert isinstance(table, Table)
        columns = [[str(cell) for cell in (each.header, *each.cells)] for each in table.columns]
        drawn = "".join(segment.text for segment in console.render(table, options))
        if Counter("".join(chain(*columns)).replace(" ", "")) <= Counter(drawn):
            yield table
            return
        headings, *rows = zip(*columns, strict=True)
        for row in rows or [("",) * len(headings)]:
            yield Text("".join(f"{h}: {cell}\n" for h, cell in zip(headings, row, strict=True)))


class _Answer(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "list_item_open": _Item,
        "table_open": _Table,
    }


def markdown(text: str) -> Markdown:
    # rich's own parser would swallow `<name>` as HTML, and hide a link's target behind its text.
    rendered = _Answer("", hyperlinks=False)
    rendered.parsed = parse(plain(text))
    for token in (child for block in rendered.parsed for child in block.children or ()):
        if token.type == "image":
            token.type, token.tag, token.children = "text", "", None
            token.content += f" ({token.attrs['src']})"
        # The parser decodes `%1b` in a link's text.
        token.content = plain(token.content)
    return rendered


def print_markdown(text: str) -> None:
    Console().print(markdown(text))
