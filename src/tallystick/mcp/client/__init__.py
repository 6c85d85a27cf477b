"""Other programs' tools, over MCP. Only `connection` imports the SDK, which is slow to import."""
