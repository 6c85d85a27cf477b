"""An answer's tree as HTML, for the receipt that is saved as a file."""

from collections.abc import Callable, Iterable
from html import escape

from tallystick.views.answer_tree import Node

_EMPTY_TAGS = ("br", "hr")


def answer_html(nodes: Iterable[Node], number_html: Callable[[int], str]) -> str:
    """`number_html` renders a number, given its index in the result's `numbers`."""
    return "".join(_html(node, number_html) for node in nodes)


def _html(node: Node, number_html: Callable[[int], str]) -> str:
    if isinstance(node, str):
        return escape(node)
    tag, inner = node["tag"], answer_html(node["children"], number_html)
    if tag == "number":
        return number_html(node["index"])
    if tag in _EMPTY_TAGS:
        return f"<{tag}>"
    if node.get("marker") == "*":
        node = node | {"marker": "•"}
    names = {"href": "href", "marker": "data-marker", "align": "data-align"}
    attributes = "".join(
        f' {name}="{escape(node[key])}"' for key, name in names.items() if key in node
    )
    return f"<{tag}{attributes}>{inner}</{tag}>"
