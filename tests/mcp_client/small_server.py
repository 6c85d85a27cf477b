"""A small MCP server, written without the SDK so that it starts at once and can misbehave.

As a script it serves standard input. Its argument, if any, is a way of misbehaving at the start.
"""

import json
import os
import sys
import time

ODD_SCHEMA = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "type": "object",
    "properties": {
        "mode": {"const": "fast"},
        "tags": {"type": "array"},
        "size": {"type": "int", "enum": []},
        "tree": {"$ref": "#/definitions/tree", "title": "A tree"},
    },
    "definitions": {"tree": {"properties": {"child": {"$ref": "#/definitions/tree"}}}},
    "anyOf": [{"required": ["mode"]}, {"required": ["tags"]}],
}
READS = ("echo", "about", "hang", "ignore", "die", "refuse", "a.b", "a/b", "long" * 30)
TOOLS = [
    {"name": "send", "description": "Send a note.", "inputSchema": ODD_SCHEMA},
    *({"name": name, "inputSchema": {}, "annotations": {"readOnlyHint": True}} for name in READS),
]
del TOOLS[-1]["inputSchema"]


def answer(request):
    """The response, or None if there is to be none."""
    method, params = request.get("method"), request.get("params") or {}
    if "id" not in request or params.get("name") == "ignore":
        return None
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "small", "version": "1"}}
        body = {"result": about | {"protocolVersion": "2025-06-18"}}
    elif method == "tools/list":
        first = {"tools": TOOLS[:2], "nextCursor": "rest"}
        body = {"result": {"tools": TOOLS[2:]} if params.get("cursor") else first}
    elif method == "tools/call" and params["name"] != "refuse":
        body = {"result": _call(params["name"], params.get("arguments", {}))}
    else:
        body = {"error": {"code": -32601, "message": "Not here"}}
    return {"jsonrpc": "2.0", "id": request["id"], **body}


def answer_anew(request):
    """As a server of the protocol that has no handshake."""
    versions = ["2026-07-28"]
    response = answer(request)
    if request.get("method") == "initialize":
        data = {"supported": versions, "requested": request["params"]["protocolVersion"]}
        del response["result"]
        response["error"] = {"code": -32022, "message": "Too old", "data": data}
    if request.get("method") == "server/discover":
        del response["error"]
        response["result"] = {"supportedVersions": versions, "capabilities": {"tools": {}}}
    if response and "result" in response:
        response["result"] |= {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    return response


def _call(name, args):
    if name == "echo":
        return args
    if name == "hang":
        time.sleep(120)
    if name == "die":
        sys.exit("out of cheese")
    about = {"pid": os.getpid(), "cwd": os.getcwd(), "env": dict(os.environ)}
    return {"content": [{"type": "text", "text": json.dumps(about) if name == "about" else name}]}


if __name__ == "__main__":
    if sys.argv[1:] == ["crash"]:
        sys.exit("no database")
    if sys.argv[1:] == ["stall"]:
        time.sleep(120)
    print("A banner, which is not JSON", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        if sys.argv[1:] == ["old"] and request.get("method") == "server/discover":
            sys.exit("unknown method")
        if response := (answer_anew if sys.argv[1:] == ["new"] else answer)(request):
            print(json.dumps(response), flush=True)
