"""`/docs`: the API's description as one page, which loads nothing from elsewhere."""

import json
import re
from html import escape
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

router = APIRouter(include_in_schema=False)

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Tallystick's HTTP API</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="static/css/base.css">
<link rel="stylesheet" href="static/css/reference.css">
<main><h1>Tallystick's HTTP API</h1><p>Send your key in the <code>X-API-Key</code> header. This is
<a href="openapi.json">openapi.json</a>, laid out for reading.</p>"""


@router.get("/docs")
async def get_reference(request: Request) -> HTMLResponse:
    document = request.app.openapi()
    routes = (
        _route(method.upper(), path, operation)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    )
    schemas = (
        f'<details id="{escape(name)}"><summary>{escape(name)}</summary>'
        f'<pre class="block">{escape(json.dumps(schema, indent=2))}</pre></details>'
        for name, schema in document["components"]["schemas"].items()
    )
    return HTMLResponse(f"{_HEAD}{''.join(routes)}<h2>Schemas</h2>{''.join(schemas)}</main></html>")


def _route(method: str, path: str, operation: dict[str, Any]) -> str:
    lines = [
        f"<code>{escape(each['name'])}</code>, in the {each['in']}. "
        + escape(each.get("description", ""))
        for each in operation.get("parameters", ())
    ]
    lines += [f"Body: {_schemas(operation['requestBody'])}"] if "requestBody" in operation else []
    lines += [
        f"<b>{escape(status)}</b> {escape(each['description'])} {_schemas(each)}"
        for status, each in operation["responses"].items()
    ]
    items = "".join(f"<li>{line}</li>" for line in lines)
    purpose = escape(operation.get("description", ""))
    return f"<h2><code>{method} {escape(path)}</code></h2><p>{purpose}</p><ul>{items}</ul>"


def _schemas(part: dict[str, Any]) -> str:
    names = re.findall(r"#/components/schemas/(\w+)", json.dumps(part))
    links = (f'<a href="#{name}">{name}</a>' for name in dict.fromkeys(names))
    return ", ".join(links) or escape(", ".join(part.get("content", ())))
