"""How an MCP server can fail."""

from tallystick.core.errors import TallyError


class ServerFailed(TallyError):
    """The message completes a sentence that starts "the MCP server NAME"."""


class SessionExpired(ServerFailed):
    """The server has forgotten the connection, so it did not act on the request."""
