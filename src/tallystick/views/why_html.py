"""The explanations and the charts on a receipt's page."""

import base64
from html import escape
from pathlib import Path, PurePosixPath

from tallystick.core.files import Change
from tallystick.receipts.explain.results import Explanation
from tallystick.views.why import Item, items_of
from tallystick.workspace.diff import stored_bytes

_MEDIA_TYPES = {
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
}
_MOST_PICTURES = 30


def explanation_html(explanation: Explanation) -> str:
    items = "".join(map(_item, items_of(explanation)))
    return f'<details class="why"><summary>Why</summary>{items}</details>'


def pictures_html(home: Path, workspace: Path, changes: list[Change]) -> str:
    """The images as the run left them. In an <img>, an SVG file's scripts don't run."""
    figures: list[str] = []
    for change in changes:
        media_type = _MEDIA_TYPES.get(PurePosixPath(change.path).suffix.lower())
        if not (media_type and change.after):
            continue
        name = escape(change.path)
        has_room = len(figures) < _MOST_PICTURES
        content = stored_bytes(home, workspace, change.path, change.after) if has_room else None
        if content is None:
            figures.append(f'<p class="soft">{name} is not shown.</p>')
        else:
            source = f"data:{media_type};base64,{base64.b64encode(content).decode()}"
            picture = f'<img alt="{name}" src="{source}">'
            figures.append(f"<figure>{picture}<figcaption>{name}</figcaption></figure>")
    return "".join(figures)


def _item(item: Item) -> str:
    text = escape(item.text)
    html = f"<pre>{text}</pre>" if item.tone == "code" else f'<div class="{item.tone}">{text}</div>'
    if item.table:
        rows = (_cells("td" if index else "th", row) for index, row in enumerate(item.table))
        html += f'<div class="wide"><table><tr>{"</tr><tr>".join(rows)}</tr></table></div>'
    under = "".join(map(_item, item.children))
    return html + f'<div class="under">{under}</div>' * bool(under)


def _cells(tag: str, row: list[str]) -> str:
    return "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
